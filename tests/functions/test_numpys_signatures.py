"""The statistics and unique take every argument of NumPy's, in its position and under its name."""

import inspect

import numpy as np
import pytest

import gpusort

A = np.array([[4.0, 1, 8], [2, 6, 7]])
STATISTICS = ["median", "nanmedian", "quantile", "nanquantile", "percentile", "nanpercentile"]
each_statistic = pytest.mark.parametrize("name", STATISTICS)


def positional(function):
    parameters = inspect.signature(function).parameters.values()
    return [it.name for it in parameters if it.kind is it.POSITIONAL_OR_KEYWORD]


def q_for(name):
    return () if "median" in name else ([0.25, 1],)


@each_statistic
def test_positions_and_numpys_own_defaults(name):
    ours, numpys = getattr(gpusort, name), getattr(np, name)
    assert positional(ours) == positional(numpys)
    defaults = [it.default for it in inspect.signature(numpys).parameters.values()]
    arguments = [*q_for(name), *defaults[1 + len(q_for(name)) : len(positional(ours))]]
    np.testing.assert_array_equal(ours(A, *arguments), numpys(A, *arguments), strict=True)


@each_statistic
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_out_is_cast_and_the_input_is_kept(device, name, dtype):
    want = getattr(np, name)(A, *q_for(name), 1).astype(dtype)
    pairs = [(A.copy(), np.empty_like(want)), (A.astype("g"), np.empty_like(want))]
    if device != "cpu":
        pairs[1] = [gpusort.to_device(it, device) for it in pairs[0]]
    for a, out in pairs:
        assert getattr(gpusort, name)(a, *q_for(name), 1, out, True, device=device) is out
        np.testing.assert_array_equal(np.asarray(out), want)
        np.testing.assert_array_equal(np.asarray(a), A)


def test_out_may_overlap_the_input():
    a = A.copy()
    assert gpusort.median(a, 1, a[::-1, 0]).tolist() == [4, 6]


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (np.empty(3), ValueError, r"shape \(3,\)"),
        (np.empty(2, int), TypeError, "cannot take a result of float64"),
        (np.broadcast_to(0.0, 2), ValueError, "read-only"),
        ([0, 0], TypeError, "list"),
    ],
)
def test_a_bad_out_is_named(out, error, message):
    with pytest.raises(error, match=message):
        gpusort.median(A, 1, out)
