"""Sigma clipping follows astropy's along an axis, and loses no digits to offsets or extremes."""

from itertools import product

import numpy as np
import pytest

import gpusort
from gpusort._catalog import verify
from gpusort._testing.inputs import make_offsets
from gpusort._testing.oracle import Resident, call

clipped = gpusort.sigma_clipped_stats


def with_outliers(shape, dtype="float64"):
    """Heavy tails, so that every round clips something."""
    return (100 + 3 * np.random.default_rng(0).standard_t(2, shape)).clip(0, 255).astype(dtype)


@pytest.mark.parametrize(
    ("cenfunc", "stdfunc"), list(product(["median", "mean"], ["std", "mad_std"]))
)
def test_against_astropy(where, cenfunc, stdfunc):
    stats = pytest.importorskip("astropy.stats")
    a = with_outliers((25, 6, 30))
    rules = {"maxiters": 1}, {"sigma": 2, "std_ddof": 1}, {"sigma_lower": 1.5, "maxiters": None}
    for axis, rule in product([0, 2, (1, 2), (0, 1, 2)], rules):
        options = {"cenfunc": cenfunc, "stdfunc": stdfunc, "axis": axis, **rule}
        want = stats.sigma_clipped_stats(a, **options)
        np.testing.assert_allclose(call(clipped, where, a, **options), want, rtol=1e-12)


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "int64"])
def test_long_rows_in_any_direction(set_threads, dtype):
    set_threads(3)
    for shape, axis in [((70_001,), None), ((3, 513), 1), ((2, 1000, 3), 1), ((5, 65), 1)]:
        verify(
            clipped, "cpu", with_outliers(shape, dtype), sigma=2.1, axis=axis, return_bounds=True
        )


@pytest.mark.vulkan
@pytest.mark.parametrize(("shape", "axis"), [((70_001,), None), ((2, 1000, 3), 1), ((5, 65), 1)])
def test_long_resident_rows(shape, axis):
    a = with_outliers(shape, "float32")
    verify(clipped, Resident(), a, sigma=2.1, axis=axis, return_bounds=True)


@pytest.mark.parametrize("where", ["cpu", pytest.param(Resident(), marks=pytest.mark.vulkan)])
def test_ragged_rows_of_every_size(where):
    a = with_outliers(30_000, "float32")
    a[::7], a[::501], a[::503] = np.nan, np.inf, -np.inf
    offsets = np.r_[0, make_offsets(9000), 9000, a.size]
    verify(clipped, where, a, sigma=2.1, offsets=offsets, return_bounds=True)


@pytest.mark.parametrize("maxiters", [7, 8, 9, 17, None])
def test_each_round_is_counted(where, maxiters):
    """Each round drops the greatest power of 100, and nothing else."""
    a = np.r_[np.tile([-1.0, 1], 20), 100.0 ** np.arange(1, 21)]
    *_, high = call(clipped, where, a, maxiters=maxiters, return_bounds=True)
    assert (a > high).sum() == (maxiters or 20)


def test_a_clipped_element_can_come_back(where):
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((400, 9))
    options = {"sigma_lower": 0.5, "sigma_upper": 1.5, "axis": 1}
    rounds = [call(clipped, where, rows, maxiters=n, return_bounds=True, **options) for n in (1, 2)]
    first, second = ((low[:, None] <= rows) & (rows <= high[:, None]) for *_, low, high in rounds)
    assert (second & ~first).any()
    np.testing.assert_allclose(rounds[1][0], np.mean(rows, 1, where=second), atol=1e-15)


@pytest.mark.parametrize("dtype", ["float16", "float32", "int16"])
def test_the_bounds_select_exactly_what_counted(where, dtype):
    """Neighbouring floats lie on both sides of each bound, so a bound that rounds outward shows."""
    steps = np.random.default_rng(0).integers(-20, 20, (300, 40))
    a = (1000 + steps * (1 if dtype == "int16" else np.spacing(np.array(1000, dtype)))).astype(
        dtype
    )
    options = {"sigma": 1.3, "maxiters": 1, "axis": 1, "return_bounds": True}
    *_, low, high = call(clipped, where, a, **options)
    exact = a.astype(float)
    counted = abs(exact - np.median(exact, 1, keepdims=True)) <= 1.3 * exact.std(1, keepdims=True)
    np.testing.assert_array_equal((low[:, None] <= a) & (a <= high[:, None]), counted)


@pytest.mark.parametrize("length", [40, 4000])
@pytest.mark.parametrize(
    ("dtype", "offset", "unit", "outlier"),
    [
        ("float16", 0, 1000, 60_000),  # Its squares overflow float16.
        ("float32", 2**23, 1, 3e38),
        ("float64", 2**52, 1, 1e300),
        ("float64", 0, 1e300, -1.7e308),
        ("float64", 0, 5e-324, 1),
        ("int64", -(2**52), 1, 2**62),
    ],
)
def test_no_offset_or_magnitude_costs_digits(where, dtype, offset, unit, outlier, length):
    a = np.array([offset - unit, offset + unit] * length + [outlier], dtype)
    mean, median, std = call(clipped, where, a)
    assert abs(mean - offset) <= 1e-14 * unit
    assert median == offset
    assert abs(std - unit) <= 1e-14 * unit


def test_rows_with_nothing_or_one_value(where):
    a = np.array([[np.nan, np.inf, -np.inf], [0.1, 0.1, 0.1], [np.inf, 7, np.nan]])
    got = call(clipped, where, a, axis=1, std_ddof=1, return_bounds=True)
    same = [np.nan, 0.1, 7]
    np.testing.assert_array_equal(got, [same, same, [np.nan, 0, np.nan], same, same])
    assert np.isnan(call(clipped, where, np.empty((2, 0)), axis=1)).all()
    assert np.isnan(call(clipped, where, np.array([0.0, 1]), sigma=0.5)).all()  # Both are clipped.


def test_a_mad_of_zero_keeps_only_the_median(where):
    a = np.array([5, 5, 5, 5, 4, 9])
    assert call(clipped, where, a, stdfunc="mad_std") == (5, 5, 0)
    assert call(clipped, where, a, stdfunc="mad_std", sigma=np.inf)[0] == 5.5


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_the_three_kinds_of_mask_add_up(device, dtype):
    a = with_outliers((30, 8), dtype)
    own, given = np.random.default_rng(1).random((2, *a.shape)) < 0.2
    own[:, 3] = True
    a[::4] = 101
    plain = np.where(own | given | (a == 101), np.nan, a)
    got = clipped(np.ma.array(a, mask=own), given, 101, axis=0, device=device)
    np.testing.assert_array_equal(got, clipped(plain, axis=0))
    assert np.isnan(got[0]).tolist() == [column == 3 for column in range(8)]


def test_a_mask_value_matches_exactly():
    assert clipped(np.float32([0.1, 0.1000001]), mask_value=0.1)[0] == np.float32(0.1000001)
    assert clipped(np.array([2**53, 2**53 + 1]), mask_value=2.0**53)[0] == 2.0**53
    assert clipped(np.uint8([255, 1]), mask_value=-1)[0] == 128


def test_a_quantity_keeps_its_unit():
    units = pytest.importorskip("astropy.units")
    assert clipped([9, 11, 9, 11, 500] * units.m, sigma=2) == (10 * units.m,) * 2 + (1 * units.m,)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"sigma": 0}, ValueError, "sigma must be positive"),
        ({"sigma_upper": np.nan}, ValueError, "sigma_upper must be positive"),
        ({"maxiters": 0}, ValueError, "maxiters must be at least 1"),
        ({"std_ddof": -1}, ValueError, "std_ddof must be at least 0"),
        ({"cenfunc": np.median}, ValueError, "cenfunc must be one of median, mean"),
        ({"mask": [True]}, ValueError, r"mask has shape \(1,\)"),
        ({"mask_value": [1, 2]}, TypeError, "one real number"),
        ({"data": np.arange(3).astype("M8[s]")}, TypeError, "takes numbers"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        clipped(**{"data": [1.0, 2.0]} | options)


@pytest.mark.vulkan
def test_a_resident_array_takes_no_mask():
    with pytest.raises(TypeError, match="takes no mask"):
        call(clipped, Resident(), np.ones(3), mask_value=1)


def test_astropys_other_ways_to_leave_an_argument_out():
    a = np.arange(40.0) ** 6
    got = gpusort.sigma_clipped_stats(a, sigma=None, sigma_lower=2, sigma_upper=2, maxiters=np.inf)
    assert got == gpusort.sigma_clipped_stats(a, sigma=2, maxiters=None)
