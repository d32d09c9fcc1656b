"""Quantiles and medians follow NumPy's in type, dtype, shape and value."""

import warnings

import numpy as np
import pytest

import gpusort

CALLS = [
    ("median", ()),
    ("nanmedian", ()),
    *[
        (name, (q,))
        for name in ("quantile", "nanquantile")
        for q in (0.3, 1.0, 1, np.float32(0.75), [0, 0.1, 0.5, 0.99, 1], [[0.2], [0.8]])
    ],
]
each_call = pytest.mark.parametrize(("name", "args"), CALLS, ids=str)


def sample(shape, dtype="float32", nan_share=0.0):
    rng = np.random.default_rng(0)
    a = rng.uniform(1, 120, shape).astype(dtype)
    if nan_share:
        a[rng.random(shape) < nan_share] = np.nan
    return a


def assert_follows_numpy(name, a, *args, device="cpu", **options):
    with warnings.catch_warnings(action="ignore"):
        want = getattr(np, name)(a, *args, **options)
        got = getattr(gpusort, name)(a, *args, **options, device=device)
    assert type(got) is type(want)
    # NumPy's releases differ in the precision of the position along the row.
    tolerance = 1e-13 if np.asarray(a).dtype.kind != "f" else 100 * np.finfo(a.dtype).eps
    np.testing.assert_allclose(got, want, rtol=tolerance, strict=True)


@each_call
@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 0, 1, -1, (0, 2), (2, 1), (0, 1, 2), ()], ids=str)
@pytest.mark.parametrize("nan_share", [0, 0.1])
def test_any_axes(name, args, nan_share, axis, keepdims):
    a = sample((4, 7, 6), "float64", nan_share)
    assert_follows_numpy(name, a, *args, axis=axis, keepdims=keepdims)


@each_call
@pytest.mark.parametrize("dtype", ["uint8", "int16", "int64", "float16", "float32", ">f4"])
def test_any_dtype(device, name, args, dtype):
    a = sample((5, 30), dtype, 0.05 if "f" in dtype else 0)
    assert_follows_numpy(name, a, *args, axis=1, device=device)


@each_call
@pytest.mark.parametrize("nan_share", [0, 1e-4])
@pytest.mark.parametrize("length", [100_000, 100_001])
def test_one_long_row(name, args, length, nan_share):
    assert_follows_numpy(name, sample(length, "float64", nan_share), *args)


@each_call
def test_infinities_and_rows_of_nan(name, args):
    inf, nan = np.inf, np.nan
    a = np.array([[1, 2, inf, 3], [-inf, inf, nan, nan], [nan] * 4, [inf] * 4, [-inf, 0, 1, nan]])
    assert_follows_numpy(name, a, *args, axis=1)


def test_the_median_of_huge_values_does_not_overflow():
    huge = np.finfo("float32").max
    a = np.array([[huge, np.nan, np.nan], [huge, huge, huge]], "float32")
    assert gpusort.nanmedian(a, axis=1).tolist() == [huge, huge]


def test_a_row_of_nan_warns():
    with pytest.warns(RuntimeWarning, match="All-NaN slice") as caught:
        gpusort.nanmedian([[1, 2], [np.nan, np.nan]], axis=1)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("name", "args"), [("median", ()), ("nanmedian", ()), ("nanquantile", (0.5,))]
)
@pytest.mark.parametrize(("shape", "axis"), [((0,), None), ((3, 0), 1), ((), None)], ids=str)
def test_empty_and_single_element_input(name, args, shape, axis):
    assert_follows_numpy(name, np.ones(shape), *args, axis=axis)


@pytest.mark.parametrize("method", ["lower", "nearest", "midpoint", "hazen"])
def test_rarer_methods(method):
    assert_follows_numpy("quantile", sample((5, 30)), [0.2, 0.7], axis=1, method=method)


def test_other_inputs_go_to_numpy():
    assert gpusort.median(np.array([1, 9, 4], "m8[s]")) == np.timedelta64(4, "s")
    assert gpusort.median([1j, 3j]) == 2j
    assert gpusort.median([True, False]) == 0.5


@pytest.mark.parametrize("function", [gpusort.quantile, gpusort.nanquantile])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"q": 1.5}, "not 1.5"),
        ({"q": [0.5, -2]}, "not -2"),
        ({"q": np.nan}, "not nan"),
        ({"q": 0.5, "method": "guess"}, "'guess'"),
        ({"q": 0.5, "axis": 1}, "axis 1"),
        ({"q": 0.5, "axis": (0, 0)}, "repeated axis"),
        ({"q": 0.5, "method": "lower", "device": "gpu"}, "'gpu'"),
    ],
)
def test_a_bad_argument_is_named(function, options, message):
    with pytest.raises(ValueError, match=message):
        function([1.0, 2.0], **options)


@pytest.mark.vulkan
def test_a_device_array_is_refused():
    with pytest.raises(TypeError, match="median takes host arrays"):
        gpusort.median(gpusort.full(3, 1.0))
