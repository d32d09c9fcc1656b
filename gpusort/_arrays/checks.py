"""Checks that NumPy arrays and DeviceArrays share. They raise what NumPy would."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from .request import INDICES, Request

INTP = np.dtype(np.intp)
INT32 = np.dtype(np.int32)
NAN_POLICIES = ("propagate", "omit", "raise")


def check_choice(parameter: str, given: object, choices: Sequence[str]) -> None:
    """Check that the argument for a parameter is one of its words."""
    if not isinstance(given, str) or given not in choices:
        raise ValueError(f"{parameter} must be one of {', '.join(choices)}, not {given!r}")


def along_axis(a: Any, axis: SupportsIndex | None) -> tuple[Any, int]:
    """The array, flattened if `axis` is None, and the axis counted from the front."""
    if axis is None:
        a, axis = a.reshape(-1), -1  # A flattened matrix still has two axes.
    return a, normalize_axis_index(axis, len(a.shape))  # type: ignore[arg-type]


def rows_of(request: Request) -> tuple[Any, int, Sequence[Any]]:
    """The input and the axis as from `along_axis`, and the carried arrays in that input's shape."""
    a, carried = request.a, request.carried or ()
    for other in carried:
        if other.shape != a.shape:
            raise ValueError(f"values have shape {other.shape}, but the keys have {a.shape}")
    if request.writes == INDICES:  # NumPy's argsort takes 0-d arrays, and refuses a bool.
        if isinstance(request.axis, bool):
            raise TypeError("an integer is required for the axis")
        a = a if a.shape else a.reshape(1)
    a, axis = along_axis(a, request.axis)
    return a, axis, carried and [other.reshape(a.shape) for other in carried]


def kind_is_stable(kind: Any, stable: bool | None, descending: bool | None) -> bool:
    """Whether a `kind` that is not None asks for a stable sort."""
    np.empty(0).sort(kind=kind, stable=stable)  # Raises for an unknown kind, or for both.
    if descending is not None:
        raise ValueError("`kind` and `descending` can't be provided at the same time")
    return kind[:1].lower() in {"s", "m", b"s", b"m"}  # NumPy reads only the first letter.


def index_dtype(dtype: DTypeLike | None, length: int) -> np.dtype[Any]:
    """The dtype of the indices into a row of `length` elements."""
    if dtype is None:
        return INTP
    dtype = np.dtype(dtype)
    if dtype not in (INTP, INT32):
        raise ValueError(f"indices must have dtype intp or int32, not {dtype}")
    if dtype == INT32 and length > 2**31:
        raise ValueError(f"indices into a row of {length} elements do not fit int32")
    return dtype


def shortened(shape: tuple[int, ...], axis: int, k: SupportsIndex | None) -> tuple[int, ...]:
    """The shape that holds the first `k` elements of each row, or with None all of them."""
    if k is None:
        return shape
    if not 0 <= operator.index(k) <= shape[axis]:
        raise ValueError(f"k must be from 0 to the row's length, {shape[axis]}, not {k}")
    return (*shape[:axis], operator.index(k), *shape[axis + 1 :])


def check_out(out: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    """Check that `out` has the result's shape and dtype."""
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
    if out.dtype != dtype:
        raise ValueError(f"out has dtype {out.dtype}, but the result has dtype {dtype}")


def check_host_out(out: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    """Check that `out` is a NumPy array that can take the result."""
    if not isinstance(out, np.ndarray):
        # An array that lives elsewhere is the wrong value; anything else is the wrong type.
        error = ValueError if hasattr(out, "device") else TypeError
        raise error(f"out must be a NumPy array, not {type(out).__name__}")
    check_out(out, shape, dtype)
    if not out.flags.writeable:
        raise ValueError("out is read-only")


def cast_into(out: Any, result: Any) -> Any:
    """Copy a statistic to a host `out` of its shape. As in NumPy, one number fills any shape."""
    result = np.asanyarray(result)
    shape = result.shape or getattr(out, "shape", ())
    check_host_out(out, shape, getattr(out, "dtype", result.dtype))
    if not np.can_cast(result.dtype, out.dtype, "same_kind"):
        raise TypeError(f"out has dtype {out.dtype}, which cannot take a result of {result.dtype}")
    out[...] = result
    return out
