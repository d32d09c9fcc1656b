"""Checks `offsets`, which cut a 1-D array into rows of any lengths."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from .._extension import core


def check_ragged(a: Any, axis: SupportsIndex | None, offsets: Any) -> None:
    """Check all that is known without reading the offsets."""
    if a.ndim != 1:
        raise ValueError(f"with offsets the array must be 1-D, not of shape {a.shape}")
    if axis is not None and operator.index(axis) not in (0, -1):
        raise ValueError(f"with offsets the axis must be 0, -1 or None, not {axis}")
    if offsets.ndim != 1:
        raise ValueError(f"offsets must be 1-D, not of shape {offsets.shape}")
    if offsets.size == 0:
        raise ValueError("offsets must start at 0, but there are none")
    if offsets.dtype.kind not in "iu":
        raise TypeError(f"offsets must be integers, not {offsets.dtype}")


def fault_in(offsets: NDArray[Any], total: int) -> ValueError | None:
    """The error that names the first bad entry, if there is one."""
    falls = offsets[1:] < offsets[:-1]
    if offsets[0] != 0:
        position, rule = 0, "start at 0"
    elif falls.any():
        position, rule = 1 + int(falls.argmax()), "never fall"
    elif offsets[-1] != total:
        position, rule = offsets.size - 1, f"end at {total}, the array's length"
    else:
        return None
    if (too_far := offsets[:position] > total).any():
        position, rule = int(too_far.argmax()), f"end at {total}, the array's length"
    return ValueError(f"offsets must {rule}, but offsets[{position}] is {offsets[position]}")


def read_offsets(
    offsets: Any, total: int, k: SupportsIndex | None
) -> tuple[NDArray[np.intp], NDArray[np.intp] | None, int]:
    """A checked copy, which no other thread can change; those of the first `k`; and their count."""
    if k is not None and operator.index(k) < 0:
        raise ValueError(f"k must not be negative, not {k}")
    offsets = np.asarray(offsets)
    own, kept, rises = core.copy_offsets(
        offsets, -1 if k is None else min(operator.index(k), total)
    )
    if not (rises and own[0] == 0 and own[-1] == total):
        # In their own dtype, the entries are named as they were given.
        fault = fault_in(own.astype(offsets.dtype), total)
        assert fault is not None
        raise fault
    return own, kept, total if kept is None else int(kept[-1])
