"""Which route an operation takes, and that each route and each fallback gives the right result."""

import numpy as np
import pytest
from checks import check_ranks, check_statistics, check_unique
from routes import ROUTES, routes_of

import gpusort
from gpusort._catalog import verify
from gpusort._testing.inputs import make

OWN_ROUTES = set(ROUTES[ROUTES.index("sorted_blocks") : ROUTES.index("dictionary_full") + 1])
# Two tests build their inputs against the hashes, and fail if a new hash makes them miss their aim.
GOLDEN_RATIO = 0x9E3779B97F4A7C15
DTYPES = ["uint8", "float16", ">i4", "float32", "float64", "M8[s]"]


def own_routes(check, *args, **options):
    return routes_of(check, *args, **options) & OWN_ROUTES


@pytest.fixture(autouse=True)
def _one_thread(set_threads):
    set_threads(1)


@pytest.mark.parametrize(
    ("length", "quantiles", "route"),
    [
        (799, 1, "sorted_blocks"),
        (800, 1, "cached_select"),
        (1599, 2, "sorted_blocks"),
        (32_768, 2, "cached_select"),
        (32_769, 2, "streamed_select"),
        (200_000, 9, "sorted_blocks"),
    ],
)
def test_the_length_and_the_number_of_quantiles_choose(length, quantiles, route):
    a, q = make(length, "float32", "random"), np.linspace(0.3, 0.7, quantiles)
    taken = own_routes(verify, gpusort.quantile, "cpu", a, q)
    assert taken - {"cached_miss"} == {route}  # A miss in the cache is cheap, and not rare.


@pytest.mark.parametrize(
    ("forced", "expected"),
    [
        ("sorted_blocks", {"sorted_blocks"}),
        ("cached_select", {"cached_select"}),
        ("cached_miss", {"cached_select", "cached_miss"}),
        ("streamed_select", {"streamed_select"}),
        ("streamed_miss", {"streamed_select", "streamed_miss", "sorted_blocks"}),
    ],
)
@pytest.mark.parametrize("dtype", DTYPES)
def test_any_route_gives_the_quantiles(dtype, forced, expected):
    for shape, axis, pattern in [((3, 2000), 1, "some_missing"), ((300, 21), 0, "random")]:
        taken = own_routes(
            check_statistics, make(shape, dtype, pattern), "cpu", axis, forced=forced
        )
        assert expected <= taken <= expected | {"cached_miss"}


@pytest.mark.parametrize("forced", sorted(OWN_ROUTES - {"dictionary", "dictionary_full"}))
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "uint64"])
def test_any_route_gives_the_mad(dtype, forced):
    mad = gpusort.median_abs_deviation
    for pattern in "awkward", "some_missing", "few_values":
        a = make((3, 2400), dtype, pattern)
        for rows in a, a[:, ::-2]:
            taken = own_routes(verify, mad, "cpu", rows, 1, nan_policy="omit", forced=forced)
            assert forced in taken or pattern == "few_values"  # Its least key may be the median.

    def check_masked():
        want = [mad(row.compressed().astype(a.dtype.newbyteorder())) for row in masked]
        np.testing.assert_array_equal(mad(masked, 1), want)

    a = make((3, 700), dtype, "random")
    masked = np.ma.array(a, mask=np.random.default_rng(0).random(a.shape) < 0.4)
    assert forced in own_routes(check_masked, forced=forced)


@pytest.mark.parametrize(("length", "route"), [(1599, "sorted_blocks"), (1600, "cached_select")])
def test_a_ragged_row_takes_the_route_of_an_equal_one(length, route):
    a, offsets = make(2 * length, "float32", "random"), np.array([0, length, 2 * length])
    for function, args in (gpusort.quantile, [(0.3, 0.6)]), (gpusort.median_abs_deviation, []):
        taken = own_routes(verify, function, "cpu", a, *args, offsets=offsets)
        assert taken - {"cached_miss"} == {route}


@pytest.mark.parametrize("forced", ["cached_miss", "streamed_select", "streamed_miss"])
def test_a_fallback_keeps_the_mask(forced):
    a = make((500, 3), "int32", "random")
    masked = np.ma.array(a, mask=np.random.default_rng(0).random(a.shape) < 0.4)

    def check():
        want = [np.median(column.compressed()) for column in masked.T]
        np.testing.assert_array_equal(gpusort.median(masked, 0, device="cpu"), want)

    assert forced in own_routes(check, forced=forced)


@pytest.mark.parametrize(("length", "miss"), [(2000, "cached_miss"), (40_000, "streamed_miss")])
@pytest.mark.parametrize("others", [0, 1])
def test_a_sample_that_misleads(length, miss, others):
    """Whatever is sampled is least, or else too many keys lie between the sampled ones."""
    a = np.random.default_rng(0).random(length) + others
    samples, golden = np.uint64(2 ** (2 * length.bit_length() // 3 - 1)), np.uint64(GOLDEN_RATIO)
    number, spacing = np.arange(samples, dtype=np.uint64), length // samples
    mixed = (number + 1) * golden
    places = number * spacing + ((((mixed ^ mixed >> 29) * golden >> 32) * spacing) >> 32)
    a[places] = np.where(number % 2, -1.0, 1.0 if others else -2.0) * (9 + number)
    assert miss in own_routes(verify, gpusort.median, "cpu", a)


@pytest.mark.parametrize(("distinct", "route"), [(500, "dictionary"), (10**9, "sorted_blocks")])
def test_repeats_choose_the_dictionary(distinct, route):
    a = np.random.default_rng(0).integers(distinct, size=70_000)
    assert own_routes(check_ranks, a, "cpu") == {route}
    assert own_routes(verify, gpusort.unique, "cpu", a, True, True) == {route}
    assert own_routes(check_ranks, a, "cpu", "ordinal") == {"sorted_blocks"}


@pytest.mark.parametrize(
    ("forced", "expected"),
    [
        ("sorted_blocks", {"sorted_blocks"}),
        ("dictionary", {"dictionary"}),
        ("dictionary_full", {"dictionary", "dictionary_full", "sorted_blocks"}),
    ],
)
@pytest.mark.parametrize("dtype", DTYPES)
def test_any_route_gives_the_ranks_and_distinct_values(dtype, forced, expected):
    for length in 1, 700:
        a = make(length, dtype)
        assert (
            own_routes(verify, gpusort.unique, "cpu", a, True, True, True, forced=forced)
            == expected
        )
        for method, omits in ("average", True), ("dense", True), ("max", False):
            assert own_routes(check_ranks, a, "cpu", method, omits=omits, forced=forced) == expected


@pytest.mark.parametrize(("others", "forced"), [("distinct", "any"), ("colliding", "dictionary")])
def test_a_dictionary_that_overflows_gives_way_to_a_sort(others, forced):
    """Half of the elements repeat, but the others fill the hash table or share its slots."""
    rest = np.arange(35_000, dtype=np.uint64)
    if others == "colliding":
        rest = np.resize(rest[:3000], rest.size) * pow(GOLDEN_RATIO, -1, 2**64)
        rest ^= rest >> 32
    a = np.r_[np.zeros(35_000, np.uint64), rest]
    assert "dictionary_full" in own_routes(check_unique, a, "cpu", forced=forced)
