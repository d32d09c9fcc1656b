"""Each path through the CPU backend, on each instruction set, at its real sizes."""

import numpy as np
import pytest

import gpusort
from gpusort._extension import core
from gpusort._testing.inputs import LAYOUTS, PATTERNS, lengths_around, make
from gpusort._testing.oracle import assert_identical, check, stable_order

CHUNK = 1 << 16  # The longest row that is sorted within a cache.
MAX_RUNS = 256
NORMAL_DOUBLES = 2 * 2046 * 2**52


def check_top_k(a, k, axis=-1):
    values, indices = gpusort.top_k(a, k, axis=axis, device="cpu")
    order = stable_order(a, axis, descending=True).take(np.arange(k), axis)
    assert_identical(indices, order)
    assert_identical(values, np.take_along_axis(a, order, axis))


def check_values(a):
    expected = np.sort(a)
    np.testing.assert_array_equal(gpusort.sort(a, device="cpu"), expected, strict=True)
    np.testing.assert_array_equal(gpusort.sort(a, out=a, device="cpu"), expected, strict=True)


def test_the_chosen_set_is_in_use(isa):
    assert core.get_cpu_isa() == isa


@pytest.mark.parametrize("axis", [0, 1])
def test_short_rows_one_to_a_lane(isa, dtype, axis):
    for length in [*range(1, 36), *lengths_around(64, 128, 256, 512, 640, 768)]:
        check(make((length, 37) if axis == 0 else (37, length), dtype), "cpu", axis)


def test_one_row_around_every_tile_size(isa, dtype):
    for length in [*range(1, 70), *lengths_around(*(1 << bits for bits in range(7, 15)), CHUNK)]:
        check(make(length, dtype), "cpu")


@pytest.mark.parametrize("shape", [(3000, 35), (40_000, 5), (4 * CHUNK + 1, 2)])
def test_long_rows_along_another_axis(isa, dtype, shape):
    check(make(shape, dtype), "cpu", axis=0)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_patterns(isa, dtype, pattern):
    for shape in [(20, 500), (2, 2048), (2, 9000)]:
        check(make(shape, dtype, pattern), "cpu")


@pytest.mark.parametrize("pattern", PATTERNS)
def test_patterns_in_a_long_row(threads, dtype, pattern):
    check(make(2 * CHUNK + 77, dtype, pattern), "cpu")


@pytest.mark.parametrize("low", [-(2**63), -(2**63) + 2**32 - 1, -(2**63) + 2**53 + 12345])
@pytest.mark.parametrize("span", lengths_around(NORMAL_DOUBLES))
@pytest.mark.parametrize("shape", [(9, 40), (1, 3000), (1, CHUNK)])
def test_keys_that_just_fit_into_doubles_or_just_do_not(isa, low, span, shape):
    rng = np.random.default_rng(0)
    # Both ends, and the middle, where the doubles change sign.
    edges = [low + start + i for start in (0, NORMAL_DOUBLES // 2 - 2, span - 3) for i in range(4)]
    a = rng.integers(low, low + span, shape)
    a.flat[rng.choice(a.size, 5 * len(edges), replace=False)] = 5 * edges
    check(a, "cpu")


@pytest.mark.parametrize("distinct", [2, 5, 8, 9, 16, 17, 128, 129, 500, 2000])
@pytest.mark.parametrize("length", [2049, 30_001])
def test_few_distinct_values(isa, dtype, distinct, length):
    values = make(distinct, dtype, "random")
    a = np.random.default_rng(0).choice(values, length)
    check(a, "cpu")
    a[:-distinct], a[-distinct:] = values[0], values  # The other values come late.
    check(a, "cpu")


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize("late", [0, 1])
def test_an_unlisted_key_that_comes_late(isa, dtype, late):
    a = np.random.default_rng(0).integers(2, 40, size=10_000, dtype=dtype)
    a[-3:] = late
    check(a, "cpu")


@pytest.mark.parametrize("few_until", [0.1, 0.2, 0.5, 0.9])
def test_a_row_that_stops_repeating(isa, dtype, few_until):
    a = make(30_000, dtype, "random")
    few = int(few_until * a.size)
    a[:few] = make(few, dtype, "few_values")
    check(a, "cpu")


@pytest.mark.parametrize("share", [0.3, 0.5, 0.999])
@pytest.mark.parametrize("rank", [0, 5000, -1])
def test_one_main_key_among_distinct_ones(isa, dtype, share, rank):
    a = make(10_000, dtype, "random")
    a[np.random.default_rng(1).random(a.size) < share] = np.sort(a)[rank]
    check(a, "cpu")


@pytest.mark.parametrize("frequent", [1, 3, 4, 5, 16])
@pytest.mark.parametrize("rare", [0, 1, 2, 3000])
def test_frequent_keys_among_rare_ones(isa, dtype, frequent, rare):
    values = make(frequent + rare, dtype)  # With the greatest key, which also pads vectors.
    a = np.concatenate([np.resize(values[:frequent], 7013), values[frequent:]])
    check(np.random.default_rng(0).permutation(a), "cpu")


@pytest.mark.parametrize("exponent", [1.1, 1.5, 3])
@pytest.mark.parametrize("shape", [(3, 20_000), CHUNK + 5])
def test_skewed_values(isa, dtype, exponent, shape):
    check(np.random.default_rng(0).zipf(exponent, shape).astype(dtype), "cpu")


@pytest.mark.parametrize("group", [2, 3, 31, 32, 33, 255, 256, 257])
def test_groups_that_tie_on_their_prefix(isa, group):
    rng = np.random.default_rng(0)
    sizes = rng.choice([1, 2, group], 300)
    a = np.repeat(make(sizes.size, "int64", "random"), sizes) ^ rng.integers(4, size=sizes.sum())
    for length in (500, a.size):
        check(rng.permutation(a[:length]), "cpu")


@pytest.mark.parametrize("length", [2, 3, 40, 300])
def test_ties_end_with_their_row(isa, length):
    steps = np.arange(50)[:, None] * (length - 1) + np.arange(length)
    # Each row's greatest key shares its prefix with the next row's least.
    a = (steps << 48) + np.arange(50)[::-1, None]
    check(np.random.default_rng(0).permuted(a, axis=1), "cpu")


@pytest.mark.parametrize("pattern", ["sorted", "few_values"])
@pytest.mark.parametrize("length", lengths_around(CHUNK // 16))
def test_neighbouring_rows_that_are_only_nearly_alike(threads, dtype, pattern, length):
    a = make((40, length), dtype, pattern)
    a[::3, 1] = a.min() - 1  # No sample sees these.
    values, indices = gpusort.sort_with_indices(a, device="cpu")
    assert_identical(indices, stable_order(a))
    assert_identical(values, np.take_along_axis(a, indices, -1))
    check(a, "cpu", descending=True)


@pytest.mark.parametrize("appended", [1, 5, 300])
@pytest.mark.parametrize("copies", [1, 7])
@pytest.mark.parametrize("direction", [1, -1])
def test_a_few_keys_appended_to_a_run(threads, dtype, appended, copies, direction):
    a = np.repeat(make(70_000 // copies, dtype, "sorted"), copies)[::direction]
    check(np.r_[a, np.random.default_rng(0).choice(a, appended)], "cpu")


@pytest.mark.parametrize("pattern", ["sorted", "reversed", "nearly_sorted", "organ_pipe"])
def test_many_runs_that_hardly_overlap(threads, dtype, pattern):
    a = make(20 * CHUNK + 5, dtype, pattern)
    assert_identical(gpusort.sort(a, device="cpu"), np.sort(a))


@pytest.mark.parametrize("distinct", [40, 700, 5000])
@pytest.mark.parametrize("rare_share", [0, 0.001, 0.1])
def test_runs_that_share_repeated_keys(isa, dtype, distinct, rare_share):
    rng = np.random.default_rng(0)
    a = rng.choice(make(distinct, dtype), 5 * CHUNK + 3)
    a = np.where(rng.random(a.size) < rare_share, make(a.size, dtype, "random"), a)
    check(a, "cpu")


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "float16"])
@pytest.mark.parametrize("layout", ["c", "stepped", "swapped"])
def test_counted_dtypes(threads, dtype, layout):
    check(make(400_001, dtype, layout=layout), "cpu", descending=layout == "stepped")


@pytest.mark.parametrize("length", [300, 5000, 3 * CHUNK])
def test_keys_that_differ_only_below_the_prefix(isa, length):
    a = np.random.default_rng(0).integers(1000, size=length)
    a[:2] = np.iinfo(a.dtype).min, np.iinfo(a.dtype).max
    check(a, "cpu")


@pytest.mark.parametrize("shape", [(1, 200_000), (5, 150_000), (33, 9000), (20_000, 9)])
def test_threads_take_rows_or_share_them(threads, dtype, shape):
    check(make(shape, dtype), "cpu")


@pytest.mark.parametrize("length", [100, 5000, 2 * CHUNK])
def test_values_with_indices_and_in_place(threads, length):
    a = make((2, length), "float32")
    order = stable_order(a)
    expected = np.take_along_axis(a, order, -1)
    values, indices = gpusort.sort_with_indices(a, device="cpu")
    assert_identical(indices, order)
    assert_identical(values, expected)
    assert_identical(gpusort.sort(a, stable=True, out=a, device="cpu"), expected)


@pytest.mark.parametrize("pattern", ["sorted", "few_values"])
@pytest.mark.parametrize("flaw", [None, 1, 2047, 2048, CHUNK - 1, CHUNK, -1])
def test_one_element_that_rules_out_a_shortcut(threads, dtype, pattern, flaw):
    a = make(2 * CHUNK + 77, dtype, pattern)
    if flaw:
        a[flaw] = a.min() - 1
    values, indices = gpusort.sort_with_indices(a, device="cpu")
    assert_identical(indices, stable_order(a))
    assert_identical(values, a[indices])


@pytest.mark.parametrize("layout", ["c", "swapped", "stepped"])
@pytest.mark.parametrize("flaw", [None, CHUNK, -1])
def test_a_very_long_row_in_order(dtype, layout, flaw):
    a = make(16 * CHUNK + 77, dtype, "sorted")
    if flaw:
        a[flaw] = a[0]
    check_values(LAYOUTS[layout](a))


@pytest.mark.parametrize("distinct", [1, 3, 17, 300, 1500])
def test_a_long_row_that_is_counted(isa, dtype, distinct):
    a = np.random.default_rng(0).choice(make(distinct, dtype), 2 * CHUNK + 77)
    check(a, "cpu", descending=distinct == 17)


@pytest.mark.parametrize("layout", ["c", "swapped", "backwards"])
@pytest.mark.parametrize("dtype", ["float16", "int32", "float64"])
def test_threads_join_their_counts(threads, dtype, layout):
    # Each stretch of the row brings keys of its own.
    steps = np.arange(5 * CHUNK + 3) // CHUNK * 20
    a = steps + np.random.default_rng(0).integers(40, size=steps.size)
    check_values(LAYOUTS[layout](a.astype(dtype)))


@pytest.mark.parametrize("rare_keys", [500, 1024, 1500, 4096, 5000])
def test_rare_keys_in_a_long_row_that_is_counted(threads, dtype, rare_keys):
    a = make(3 * CHUNK, dtype, "few_values")
    places = np.random.default_rng(0).choice(a.size, rare_keys, replace=False)
    a[places] = make(rare_keys, dtype, "random", seed=1)
    check_values(a)


def test_runs_longer_than_a_chunk(threads):
    ranks = np.arange(CHUNK * MAX_RUNS + 1, dtype=np.uint32)
    odd = np.uint32(0x9E3779B9)
    a = ranks * odd % np.uint32(CHUNK * MAX_RUNS)  # A permutation, and one more zero.
    assert_identical(gpusort.sort(a, device="cpu"), np.maximum(ranks, 1) - 1)


@pytest.mark.parametrize("pattern", ["awkward", "random", "sorted", "reversed", "constant"])
def test_top_k(isa, dtype, pattern):
    a = make((2, 20_000), dtype, pattern)
    for k in (1, 13, 100, 1666, 1667):
        check_top_k(a, k)


@pytest.mark.parametrize("k", [5, 3000, 100_000])
def test_top_k_in_a_shared_row(threads, dtype, k):
    check_top_k(make(300_000, dtype), k)
