"""Conversions between dtypes that round in a chosen direction, so that comparisons stay exact.

NumPy compares two dtypes in a common one, which rounds 64-bit integers to float64 and lets times
overflow. But ``key < x`` holds exactly when ``key < round_up(x)`` does, and ``key <= x`` when
``key <= round_down(x)``, where both round to the dtype of `key`. So one kernel serves every pair.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

_INT64 = np.iinfo(np.int64)
_SECOND = 10**18  # Units of fixed length are measured in attoseconds, NumPy's shortest.
_DAY = 86_400 * _SECOND
_ATTOSECONDS = {"W": 7 * _DAY, "D": _DAY, "h": 3600 * _SECOND, "m": 60 * _SECOND} | {
    unit: _SECOND // 1000**i for i, unit in enumerate(["s", "ms", "us", "ns", "ps", "fs", "as"])
}
_MONTHS = {"Y": 12, "M": 1}
_MONTHS_IN_CYCLE = 4800  # The calendar repeats after 400 years.
_DAYS_IN_CYCLE = 146_097


class Rounded(NamedTuple):
    """Elements in another dtype. Those that are `beyond` it have nothing to be rounded to.

    They lie above the dtype's greatest value if rounded up, or else below its least, and `values`
    holds that extreme for them. As in a sort, NaN and NaT are greater than all else.
    """

    values: Array
    beyond: NDArray[np.bool_] | None = None  # None if no element is.


def is_float(dtype: np.dtype[Any]) -> bool:
    """Whether it is one of NumPy's real floats, or bfloat16."""
    return dtype.kind == "f" or dtype.name == "bfloat16"


def is_same_type(a: np.dtype[Any], b: np.dtype[Any]) -> bool:
    """Whether the dtypes differ in no more than their byte order."""
    return a == b or a.newbyteorder() == b


def holds_all_of(dtype: np.dtype[Any], other: np.dtype[Any]) -> bool:
    """Whether `dtype` is known to hold every value of `other` exactly."""
    if dtype.kind in "mM" or other.kind in "mM":
        return is_same_type(dtype, other)
    if is_float(dtype) and not is_float(other):
        return dtype.itemsize > other.itemsize
    return np.can_cast(other, dtype)


def round_to(x: Array, dtype: np.dtype[Any], up: bool) -> Rounded:
    """Each element's nearest value of `dtype` that is not below it, or unless `up`, not above it.

    Both dtypes have kernels. They are numbers, or times of one kind, or integers and
    durations. An `x` that needs no conversion is returned itself, in its own byte order.
    """
    if is_same_type(x.dtype, dtype):
        return Rounded(x)
    dtype = dtype.newbyteorder("=") if not dtype.isnative else dtype
    with np.errstate(all="ignore"):
        if holds_all_of(dtype, x.dtype):
            return Rounded(x.astype(dtype))
        if is_float(dtype):
            return Rounded(_to_float(x, dtype, up))
        values, beyond = (_to_time if dtype.kind in "mM" else _to_integer)(x, dtype, up)
    return Rounded(values, beyond if beyond.any() else None)


def exactly_in(x: Array, dtype: np.dtype[Any]) -> Array:
    """The elements of a 1-D array that `dtype` can hold, converted. NaN and NaT may be left out."""
    down, below = round_to(x, dtype, up=False)
    if holds_all_of(dtype, x.dtype):
        return down
    up, above = round_to(x, dtype, up=True)
    with np.errstate(invalid="ignore"):
        is_exact = down == up
    for beyond in (below, above):
        if beyond is not None:
            is_exact &= ~beyond
    return down[is_exact]


def _to_float(x: Array, dtype: np.dtype[Any], up: bool) -> Array:
    wide = x.astype(np.float64, copy=False)
    nearest = wide.astype(dtype)
    back = nearest.astype(np.float64, copy=False)
    is_wrong = back < wide if up else back > wide
    if x.dtype.kind in "iu" and x.itemsize == 8:
        # float64 may have hidden the difference, so where it shows none, integers decide.
        whole, too_great = _to_integer(back, x.dtype, up=True)
        is_wrong |= (back == wide) & ((whole < x) & ~too_great if up else (whole > x) | too_great)
    limit = np.array(np.inf if up else -np.inf, dtype)
    return np.nextafter(nearest, limit, out=nearest, where=is_wrong)


def _to_integer(x: Array, dtype: np.dtype[Any], up: bool) -> tuple[Array, Array]:
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    if is_float(x.dtype):
        x = (np.ceil if up else np.floor)(x, dtype=np.float64)
        # One more than `high` is a power of two, which unlike `high` is exact as a float.
        above = ~(x < float(high + 1))
    elif x.dtype.kind == "m":
        x, is_nat = x.astype(np.int64), np.isnat(x)
        above = (x > high) | is_nat
    else:
        above = x > high
    below = x < low
    values = np.where(above | below, 0, x).astype(dtype)
    values[below], values[above] = low, high
    return values, above if up else below & ~above


def _to_time(x: Array, dtype: np.dtype[Any], up: bool) -> tuple[Array, Array]:
    is_time = x.dtype.kind in "mM"
    is_nat = np.isnat(x) if is_time else np.zeros(x.shape, bool)
    if is_time:
        ticks = _in_unit(np.where(is_nat, 0, x.astype(np.int64)), x.dtype, dtype, up)
    else:
        ticks = x.astype(np.uint8) if x.dtype.kind == "b" else x
    below, above = ticks <= _INT64.min, ticks > _INT64.max
    values = np.where(above | below, 0, ticks).astype(np.int64)
    values[below], values[above] = _INT64.min + 1, _INT64.max
    # The least integer is NaT, which follows the latest time. So rounding up always succeeds.
    values[is_nat | (above & up)] = _INT64.min
    return values.view(dtype), below & (not up)


def _in_unit(ticks: Array, source: np.dtype[Any], target: np.dtype[Any], up: bool) -> Array:
    (unit, count), (new_unit, new_count) = np.datetime_data(source), np.datetime_data(target)
    if "generic" in (unit, new_unit):
        return ticks
    lengths = _ATTOSECONDS | _MONTHS
    old, new = count * lengths[unit], new_count * lengths[new_unit]
    if (unit in _MONTHS) == (new_unit in _MONTHS):
        return _scaled(ticks, old, new, up)
    if source.kind == "m":
        raise TypeError(f"{source} and {target} cannot be compared, as months differ in length")
    first_days = np.arange(_MONTHS_IN_CYCLE).astype("M8[M]").astype("M8[D]").astype(np.int64)
    if unit in _MONTHS:
        months = _scaled(ticks, old, 1, up)
        within = first_days[(months % _MONTHS_IN_CYCLE).astype(np.intp)]
        days = _scaled(months // _MONTHS_IN_CYCLE, _DAYS_IN_CYCLE, 1, up) + within
        return _scaled(days, _DAY, new, up)
    days = _scaled(ticks, old, _DAY, up)
    day = (days % _DAYS_IN_CYCLE).astype(np.int64)
    within = first_days.searchsorted(day) if up else first_days.searchsorted(day, "right") - 1
    return _scaled(days // _DAYS_IN_CYCLE * _MONTHS_IN_CYCLE + within, 1, new, up)


def _scaled(ticks: Array, factor: int, divisor: int, up: bool) -> Array:
    """``ticks * factor / divisor``, rounded. It uses Python's integers if int64 might overflow."""
    common = math.gcd(factor, divisor)
    factor, divisor = factor // common, divisor // common
    largest = max(int(ticks.max(initial=1)), -int(ticks.min(initial=0)))
    if (factor > 1 and largest * factor > _INT64.max // 2) or divisor > _INT64.max:
        ticks = ticks.astype(object)
    scaled: NDArray[Any] = -(-ticks * factor // divisor) if up else ticks * factor // divisor
    return scaled
