"""Keys of several words: fixed-width strings, and the rows that ``unique(axis=)`` compares."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._extension import core


class SortedTuples(NamedTuple):
    """The stable ascending order of some tuples, and their runs."""

    order: NDArray[np.intp]
    starts: NDArray[np.bool_]  # Whether each tuple in that order differs from the one before it.

    def ranks(self) -> NDArray[np.intp]:
        """For each tuple in its own place, the number of distinct tuples that are smaller."""
        ranks, in_order = np.empty_like(self.order), np.cumsum(self.starts, dtype=np.intp)
        in_order -= 1
        ranks[self.order] = in_order
        return ranks


def sort_tuples(matrix: NDArray[Any]) -> SortedTuples:
    """Sort the rows of a matrix whose dtype has a kernel. NaNs are equal here, and come last."""
    count, width = matrix.shape
    if not count or not width:
        return SortedTuples(np.arange(count), np.arange(count) == 0)
    if not matrix.dtype.isnative or matrix.strides[1] != matrix.itemsize:
        matrix = np.ascontiguousarray(matrix, matrix.dtype.newbyteorder("="))
    result = SortedTuples(np.empty(count, np.intp), np.empty(count, bool))
    core.operate(None, "sort_tuples", (matrix,), tuple(result), 0, None, ())
    return result


def as_tuples(matrix: NDArray[Any]) -> NDArray[Any]:
    """A matrix of strings as one of their code points. Any other is left as it is."""
    dtype = matrix.dtype
    if dtype.kind not in "SU":
        return matrix
    word = np.dtype("u4" if dtype.kind == "U" else "u1").newbyteorder(dtype.byteorder)
    if not matrix.size or not dtype.itemsize:
        return np.empty((len(matrix), 0), word)
    return (matrix if matrix.shape[1] == 1 else np.ascontiguousarray(matrix)).view(word)
