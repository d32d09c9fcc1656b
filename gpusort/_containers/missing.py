"""Folds a mask into the keys, so that kernels which know no masks treat what is missing rightly."""

from datetime import datetime
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._extension import core
from .tuples import as_tuples, sort_tuples

_NAT = -(2**63)  # As an integer.
_MAY_BE_NAN = (float, np.floating, Decimal, np.datetime64, np.timedelta64, datetime)


def nan_of(dtype: np.dtype[Any]) -> Any:
    """The NaN or the NaT of a dtype, or None if it has neither."""
    if dtype.kind in "mM":
        return np.array("NaT", dtype)
    return np.array(np.nan, dtype) if dtype.kind in "fc" or dtype.name == "bfloat16" else None


def replace_missing(keys: NDArray[Any], mask: NDArray[np.bool_], key: Any) -> NDArray[Any]:
    """A copy of the keys with `key` in each masked place."""
    key = np.asarray(key, keys.dtype)
    if not core.has_kernel(keys.dtype):
        return np.where(mask, key, keys)
    # np.where branches on each element, and takes several times as long as the core.
    result, bits = np.empty_like(keys, subok=False), f"u{keys.itemsize}"
    axes = sorted(range(keys.ndim), key=result.strides.__getitem__, reverse=True)
    source, flags, target = (it.transpose(axes).reshape(-1) for it in (keys, mask, result))
    inputs, outputs = (source.view(bits), flags), (target.view(bits),)
    core.operate(None, "replace_masked", inputs, outputs, 0, None, (key.view(bits),))
    return result


def last_key(keys: NDArray[Any], descending: bool) -> Any:
    """A key of the same dtype for what is missing to sort as, if `ties_with` finds no obstacle.

    An integer or a time stays next to the others, as keys of a narrow range sort faster.
    """
    if keys.dtype.kind == "b":
        return not descending
    if keys.dtype.kind in "mM":
        ticks = _ticks(keys)
        # NaT is the least integer. One less wraps round, and so does not count as the minimum.
        last = (ticks - 1).min(keepdims=True) if descending else ticks.max(keepdims=True) + 1
        return last.reshape(()).astype(keys.dtype)
    if keys.dtype.kind not in "iu":
        return nan_of(keys.dtype)
    limits = np.iinfo(keys.dtype)
    if descending:
        return max(int(keys.min()) - 1, limits.min)
    return min(int(keys.max()) + 1, limits.max)


def ties_with(keys: NDArray[Any], mask: NDArray[np.bool_], last: Any) -> bool:
    """Whether any key that is present ties with the `last_key`, or as a NaT follows it."""
    if keys.dtype.kind in "iu" and np.iinfo(keys.dtype).min < last < np.iinfo(keys.dtype).max:
        return False  # It lies beyond them all.
    if keys.dtype.kind in "biumM":
        ties = keys == last if keys.dtype.kind in "biu" else _ticks(keys) == _NAT
    else:
        ties = nan_class(keys)
    return bool(np.greater(ties, mask).any())


def _ticks(times: NDArray[Any]) -> NDArray[np.int64]:
    return np.atleast_1d(times).view(np.dtype(np.int64).newbyteorder(times.dtype.byteorder))


def with_spare_key(keys: NDArray[Any], mask: NDArray[np.bool_], descending: bool) -> Any:
    """A copy with a later key than any present in the masked places, if the dtype has one left."""
    if not core.has_kernel(keys.dtype):
        return None
    last = last_key(keys, descending)
    return None if ties_with(keys, mask, last) else replace_missing(keys, mask, last)


def missing_last(keys: NDArray[Any], mask: NDArray[np.bool_], descending: bool) -> NDArray[Any]:
    """Keys with a kernel, whose sort in this direction ends with NaN and then what is masked."""
    if (filled := with_spare_key(keys, mask, descending)) is not None:
        return np.asarray(filled)
    integers = _as_integers(keys, mask)
    step = -1 if descending else 1
    end = int(integers.min() if descending else integers.max())
    lateness = np.where(mask, np.int8(4), nan_class(keys))
    if keys.dtype.kind == "c":  # Those with a NaN still have an order among themselves.
        integers += lateness * np.int64(step * keys.size)
        return replace_missing(integers, mask, step * 5 * keys.size)
    if keys.dtype.kind not in "biu":
        integers = replace_missing(integers, lateness == 1, end + step)
    return replace_missing(integers, mask, end + 2 * step)


def missing_as_nan(keys: NDArray[Any], mask: NDArray[np.bool_]) -> NDArray[Any]:
    """Keys with a kernel and in the same order, with NaN or NaT in the masked places."""
    if not core.has_kernel(keys.dtype):
        mask = mask | (nan_class(keys) != 0)
        keys = _ranks(keys, mask)
    if keys.dtype.kind in "biu":
        keys = _with_room_for_nan(keys, mask)
    return replace_missing(keys, mask, nan_of(keys.dtype))


def nan_class(a: NDArray[Any]) -> Any:
    """0 for a number and 1 for a NaN. As in NumPy, one in a complex real part counts for more."""
    if a.dtype.kind == "c":
        return np.int8(2) * np.isnan(a.real) + np.isnan(a.imag)
    if a.dtype.kind in "SU" or a.dtype.names:
        return False
    if a.dtype == object:  # Comparing some objects, such as arrays, gives no single answer.
        is_nan = (isinstance(it, _MAY_BE_NAN) and it != it for it in a.flat)
        return np.fromiter(is_nan, bool, a.size).reshape(a.shape)
    with np.errstate(invalid="ignore"):
        return np.isnan(a) if a.dtype.kind == "T" else a != a


def _with_room_for_nan(integers: NDArray[Any], mask: NDArray[np.bool_]) -> NDArray[Any]:
    if integers.itemsize < 8:
        return integers.astype(np.promote_types(integers.dtype, np.float32))
    # No float holds all 64-bit integers, but a timedelta holds all except the least.
    signed = integers.astype(np.int64, copy=False)
    if signed.min() < (0 if integers.dtype.kind == "u" else _NAT + 1):
        signed = _ranks(integers, mask)
    return signed.view("m8[s]")


def _as_integers(keys: NDArray[Any], mask: NDArray[np.bool_]) -> NDArray[Any]:
    """Signed integers in the order of the keys that are numbers, with room for two at each end."""
    kind = keys.dtype.kind
    if kind in "biu" and keys.itemsize < 8:
        return keys.astype(f"i{2 * keys.itemsize}")
    if kind in "iu" or not core.has_kernel(keys.dtype):
        return _ranks(keys, mask | nan_class(keys) if kind == "O" else mask)
    bits = keys.astype(keys.dtype.newbyteorder("="), copy=False).view(f"i{keys.itemsize}")
    late = mask | nan_class(keys)
    if kind in "mM":
        bits = replace_missing(bits, late, 0)
        return bits if np.abs(bits).max() < 2**63 - 2 else _ranks(keys, mask)
    # A float is a sign and a magnitude, and the magnitudes of NaNs lie beyond those of numbers.
    magnitudes = replace_missing(bits & np.iinfo(bits.dtype).max, late, 0)
    return np.asarray(magnitudes * np.sign(bits))


def _ranks(keys: NDArray[Any], mask: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Integers from 0 in the order of the keys. Masked keys are never compared, and get 0."""
    present, ranks = keys[~mask], np.zeros(keys.shape, np.int64)
    if core.has_kernel(keys.dtype) or keys.dtype.kind in "SU":
        ranks[~mask] = sort_tuples(as_tuples(present.reshape(-1, 1))).ranks()
        return ranks
    order = np.argsort(present, kind="stable")
    in_order = present[order]
    found = np.empty(present.size, np.int64)
    found[order] = np.searchsorted(in_order, in_order)  # It ties exactly what NumPy's sort does.
    ranks[~mask] = found
    return ranks
