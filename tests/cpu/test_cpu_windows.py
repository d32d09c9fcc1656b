"""Each of the CPU's methods for windows, forced and chosen, against a sort of every window."""

import numpy as np
import pytest
from routes import routes_of

import gpusort
from gpusort._catalog import OPERATIONS, verify
from gpusort._catalog.description import Call, pick
from gpusort._extension import core
from gpusort._testing.inputs import DTYPES, LAYOUTS, PATTERNS, make
from gpusort._testing.oracle import assert_identical

LANES_OF_32_BITS = {"avx512": 16, "avx2": 8, "neon": 4, "scalar": 1}
SHAPES = [(1,), (7,), (3000,), (2, 150), (150, 3), (37, 70), (9, 11, 21), (3, 4, 2, 5)]


def lanes(dtype):
    narrow = LANES_OF_32_BITS[core.get_cpu_isa()]
    return max(narrow // 2, 1) if np.dtype(dtype).itemsize == 8 else narrow


def disk(width):
    x = np.arange(width) - (width - 1) / 2
    return np.hypot(x, x[:, None]) <= width / 2


def taken(function, *args, forced="any", **options):
    """Checks a call, and gives the methods that served it."""
    forced = forced if forced == "any" else f"window_{forced}"
    routes = routes_of(verify, function, "cpu", *args, forced=forced, **options)
    return {it.removeprefix("window_") for it in routes if it.startswith("window_")}


def with_holes(a, share, seed=0):
    return np.ma.MaskedArray(a, np.random.default_rng(seed).random(a.shape) < share)


@pytest.mark.parametrize(
    ("name", "method"),
    [
        *(("percentile_filter", it) for it in ("network", "sorted_lanes", "bitsets", "cursor")),
        *(("rolling_quantile", it) for it in ("network", "sorted_lanes", "cursor")),
        *(("rolling_rank", it) for it in ("comparisons", "counting_tree")),
    ],
)
def test_random_calls_by_one_method(isa, name, method):
    rng, description = np.random.default_rng(len(name + method + isa)), OPERATIONS[name]
    seen = set()
    for seed in range(40):
        choices = (pick(rng, list(it)) for it in (SHAPES, DTYPES, PATTERNS, LAYOUTS))
        a = make(*choices, seed=seed)
        call = description.draw(a, int(rng.integers(a.ndim)), rng)
        if seed % 3 == 0:
            call = Call(with_holes(a, rng.random(), seed), *call.args[1:], **call.options)
        seen |= taken(description.function, *call.args, forced=method, **call.options)
    assert method in seen


@pytest.mark.parametrize("dtype", ["int16", "float32", "float64"])
@pytest.mark.parametrize("pattern", ["awkward", "some_missing"])
def test_every_size_of_network(isa, dtype, pattern):
    a = make((2, 150), dtype, pattern)
    for cells in range(1, 65):
        options = {"size": (1, cells), "nan_policy": "omit", "forced": "network"}
        assert taken(gpusort.percentile_filter, a, 37 * cells % 101, **options) == {"network"}


@pytest.mark.parametrize("method", ["network", "bitsets", "cursor"])
def test_every_rank(isa, dtype, method):
    a = make((12, 40), dtype, "random")
    for rank in range(15):
        assert method in taken(gpusort.rank_filter, a, rank, size=(3, 5), forced=method)


def test_both_sides_of_each_change_of_method_in_a_series(isa, dtype):
    a, width = make(1500, dtype, "some_missing"), lanes(dtype)
    for function, last, before, after in [
        (gpusort.rolling_median, 6, "network", "sorted_lanes"),
        (gpusort.rolling_median, 14 * width, "sorted_lanes", "cursor"),
        (gpusort.rolling_rank, 14 * width, "comparisons", "counting_tree"),
    ]:
        assert before in taken(function, a, last, min_periods=2)
        assert after in taken(function, a, last + 1, min_periods=2)


def test_both_sides_of_the_change_from_the_network_in_an_image(isa, dtype):
    a, last = make((20, 50), dtype, "some_missing"), 4 + 12 * int(np.log2(max(lanes(dtype), 2)))
    for cells in (last, last + 1):
        footprint = (np.arange(72) < cells).reshape(9, 8)
        methods = taken(gpusort.median_filter, a, footprint=footprint, nan_policy="omit")
        assert ("network" in methods) == (cells == last)


def test_a_ragged_footprint_goes_to_the_cursor_and_a_smooth_one_to_bitsets(dtype):
    a = make((10, 12), dtype, "random")
    assert "bitsets" in taken(gpusort.median_filter, a, footprint=disk(11))
    wedge = np.tri(121, dtype=bool)
    assert "cursor" in taken(gpusort.median_filter, a, footprint=wedge)


@pytest.mark.parametrize("pattern", ["some_missing", "sorted", "few_values"])
def test_bands(isa, dtype, pattern):
    """Sorting each of these windows would take seconds, so the cursor is the reference."""
    for shape, window in [
        ((70, 90), {"size": 75}),
        ((14, 15, 33), {"size": (15, 14, 17)}),
        ((60, 70), {"footprint": disk(81)}),
    ]:
        a, results = make(shape, dtype, pattern), {}

        def run(method, a=a, window=window, results=results):
            results[method] = gpusort.percentile_filter(
                a, 70, **window, nan_policy="omit", device="cpu"
            )

        assert "window_bands" in routes_of(run, "bitsets", forced="window_bitsets")
        assert "window_cursor" in routes_of(run, "cursor", forced="window_cursor")
        assert_identical(results["bitsets"], results["cursor"])


def test_a_line_of_many_runs_is_followed_in_pieces():
    a, comb = make(400, "float32", "random"), np.arange(60_000) % 2 == 0
    got = gpusort.median_filter(a, footprint=comb, mode="wrap", device="cpu")
    # The window holds every other element, and each of those 150 times.
    assert_identical(got, np.tile([np.sort(a[parity::2])[100] for parity in (0, 1)], 200))


def test_both_sides_of_the_change_to_bands():
    a = make((70, 70), "float32", "random")
    assert "bands" not in taken(gpusort.median_filter, a[:35, :35], size=32)
    assert "bands" in taken(gpusort.median_filter, a, size=33)


def test_tiles_whose_keys_share_prefixes_are_sorted_in_full(isa, dtype):
    rng = np.random.default_rng(0)
    close = 2**30 + rng.integers(64, size=(30, 70)) * 128
    a = np.where(rng.random(close.shape) < 0.01, 2**60, close).astype(dtype)
    assert {"bitsets", "full_sort"} <= taken(gpusort.median_filter, a, size=11)
    assert {"cursor", "full_sort"} <= taken(gpusort.rolling_median, a.ravel(), 500)
    assert {"counting_tree", "full_sort"} <= taken(gpusort.rolling_rank, a.ravel(), 500)
    assert "full_sort" not in taken(gpusort.median_filter, make((30, 70), dtype, "random"), size=11)


@pytest.mark.parametrize("window", [9_000, 40_000])
@pytest.mark.parametrize("pattern", ["random", "few_values", "zigzag"])
def test_very_long_windows(dtype, pattern, window):
    size = 100_000
    if pattern == "zigzag":
        a = (np.arange(size) * (-1) ** np.arange(size)).astype(dtype)
    else:
        a = make(size, dtype, pattern)
    options = {"min_periods": 1, "device": "cpu"}
    medians = gpusort.rolling_median(a, window, **options)
    ranks = gpusort.rolling_rank(a, window, method="min", **options)
    for i in np.random.default_rng(0).integers(size, size=40):
        own = a[max(i + 1 - window, 0) : i + 1]
        assert medians[i] == gpusort.median(own)
        assert ranks[i] == (own < a[i]).sum() + 1


@pytest.mark.parametrize(
    ("function", "shape", "options"),
    [
        (gpusort.median_filter, (301, 403), {"size": 3, "nan_policy": "omit"}),
        (gpusort.median_filter, (101, 803), {"size": (7, 11), "mode": "wrap"}),
        (gpusort.median_filter, (150, 170, 3), {"size": (9, 9, 1)}),
        (gpusort.rolling_median, (100_003,), {"window": 12, "min_periods": 9}),
        (gpusort.rolling_median, (700, 131), {"window": 9, "axis": 0, "center": True}),
        (gpusort.rolling_rank, (700, 131), {"window": 9, "axis": 0}),
    ],
)
def test_many_blocks_on_any_number_of_threads(set_threads, dtype, function, shape, options):
    a = make(shape, dtype, "some_missing")
    set_threads(1)
    verify(function, "cpu", a, **options)
    alone = function(a, **options, device="cpu")
    for count in (3, 16):
        set_threads(count)
        assert_identical(function(a, **options, device="cpu"), alone)
