"""The routes of the CPU's search, on each instruction set, at their real sizes."""

import numpy as np
import pytest
from routes import routes_of

import gpusort
from gpusort._catalog import verify
from gpusort._testing.inputs import lengths_around, make

ROUTES = {"bisection", "tree", "merge_path", "bitmap"}


def search(a, v, **options):
    for side in ("left", "right"):
        verify(gpusort.searchsorted, "cpu", a, v, side, **options)


def isin(elements, members):
    verify(gpusort.isin, "cpu", elements, members)


def keys_and_queries(length, count, dtype, pattern="awkward"):
    a = make(length, dtype, pattern)
    v = np.r_[np.random.default_rng(0).choice(a, count // 2), make(-(-count // 2), dtype, seed=1)]
    return np.sort(a), np.random.default_rng(0).permutation(v)


@pytest.mark.parametrize("route", ["bisection", "tree", "merge_path"])
@pytest.mark.parametrize("pattern", ["awkward", "few_values"])
def test_each_route_at_every_height_of_tree(isa, dtype, route, pattern):
    for length in [*range(1, 20), *lengths_around(24, 48, 96, 200, 784, 1552, 4096), 70_000]:
        a, v = keys_and_queries(length, 300, dtype, pattern)
        search_routes = routes_of(search, a, v, forced=route)
        assert search_routes == {route} or (route == "bisection" and length <= v.size / 2)
        assert "bitmap" not in routes_of(isin, v, a, forced=route)


@pytest.mark.parametrize(
    ("length", "count", "order", "route"),
    [
        (20, 1, None, "tree"),
        (100_000, 10, None, "bisection"),
        (100_000, 5000, None, "bisection"),
        (30_000, 10_000, None, "tree"),
        (300, 10_000, 1, "merge_path"),
        (10_000, 10_000, -1, "merge_path"),
        (300_000, 10_000, 1, "merge_path"),
    ],
)
def test_the_queries_choose_the_route(isa, dtype, length, count, order, route):
    a, v = keys_and_queries(length, count, dtype)
    v = np.sort(v)[::order] if order else v
    assert routes_of(search, a, v) & ROUTES == {route}
    shuffle = np.random.default_rng(0).permutation(length)
    assert routes_of(search, a[shuffle], v, sorter=np.argsort(shuffle)) & ROUTES == {route}
    assert routes_of(isin, v, a) & ROUTES == {route}


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int32", ">i8", "uint64", "M8[s]"])
def test_a_narrow_set_is_a_bitmap(threads, dtype):
    elements = make(3000, dtype)
    present = elements[elements == elements]
    for member in (
        present.min(),
        present.max(),
    ):  # The range's ends, where arithmetic wraps around.
        assert routes_of(isin, elements, np.repeat(member, 3)) & ROUTES == {"bitmap"}
    ids = np.random.default_rng(0).integers(1000, size=300_000).astype(dtype)
    assert routes_of(isin, ids, ids[ids.astype(int) % 3 == 0][:99]) & ROUTES == {"bitmap"}


@pytest.mark.parametrize(
    ("keys", "queries", "axis"),
    [
        ((1, 200_000), (1, 150_000), 1),
        ((3000, 200), (3000, 3), 1),
        ((100, 5), (40_000, 5), 0),
        ((2000, 50), (2000, 70), 1),
    ],
)
def test_threads(threads, dtype, keys, queries, axis):
    search(np.sort(make(keys, dtype), axis), make(queries, dtype), axis=axis)
