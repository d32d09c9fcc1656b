"""Makes one axis of the several that a statistic reduces, whose elements may come in any order."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

from numpy.typing import NDArray

Arrays: TypeAlias = Sequence[NDArray[Any]]

_MOST_COPIED = 1 << 19  # Elements at a time, unless one row has more.


def in_rows(
    arrays: Arrays, axes: Sequence[int], result: NDArray[Any]
) -> Iterator[tuple[Arrays, NDArray[Any]]]:
    """Pieces of the arrays, with `axes` as one last axis, and each piece's part of `result`.

    `result` has one axis of its own, then those that are left. Views are used where they can be.
    """
    first = arrays[0]
    order = [axis for axis in range(first.ndim) if axis not in axes]
    order += sorted(axes, key=lambda axis: -abs(first.strides[axis]))
    return _pieces([it.transpose(order) for it in arrays], result)


def _pieces(arrays: Arrays, result: NDArray[Any]) -> Iterator[tuple[Arrays, NDArray[Any]]]:
    kept = result.shape[1:]
    is_small = arrays[0].size <= _MOST_COPIED or result.size == len(result)
    if is_small or all(_merges(it, len(kept)) for it in arrays):
        yield [it.reshape(*kept, -1) for it in arrays], result
        return
    axis = next(axis for axis, length in enumerate(kept) if length > 1)
    for half in slice(kept[axis] // 2), slice(kept[axis] // 2, None):
        index = (slice(None),) * axis + (half,)
        yield from _pieces([it[index] for it in arrays], result[:, *index])


def _merges(a: NDArray[Any], first: int) -> bool:
    steps = [it for it in zip(a.shape[first:], a.strides[first:], strict=True) if it[0] > 1]
    return all(outer == length * inner for (_, outer), (length, inner) in pairwise(steps))
