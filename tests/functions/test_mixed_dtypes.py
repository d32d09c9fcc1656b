"""Searches across two dtypes, against Python's exact comparisons."""

import math
from bisect import bisect_left, bisect_right
from itertools import product

import numpy as np
import pytest

import gpusort
from gpusort._testing.inputs import FLOATS, INTEGERS
from gpusort._testing.oracle import call

NUMBERS = ["bool", *INTEGERS, *FLOATS, ">f8", "bfloat16"]
UNITS = ["Y", "M", "5M", "W", "D", "3h", "2h", "s", "ns", "as"]
ATTOSECONDS = {"W": 604_800 * 10**18, "D": 86_400 * 10**18, "h": 3600 * 10**18}
ATTOSECONDS |= {"s": 10**18, "ns": 10**9, "as": 1}
POWERS = [0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64]
NEAR_POWERS = sorted({s * 2**p + d for s in (-1, 1) for p in POWERS for d in (-2, -1, 0, 1)})
NAN = (1, 0)  # As a sort key, after every (0, value).


def awkward_numbers(name):
    dtype = np.dtype(pytest.importorskip("ml_dtypes").bfloat16 if name == "bfloat16" else name)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return np.array([it for it in NEAR_POWERS if limits.min <= it <= limits.max], dtype)
    with np.errstate(all="ignore"):
        some = [*NEAR_POWERS, 0.1, -0.5, 127.5, 1e-320, 1e300, -1e300, np.inf, -np.inf, np.nan]
        some = np.array(some, float).astype(dtype)
        ends = np.array([[-np.inf], [np.inf]]).astype(dtype)
        return np.concatenate([some, *np.nextafter(some, ends)]).astype(dtype)


def awkward_times(dtype):
    small = [0, 1, 2, 3, 7, 12, 24, 30, 31, 59, 365, 366, 86_400, 10**9, 31 * 86_400 * 10**9]
    ticks = {s * it + d for s in (-1, 1) for it in [*small, 2**63 - 2] for d in (-1, 0, 1)}
    return np.array([*ticks, -(2**63)]).view(dtype)


def days_before(months):
    cycles, month = divmod(months, 4800)
    return cycles * 146_097 + int(np.datetime64(month, "M").astype("M8[D]").astype(int))


def exact(a):
    """Sort keys that Python compares exactly."""
    if a.dtype.kind in "biu":
        return [(0, it) for it in a.tolist()]
    if a.dtype.kind not in "mM":
        return [NAN if math.isnan(it) else (0, it) for it in a.astype(float).tolist()]
    unit, count = np.datetime_data(a.dtype)
    ticks = [it * count for it in a.astype(np.int64).tolist()]
    if unit in "YM":
        ticks, unit = [days_before(it * (12 if unit == "Y" else 1)) for it in ticks], "D"
    times = zip(ticks, np.isnat(a), strict=True)
    return [NAN if is_nat else (0, it * ATTOSECONDS[unit]) for it, is_nat in times]


def check(a, v, where="cpu"):
    a = gpusort.sort(a, device="cpu")
    keys, queries = exact(a), exact(v)
    for side, bisect in (("left", bisect_left), ("right", bisect_right)):
        expected = np.array([bisect(keys, it) for it in queries])
        # The smaller array is the one that is converted, so each is made the larger in turn.
        found = call(gpusort.searchsorted, where, a, np.tile(v, a.size + 1), side)
        assert found[: v.size].tolist() == expected.tolist(), (a.dtype, v.dtype, side)
        found = call(gpusort.searchsorted, where, np.repeat(a, v.size), v, side)
        assert found.tolist() == (expected * v.size).tolist(), (a.dtype, v.dtype, side)
    members = set(keys) - {NAN}
    assert gpusort.isin(v, a).tolist() == [it in members for it in queries], (a.dtype, v.dtype)


@pytest.mark.parametrize(("first", "second"), list(product(NUMBERS, repeat=2)))
def test_every_pair_of_numbers(first, second):
    check(awkward_numbers(first), awkward_numbers(second))


@pytest.mark.parametrize("first", UNITS)
def test_every_pair_of_units(first):
    for second in UNITS:
        check(awkward_times(f"M8[{first}]"), awkward_times(f"M8[{second}]"))


def test_durations_in_two_units_or_beside_integers():
    check(awkward_times("m8[D]"), awkward_times(">m8[ns]"))
    for integers in map(awkward_numbers, ("int8", "int64", "uint64")):
        check(awkward_times("m8[as]"), integers)
        check(integers, awkward_times("m8[as]"))


@pytest.mark.parametrize(
    ("first", "second"), [("float64", "int32"), ("int64", "uint64"), ("float32", "float64")]
)
def test_on_every_device(where, first, second):
    check(awkward_numbers(first), awkward_numbers(second), where)


@pytest.mark.parametrize("right", [False, True])
def test_each_row_has_its_own_keys_beyond_the_queries_dtype(where, right):
    a = np.array([[-300, -200, 5, 900], [-1, 0, 255, 255], [256, 300, 400, 500]]).T
    v = np.array([[0], [5], [6], [254], [255]] * 3, np.uint8)
    below = a[:, None] <= v if right else a[:, None] < v
    found = call(gpusort.searchsorted, where, a, v, "right" if right else "left", axis=0)
    assert found.tolist() == below.sum(0).tolist()
    falling = call(gpusort.digitize, where, v, a[::-1, 0], not right)
    assert falling[:, 0].tolist() == (4 - below.sum(0))[:, 0].tolist()
