"""Quantiles of long rows, which are selected and not sorted, and of rows in many blocks."""

import tracemalloc

import numpy as np
import pytest
from checks import check_statistics
from numpy.lib.stride_tricks import sliding_window_view

import gpusort
from gpusort._testing.inputs import DTYPES, PATTERNS, make, make_offsets
from gpusort._testing.oracle import Resident, assert_identical, call

SELECTORS = ["cpu", pytest.param(Resident(), marks=pytest.mark.vulkan, id="resident")]


@pytest.mark.parametrize("where", SELECTORS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_any_dtype(where, dtype):
    check_statistics(make((2, 33_001), dtype), where, q=(0, 0.3, 1))
    check_statistics(make(40_000, dtype, "random"), where, q=(0.999,))
    check_statistics(make((3, 20_001), dtype), where, q=(0.3, 1))


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_any_pattern(dtype, pattern):
    for shape, axis in [((9, 600), 1), ((2100, 18), 0), ((140_000,), 0), ((33_000, 3), 0)]:
        check_statistics(make(shape, dtype, pattern), "cpu", axis)


@pytest.mark.parametrize("where", SELECTORS)
@pytest.mark.parametrize("copies", [4000, 20_000])
def test_two_elements_with_nothing_in_common(where, copies):
    """The middle two differ in every digit, and each is repeated."""
    a = np.tile(np.float32([-3, 5]), copies)
    check_statistics(a, where, q=(0.5,))
    assert gpusort.median(a) == 1


@pytest.mark.vulkan
@pytest.mark.parametrize("pattern", PATTERNS)
def test_any_pattern_in_one_workgroup(pattern):
    check_statistics(make((5, 6000), "float32", pattern), Resident())


@pytest.mark.vulkan
def test_many_long_rows_get_a_workgroup_each():
    a = make((256, 33_000), "uint8", "random")
    q = [0, 0.3, 0.6, 1]
    assert_identical(call(gpusort.quantile, Resident(), a, q, 1), gpusort.quantile(a, q, 1))


@pytest.mark.parametrize("length", [3000, 50_000])
@pytest.mark.parametrize("share", [0.01, 0.999])
@pytest.mark.parametrize("dtype", ["uint8", ">i4", "float64", "m8[s]"])
def test_masks(dtype, share, length):
    a = make((length, 2), dtype, "random")
    mask = np.random.default_rng(0).random(a.shape) < share
    want = [gpusort.quantile(a[~mask[:, i], i], [0.5, 1]) for i in range(2)]
    for order in "CF":
        masked = np.ma.array(a.copy(order), mask=mask.copy(order))
        assert_identical(gpusort.quantile(masked, [0.5, 1], 0).data, np.array(want).T)


def test_ragged_rows_of_every_size(device, set_threads):
    set_threads(3)
    ends = make_offsets(150_000, "lognormal")
    lengths = [*np.diff(ends), 40_000, *[0] * 70_000, 5, *[1_100_000] * (device == "cpu"), 0]
    offsets = np.cumsum([0, *lengths])
    a = make(int(offsets[-1]), "float32", "some_missing")
    check_statistics(a, device, offsets=offsets)


def test_many_quantiles_of_long_rows(set_threads):
    set_threads(3)
    check_statistics(make((5, 70_000), "float32"), "cpu", q=tuple(np.linspace(0, 1, 20)))


def test_windows_are_not_copied_whole():
    image = make((300, 300), "float32", "random")
    windows = sliding_window_view(image, (9, 9))
    tracemalloc.start()
    got = gpusort.median(windows, (2, 3), device="cpu")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < windows.nbytes / 4
    assert_identical(got[::7], np.median(windows[::7], (2, 3)))
