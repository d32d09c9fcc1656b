"""The core's entry point for operations, below the checks of the public functions."""

from itertools import pairwise

import numpy as np
import pytest

import gpusort
from gpusort._extension import core
from gpusort._testing.inputs import make

LINEAR = 6, True, np.array([0.25, 0.5])
A = np.arange(6.0)


@pytest.mark.parametrize(
    ("name", "inputs", "outputs", "axis", "parameters", "message"),
    [
        ("sort_of", (A,), (A.copy(),), 0, (), "no operation named 'sort_of'"),
        ("ranks", (), (A.copy(),), 0, (), "ranks needs an input"),
        ("ranks", (A,), (A.copy(),), 1, (), "an axis of its input"),
        ("ranks", (A,), (np.empty(5),), 0, (), "in the shape of its input"),
        ("ranks", (A,), (A.copy(),), 0, (5,), "a known method"),
        ("ranks", (A,) * 5, (A.copy(),), 0, (), "at most 4 inputs"),
        ("quantiles", (A,), (np.empty(3),), 0, LINEAR, "an output for each row"),
        ("quantiles", (A, A[1:] > 0), (np.empty(2),), 0, LINEAR, "its mask"),
        ("quantiles", (A,), (np.empty(2),), 0, LINEAR[:2], "its probabilities"),
        ("unique", (A,), (A.copy(), np.empty(6, "i4")), 0, (), "outputs as long as its input"),
        ("masked_top_k", (A,), (np.empty(2, int), A[:2] > 0), 0, (), "a mask of the values"),
        ("masked_top_k", (A, A > 0), (np.empty(7, int),), 0, (), "the start of each row"),
        ("masked_top_k", (A, A > 0), (np.empty(2, int), A > 0), 0, (), "a mask for the indices"),
        ("replace_masked", (A, A[1:] > 0), (A.copy(),), 0, (A[:1],), "their mask"),
        ("replace_masked", (A, A > 0), (A.copy(),), 0, (), "one replacement"),
        ("replace_masked", (A, A > 0), (A.copy()[::-1],), 0, (A[:1],), "a dense output"),
    ],
)
def test_a_call_that_does_not_fit_is_refused(name, inputs, outputs, axis, parameters, message):
    with pytest.raises(ValueError, match=message):
        core.operate(None, name, inputs, outputs, axis, None, parameters)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("shape", "axis", "segments"),
    [((900,), 0, 40), ((900, 2), 0, 40), ((3, 60, 50), 1, 14), ((40, 5000), 1, 30)],
)
def test_offsets_and_a_mask_along_any_axis(set_threads, shape, axis, segments):
    set_threads(3)
    rng = np.random.default_rng(0)
    a, mask = make(shape, "float32", "random"), rng.random(shape) < 0.3
    offsets = np.r_[0, 0, np.sort(rng.integers(shape[axis], size=segments - 2)), shape[axis]]
    parts = [np.arange(*it) for it in pairwise(offsets)]

    plain = np.where(mask, np.nan, a)
    want = np.stack(
        [gpusort.nanquantile(plain.take(it, axis), LINEAR[2], axis) for it in parts], axis + 1
    )
    got = np.empty_like(want)
    core.operate(None, "quantiles", (a, mask), (got,), axis, offsets, LINEAR)
    np.testing.assert_array_equal(got, want)

    ranks = np.empty(shape)
    core.operate(None, "ranks", (a,), (ranks,), axis, offsets, ())
    want = np.concatenate([gpusort.rankdata(a.take(it, axis), axis=axis) for it in parts], axis)
    np.testing.assert_array_equal(ranks, want)
