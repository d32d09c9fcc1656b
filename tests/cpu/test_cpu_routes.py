"""Which route a call takes at the real thresholds, and that a forced one gives the same result."""

import numpy as np
import pytest
from routes import routes_of

import gpusort
from gpusort._testing.inputs import PATTERNS, make, make_offsets
from gpusort._testing.oracle import assert_identical, check_ragged, stable_order

METHODS = ["merging", "presorted", "comparing", "hashing", "histogram", "top_k"]
MISSES = {"presorted_miss", "counting_miss"}


def sort(a, axis=-1):
    np.testing.assert_array_equal(gpusort.sort(a, axis, device="cpu"), np.sort(a, axis))


def argsort(a, axis=-1):
    assert_identical(gpusort.argsort(a, axis, device="cpu"), stable_order(a, axis))


def top_10(a):
    expected = stable_order(a, descending=True)[..., :10]
    assert_identical(gpusort.top_k(a, 10, device="cpu")[1], expected)


def with_values(distinct, length, dtype):
    return np.random.default_rng(0).choice(make(distinct, dtype, "random"), length)


@pytest.fixture(autouse=True)
def _one_thread(set_threads):
    set_threads(1)


@pytest.mark.parametrize(
    ("check", "pattern", "length", "route"),
    [
        (sort, "random", 20_000, "merging"),
        (argsort, "random", 20_000, "merging"),
        (argsort, "reversed", 700, "merging"),
        (argsort, "sorted", 4096, "presorted"),
        (argsort, "reversed", 4096, "presorted"),
        (argsort, "organ_pipe", 20_000, "presorted"),
        (top_10, "random", 100, "merging"),
        (top_10, "sorted", 20_000, "top_k"),
        (top_10, "constant", 1000, "top_k"),
        (top_10, "random", 320, "top_k"),
        (top_10, "random", 319, "merging"),
    ],
)
def test_the_pattern_chooses_the_method(isa, dtype, check, pattern, length, route):
    assert routes_of(check, make(length, dtype, pattern)) == {route}


@pytest.mark.parametrize("check", [sort, argsort])
@pytest.mark.parametrize("distinct", [2, 40])
def test_frequent_keys_are_counted(isa, dtype, check, distinct):
    taken = routes_of(check, with_values(distinct, 100_000, dtype))
    assert taken in ({"comparing"}, {"hashing"})


@pytest.mark.parametrize("dtype", ["uint8", "int8"])
@pytest.mark.parametrize("step", [1, -1, 2])
def test_bytes_are_counted_in_a_histogram(isa, dtype, step):
    a = make(100_003, dtype, "random")[::step]
    assert routes_of(sort, a) == {"histogram"}
    assert_identical(gpusort.sort(a, descending=True, device="cpu"), np.sort(a)[::-1].copy())


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float16"])
@pytest.mark.parametrize("copies", [9, 10, 11, 3000])
@pytest.mark.parametrize("thread_count", [1, 3])
def test_top_k_among_many_keys_at_the_limit_of_the_type(set_threads, dtype, copies, thread_count):
    set_threads(thread_count)
    rng = np.random.default_rng(copies)
    limit = np.inf if dtype == "float16" else np.iinfo(dtype).max
    a = np.full(300_001, np.finfo(dtype).max if dtype == "float16" else limit - 1, dtype)
    a[: a.size // 2] = 0
    a[rng.choice(a.size, copies, replace=False)] = limit
    assert "top_k" in routes_of(top_10, a)


@pytest.mark.parametrize(
    ("shape", "axis", "thread_count", "steps"),
    [
        ((4, 32_768), 1, 1, set()),
        ((4, 32_769), 1, 1, {"chunks"}),
        ((1, 200_000), 1, 3, {"chunks", "shared"}),
        ((768, 40), 0, 1, set()),
        ((2000, 40), 0, 1, {"panel"}),
    ],
)
def test_the_shape_chooses_the_steps(set_threads, shape, axis, thread_count, steps):
    set_threads(thread_count)
    assert routes_of(sort, make(shape, pattern="random"), axis) == {"merging", *steps}


def test_narrow_words_widen_when_unequal_keys_share_prefixes():
    assert "widened" in routes_of(argsort, make((300, 50), "int64", "clusters"))
    assert "widened" not in routes_of(argsort, make((300, 50), "int64", "few_values"))


@pytest.mark.parametrize(
    ("route", "check", "a"),
    [
        ("merging", argsort, make(9000, pattern="sorted")),
        ("merging", top_10, make(9000)),
        ("presorted", sort, np.repeat([3, 1, 2], 3000)),
        ("comparing", sort, with_values(4, 9000, "uint8")),
        ("hashing", argsort, make(9000, pattern="constant")),
        ("histogram", sort, make(9000, "int8", "constant")),
        ("top_k", top_10, make((9, 30))),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_each_method_can_be_forced(isa, route, check, a):
    assert routes_of(check, a, forced=route) == {route}


@pytest.mark.parametrize("route", METHODS)
@pytest.mark.parametrize("check", [sort, argsort, top_10])
def test_a_forced_method_leaves_to_merging_what_it_cannot_sort(dtype, route, check):
    for pattern in PATTERNS:
        taken = routes_of(check, make(5000, dtype, pattern), forced=route)
        assert taken <= {route, "merging", *MISSES}


@pytest.mark.parametrize("route", ["comparing", "hashing"])
@pytest.mark.parametrize(("check", "length"), [(argsort, 10_000), (sort, 100_000)])
def test_counting_gives_up_on_too_many_infrequent_keys(isa, dtype, route, check, length):
    a = make(length, dtype, "random")
    a[np.random.default_rng(0).random(length) < 0.2] = a[0]
    assert routes_of(check, a, forced=route) - {"chunks"} == {"counting_miss", "merging"}


def test_frequent_keys_are_found_afresh_when_a_row_differs_from_the_last(dtype):
    a = np.repeat(np.arange(40), 1000).reshape(40, 1000).astype(dtype)
    assert routes_of(sort, a) == {"comparing", "counting_miss"}


def test_a_row_that_only_looks_presorted_is_merged(isa, dtype):
    a = make(20_000, dtype, "sorted").reshape(-1, 10)[:, ::-1].ravel()
    assert routes_of(argsort, a) == {"presorted_miss", "merging"}


@pytest.mark.parametrize("length", [30_000, 200_000])
def test_frequent_keys_that_share_a_slot_of_the_hash_table(isa, dtype, length):
    # Whatever the hash, dozens of 1,000 random keys collide in a table of a few thousand slots.
    assert routes_of(sort, with_values(1000, length, dtype), forced="hashing") == {"hashing"}


@pytest.mark.parametrize("pattern", ["awkward", "few_values", "clusters"])
@pytest.mark.parametrize("longest", [3, 20, 100, 768])
def test_short_ragged_rows_go_in_batches(isa, dtype, pattern, longest):
    offsets = np.r_[0, np.random.default_rng(0).integers(longest + 1, size=20_000 // longest)]
    a = make(offsets.sum(), dtype, pattern)
    assert routes_of(check_ragged, a, offsets.cumsum(), "cpu") == {"batch"}


def test_threads_share_only_a_ragged_row_that_would_hold_them_up(set_threads):
    set_threads(3)
    a, offsets = make(300_000, pattern="random"), make_offsets(300_000, "uniform", 2000)
    assert "shared" not in routes_of(check_ragged, a, offsets, "cpu")
    assert "shared" in routes_of(check_ragged, a, np.r_[offsets[:40], a.size], "cpu")
