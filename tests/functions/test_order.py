"""The order itself: every dtype, pattern and length, against NumPy."""

import numpy as np
import pytest

import gpusort
from gpusort._testing.inputs import DTYPES, FLOATS, PATTERNS, extremes, lengths_around, make
from gpusort._testing.oracle import assert_identical, call, check, stable_order

ONE_OF_EACH_KEY_WIDTH = ["float32", "int64"]


@pytest.mark.parametrize("shape", [(37, 11), (3, 300), (20_011,)], ids=str)
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(where, descending, dtype, shape):
    check(make(shape, dtype), where, descending=descending)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("dtype", ["int16", "float32", "int64", "float64"])
def test_every_pattern(device, descending, dtype, pattern):
    check(make((2, 9001), dtype, pattern), device, descending=descending)


@pytest.mark.parametrize("dtype", ONE_OF_EACH_KEY_WIDTH)
def test_every_short_length(where, dtype):
    for length in range(1, 70):
        check(make((19, length), dtype, seed=length), where)


@pytest.mark.parametrize("length", lengths_around(*(2**power for power in range(7, 17))))
@pytest.mark.parametrize("dtype", ONE_OF_EACH_KEY_WIDTH)
def test_lengths_around_every_tile_size(device, dtype, length):
    check(make((2, length), dtype, seed=length), device)


def test_a_long_row(where):
    check(make(262_145), where)


def test_more_rows_than_a_dispatch_has_workgroups(where):
    check(make((66_000, 3)), where)


@pytest.mark.parametrize("length", [7, 1500])
@pytest.mark.parametrize("dtype", DTYPES)
def test_extremes_are_not_mistaken_for_padding(device, descending, dtype, length):
    check(np.resize(extremes(np.dtype(dtype)), length), device, descending=descending)


@pytest.mark.parametrize("dtype", FLOATS)
def test_floats_follow_numpys_order(where, dtype):
    tiny = np.finfo(dtype).smallest_subnormal
    a = np.array([-np.nan, 0.0, tiny, -np.inf, -0.0, np.nan, -tiny, np.inf, 0.0], dtype)
    assert call(gpusort.argsort, where, a).tolist() == [3, 6, 1, 4, 8, 2, 7, 0, 5]
    assert call(gpusort.argsort, where, a, descending=True).tolist() == [7, 2, 1, 4, 8, 6, 3, 0, 5]


def test_nat_comes_last_in_both_directions(where):
    a = np.array(["NaT", "1969-12-31", "2001-01-01", "NaT", "1970-01-01"], "datetime64[D]")
    assert call(gpusort.argsort, where, a).tolist() == [1, 4, 2, 0, 3]
    assert call(gpusort.argsort, where, a, descending=True).tolist() == [2, 4, 1, 0, 3]


@pytest.mark.parametrize("kind", ["stable", "mergesort"])
def test_stable_kinds_keep_zeros_and_nans_in_order(where, kind):
    a = make(500)
    assert_identical(call(gpusort.sort, where, a, kind=kind), np.sort(a, kind="stable"))


@pytest.mark.parametrize("length", [9, 300, 70_001])
@pytest.mark.parametrize("dtype", FLOATS)
def test_default_order_is_the_same_everywhere(where, set_threads, descending, dtype, length):
    a = make((2, length), dtype)
    set_threads(1)
    want = gpusort.sort(a, descending=descending, device="cpu")
    set_threads(5)
    assert_identical(call(gpusort.sort, where, a, descending=descending), want)


@pytest.mark.parametrize("axis", [0, 1])
def test_int32_indices(where, axis):
    a = make((40, 5000))
    got = call(gpusort.argsort, where, a, axis=axis, dtype=np.int32)
    assert_identical(got, stable_order(a, axis).astype(np.int32))


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.5.0", reason="needs descending=")
@pytest.mark.parametrize("dtype", DTYPES)
def test_the_oracle_agrees_with_numpys_own_descending_order(dtype):
    a = make(3000, dtype)
    assert_identical(stable_order(a, descending=True), np.argsort(a, stable=True, descending=True))
