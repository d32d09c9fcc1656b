"""Masked arrays of several axes, Quantities, and bools with any byte for True."""

from fractions import Fraction

import numpy as np
import pytest

import gpusort
from gpusort._testing.inputs import make
from gpusort._testing.oracle import Resident, call

BIG = 2**53
nan = np.nan


def expected_order(a, axis, descending):
    data = np.where(a.mask, 0, a.data).astype(float)
    return np.lexsort((-data if descending else data, a.mask), axis)


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("pool", [np.uint8([0, 7, 255]), [-1.0, 3], [np.inf, nan, 2]], ids=str)
def test_rows_along_any_axis_keep_what_they_hide(device, descending, axis, pool):
    rng = np.random.default_rng(0)
    a = np.ma.array(rng.choice(pool, (5, 4, 9)), mask=rng.random((5, 4, 9)) < 0.4, fill_value=3).T
    order, options = expected_order(a, axis, descending), {"descending": descending}
    np.testing.assert_array_equal(gpusort.argsort(a, axis, **options, device=device), order)
    got, want = gpusort.sort(a, axis, **options, device=device), np.take_along_axis(a, order, axis)
    np.testing.assert_array_equal(got.data, want.data, strict=True)
    np.testing.assert_array_equal(got.mask, want.mask)
    assert (got.fill_value, got.flags.f_contiguous) == (3, True)
    assert str(gpusort.sort(a, None, **options)) == str(gpusort.sort(a.ravel(), **options))


@pytest.mark.parametrize("dtype", ["?", "u1", ">i2", "i4", "u8", "f2", "f4", ">f8", "m8[s]"])
@pytest.mark.parametrize(
    ("shape", "axis"), [((70_000,), 0), ((9, 400), 1), ((7000, 5), 0), ((300, 40), None)]
)
def test_top_k_of_long_rows_skips_the_mask(set_threads, descending, dtype, shape, axis):
    """Elements at both ends of the dtype lie beneath the mask, and tie with what replaces it."""
    set_threads(3)
    rng, mode = np.random.default_rng(0), "largest" if descending else "smallest"
    data = make(shape, dtype, "awkward")
    for share in 0.3, 1 - 4 / (data.size if axis is None else shape[axis]):
        a = np.flip(np.ma.array(data, mask=rng.random(shape) < share), -1 if share > 0.5 else 0)
        want = gpusort.argsort(a, axis, descending=descending).take(range(5), axis)
        values, indices = gpusort.top_k(a, 5, axis=axis, mode=mode, device="cpu")
        np.testing.assert_array_equal(indices, want)
        np.testing.assert_array_equal(values.mask, np.take_along_axis(a.mask, want, axis))


@pytest.mark.parametrize("hard", [False, True])
def test_a_masked_array_is_sorted_in_place(hard):
    a = np.ma.array([9, 3, 0, 1], mask=[1, 0, 1, 0], hard_mask=hard)
    assert gpusort.sort(a).tolist() == [1, 3, None, None]
    assert gpusort.sort(a, out=a) is a
    assert (a.tolist(), a.data.tolist(), a.hardmask) == ([1, 3, None, None], [1, 3, 9, 0], hard)


def test_statistics_of_ragged_rows(device):
    a, offsets = np.ma.masked_less([6, 2, -1, -1, 9, -1, 5], 0), [0, 2, 4, 4, 7]
    assert gpusort.median(a, offsets=offsets, device=device).tolist() == [4, None, None, 7]
    with pytest.warns(RuntimeWarning, match="All-NaN"):
        got = gpusort.nanmedian(a, offsets=offsets, device=device)
    np.testing.assert_array_equal(got, [4, nan, nan, 7])
    with pytest.raises(ValueError, match=r"offsets\[1\] is missing"):
        gpusort.sort(a, offsets=np.ma.masked_equal(offsets, 2))


def test_masks_count_where_numpy_does_the_work():
    a = np.ma.masked_greater(np.longdouble([[1, 900, 2], [800, 700, 600]]), 100)
    assert gpusort.median(a) == 1.5
    assert gpusort.quantile(a, [0, 1], axis=1).tolist() == [[1, None], [2, None]]
    assert gpusort.quantile(a.astype(int), Fraction(1)) == 2
    out = np.ma.zeros(2)
    assert gpusort.median(a.astype(float), 1, out).tolist() == [1.5, None]


def test_masks_within_lists():
    images = [np.ma.masked_greater(it, 100) for it in ([1, 900], [3, 4], [2, 800])]
    assert gpusort.median(images, axis=0).tolist() == [2, 4]
    assert gpusort.median(([images[0]], [np.array([5, 7])]), axis=(0, 1)).tolist() == [3, 7]
    assert gpusort.sort([BIG + 1, np.ma.masked, BIG]).tolist() == [BIG, BIG + 1, None]
    assert gpusort.sort_by_key([2, 1], list(images[0]))[1].tolist() == [None, 1]


@pytest.mark.parametrize("dtype", ["i8", "u8"])
def test_a_picked_element_is_never_rounded(where, dtype):
    a = np.array([BIG + 2, BIG + 1, 2**63 - 1, 4], dtype)
    options = {"method": "lower", "offsets": np.array([0, 2, 2, 4])}
    got = call(gpusort.quantile, where, a[[0, 0, 3, 2]], 0, **options)
    np.testing.assert_array_equal(got, [BIG + 2, nan, 4])
    for q, element in (0, BIG + 1), (1, 2**63 - 1):
        with pytest.raises(ValueError, match=f"{element} would be rounded"):
            call(gpusort.quantile, where, a, q, **options)
    if not isinstance(where, Resident):  # The way that the message names.
        assert gpusort.quantile(a.astype("m8[s]"), 0, **options).view("i8")[0] == BIG + 1


def test_any_byte_but_zero_is_true(where):
    a = np.uint8([255, 1, 0, 255, 2]).view(bool)
    assert call(gpusort.median, where, a) == 1
    assert call(gpusort.argsort, where, a).tolist() == [2, 0, 1, 3, 4]
    assert call(gpusort.rankdata, where, a, "dense").tolist() == [2, 2, 1, 2, 2]
    assert gpusort.unique(a, return_counts=True)[1].tolist() == [1, 4]
    assert gpusort.lexsort([a, np.zeros(5)]).tolist() == [2, 0, 1, 3, 4]
    assert gpusort.argsort(np.ma.array([3, 2, 1, 0, 4], mask=a)).tolist() == [2, 0, 1, 3, 4]


def test_a_quantity_keeps_its_unit_and_class(device):
    units = pytest.importorskip("astropy.units")
    angles = pytest.importorskip("astropy.coordinates").Longitude(
        [30, -10, 20], "deg", wrap_angle="180d"
    )
    for got, want in [
        (gpusort.sort(angles, device=device), [-10, 20, 30]),
        (gpusort.top_k(angles, 1, device=device)[0], [30]),
        (gpusort.sort_by_key([3, 1, 2], angles, device=device)[1], [-10, 20, 30]),
        (gpusort.unique(angles, device=device), [-10, 20, 30]),
        (gpusort.median(angles, device=device), 20),
        (gpusort.nanquantile(angles, [0.25], device=device), [5]),
    ]:
        assert (type(got), got.unit, got.wrap_angle) == (type(angles), "deg", 180 * units.deg)
        assert got.value.tolist() == want
    for function in gpusort.argsort, gpusort.rankdata, lambda a: gpusort.lexsort([a]):
        assert type(function(angles)) is np.ndarray
    assert gpusort.median([[1, 2] * units.km, [500, 0] * units.m]) == 750 * units.m
    out = np.zeros(3) * units.m
    assert gpusort.sort([2, 1, 3] * units.km, out=out).value.tolist() == [1000, 2000, 3000]
    with pytest.raises(TypeError, match="unit"):
        gpusort.to_device(angles)


def test_a_quantity_under_either_mask():
    units, masked = (pytest.importorskip(f"astropy.{it}") for it in ("units", "utils.masked"))
    data, mask = [[4.0, 900, 2], [1, 1, 1]] * units.Jy, [[0, 1, 0], [1, 1, 1]]
    got = gpusort.median(masked.Masked(data, mask), axis=1)
    assert (got.unmasked[0], got.mask.tolist()) == (3 * units.Jy, [False, True])
    got = gpusort.median(np.ma.array(data, mask=mask), axis=1)
    assert (got.data[0], got.mask.tolist()) == (3 * units.Jy, [False, True])
    assert gpusort.nanmedian([masked.Masked(data, mask)] * 2) == 3 * units.Jy


def test_a_sparse_array_is_named():
    sparse = pytest.importorskip("scipy.sparse")
    for function in gpusort.sort, gpusort.argsort, gpusort.median, gpusort.unique:
        with pytest.raises(TypeError, match="csr_array is a SciPy sparse array"):
            function(sparse.csr_array([[1, 2]]))
