"""Weighted quantiles pick the elements that NumPy picks, and never one of no weight."""

from functools import partial
from itertools import pairwise

import numpy as np
import pytest

import gpusort
from gpusort._testing.inputs import DTYPES, LAYOUTS, make
from gpusort._testing.oracle import assert_identical

Q = np.array([0, 0.1, 0.25, 0.5, 0.9, 1])
quantile = partial(gpusort.quantile, method="inverted_cdf")
nanquantile = partial(gpusort.nanquantile, method="inverted_cdf")


def weights_for(shape):
    return np.random.default_rng(1).uniform(0.1, 2, shape)


def repeated(a, counts):
    """Whole weights are numbers of copies."""
    return quantile(np.repeat(a, counts), Q)


@pytest.mark.parametrize("name", ["quantile", "nanquantile", "percentile", "nanpercentile"])
def test_against_numpy(device, name):
    a = make((5, 7, 30), "float64", "random")
    q = Q * 100 if "percentile" in name else Q
    # NumPy's nan functions fail on weights that rows share.
    shared = [] if "nan" in name else [(0, (5,)), (-1, (30,)), ((2, 0), (30, 5)), ((0, 1), a.shape)]
    if np.lib.NumpyVersion(np.__version__) < "2.5.0":
        shared = shared[:2]  # Older versions misplace the weights of several axes.
    for axis, shape in [(None, a.shape), (1, a.shape), *shared]:
        options = {"axis": axis, "method": "inverted_cdf", "weights": weights_for(shape)}
        want = getattr(np, name)(a, q, **options)
        assert_identical(getattr(gpusort, name)(a, q, **options, device=device), want)


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_shares_that_just_reach_a_probability_round_as_numpys(precision):
    a, q = np.arange(1000.0), np.linspace(0, 1, 101).astype(precision)
    options = {"weights": np.full(1000, 0.1), "method": "inverted_cdf"}
    assert_identical(gpusort.quantile(a, q, **options), np.quantile(a, q, **options))


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_dtype_of_values(dtype):
    a, counts = make(200, dtype, "few_values"), np.random.default_rng(0).integers(4, size=200)
    a = np.where(a == a, a, np.zeros_like(a))
    np.testing.assert_array_equal(quantile(a, Q, weights=counts), repeated(a, counts), strict=True)


@pytest.mark.parametrize("dtype", ["bool", "uint8", ">i4", "float16", "float32", "O"])
def test_any_dtype_and_layout_of_weights(dtype):
    a, counts = make((6, 40), pattern="random"), np.random.default_rng(0).integers(2, size=(6, 40))
    want = np.transpose([repeated(*it) for it in zip(a, counts, strict=True)])
    for layout in LAYOUTS if dtype == "float32" else ():
        assert_identical(quantile(a, Q, 1, weights=LAYOUTS[layout](counts.astype(dtype))), want)
    assert_identical(quantile(a, Q, 1, weights=counts.astype(dtype)), want)


def test_a_long_row_on_several_threads(set_threads):
    set_threads(3)
    a, counts = make(200_000, pattern="random"), np.random.default_rng(0).integers(3, size=200_000)
    assert_identical(quantile(a, Q, weights=counts), repeated(a, counts))


def test_an_element_of_no_weight_is_never_returned():
    got = quantile([1, 2, 3, 4, 5], [0, 0.5, 0.51, 1], weights=[0, 1, 0, 1, 0])
    assert got.tolist() == [2, 2, 4, 4]


def test_nan_spoils_a_row_even_without_weight():
    a, weights = [[1, np.nan, 3], [1, 2, 3]], [1, 0, 2]
    np.testing.assert_array_equal(quantile(a, 0.5, 1, weights=weights), [np.nan, 3])
    assert nanquantile([1, np.nan, 3], 0.5, weights=[2, 50, 1]) == 1
    with pytest.warns(RuntimeWarning, match="All-NaN"):
        assert np.isnan(nanquantile([np.nan], 0.5, weights=[1]))


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_what_is_masked_never_counts(dtype):
    a = np.ma.array([[255, 1, 7, 255], [1, 2, 3, 4]], dtype=dtype, mask=[[1, 0, 0, 0], [1] * 4])
    got = quantile(a, [0.5, 1], 1, weights=[[np.nan, 1, 5, 1], [-1] * 4])
    assert got.tolist() == [[7, None], [255, None]]
    weights = np.ma.array([9, 1, 1], mask=[1, 0, 0])
    assert quantile([1, 2, 3], 0.5, weights=weights) == 2


def test_ragged_rows_and_groups(device):
    rng = np.random.default_rng(0)
    offsets = [0, 0, 1, 30, 30, 2000, 50_000]
    a, counts = make(50_000, pattern="random"), rng.integers(1, 4, size=50_000)
    got = quantile(a, Q, weights=counts, offsets=offsets, device=device)
    for found, (begin, end) in zip(got.T, pairwise(offsets), strict=True):
        want = repeated(a[begin:end], counts[begin:end]) if begin < end else np.nan
        np.testing.assert_array_equal(found, want)

    grid, labels = a[:600].reshape(60, 10), rng.integers(4, size=60)
    want = [quantile(grid[labels == i], Q, 0, weights=counts[:60][labels == i]) for i in range(4)]
    got = quantile(grid, Q, 0, weights=counts[:60], by=labels, device=device)
    assert_identical(got, np.stack(want, 1))


def test_a_dtype_without_a_kernel_goes_to_numpy():
    assert quantile(np.array([1, 2, 3], np.longdouble), 0.5, weights=[1, 1, 5]) == 3


def test_a_dask_array_stays_lazy():
    dask_array = pytest.importorskip("dask.array")
    a = make((12, 8), pattern="random")
    for weights in weights_for(12), weights_for(a.shape):
        lazy = quantile(dask_array.from_array(a, (5, 3)), Q, 0, weights=weights)
        assert_identical(lazy.compute(scheduler="sync"), quantile(a, Q, 0, weights=weights))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"weights": [[1, 1], [1, -1]]}, ValueError, "must be non-negative"),
        ({"weights": [np.nan, 1]}, ValueError, "not NaN"),
        ({"weights": [np.inf, 1]}, ValueError, "sum is not finite"),
        ({"weights": [1e308, 1e308]}, ValueError, "sum is not finite"),
        ({"weights": [[1, 1], [0, 0]]}, ValueError, "are all zero"),
        ({"weights": [1, 1, 1]}, ValueError, r"weights have shape \(3,\)"),
        ({"weights": [1, 1], "axis": None}, TypeError, "need an axis"),
        ({"weights": [1j, 1]}, TypeError, "real numbers"),
        ({"weights": [1, 1], "method": "linear"}, ValueError, "Only method 'inverted_cdf'"),
    ],
)
def test_bad_weights(options, error, message):
    with pytest.raises(error, match=message):
        quantile([[1, 2], [3, 4]], 0.5, **{"axis": 1} | options)


@pytest.mark.vulkan
def test_resident_arrays_take_no_weights():
    a = np.ones(3)
    for values, weights in (gpusort.to_device(a), a), (a, gpusort.to_device(a)):
        with pytest.raises(TypeError, match="on the host"):
            quantile(values, 0.5, weights=weights)
