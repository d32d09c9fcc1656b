"""Labels as offsets: the one place that brings the members of each group together."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._extension import core
from .checks import INTP


class Grouping:
    """The group of each position along an axis.

    `codes` are uint32 below `span`, and rise with the groups' order. Some may go unused, which
    spares integer labels an encoding. Nothing else may hold `codes`, as they must never change.
    """

    def __init__(self, codes: NDArray[np.uint32], span: int) -> None:
        self.codes = codes
        self._span = max(span, 1)
        counts = self._counting_sort(None, None)
        self.used_codes = np.flatnonzero(counts)
        self.counts = counts[self.used_codes]
        self.offsets = np.concatenate([[0], self.counts.cumsum()], dtype=INTP)

    @cached_property
    def inverse(self) -> NDArray[np.intp]:
        """The number of each position's group."""
        if len(self.used_codes) == self._span:
            return self.codes.astype(INTP)
        numbers = np.empty(self._span, INTP)
        numbers[self.used_codes] = np.arange(len(self.used_codes))
        return numbers.take(self.codes)

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The positions, group after group, and rising within each."""
        order = np.empty(len(self.codes), INTP)
        self._counting_sort(None, order)
        return order

    def gathered(self, a: NDArray[Any], axis: int) -> NDArray[Any]:
        """A copy of a host array that has the groups end to end along `axis`."""
        if a.size != len(self.codes):
            return a.take(self.order, axis)
        result = np.empty(a.shape, a.dtype)
        self._counting_sort(_dense_bits(a), _dense_bits(result))
        return result

    def scattered(self, a: NDArray[Any], axis: int) -> NDArray[Any]:
        """The inverse of `gathered`."""
        result = np.empty(a.shape, a.dtype)
        if a.size != len(self.codes):
            np.moveaxis(result, axis, 0)[self.order] = np.moveaxis(a, axis, 0)
        else:
            self._counting_sort(_dense_bits(a), _dense_bits(result), undoes=True)
        return result

    def _counting_sort(self, source: Any, target: Any, undoes: bool = False) -> NDArray[np.intp]:
        counts = np.empty(self._span, INTP)
        arrays = (self.codes, source), (counts, target)
        core.operate(None, "counting_sort", *arrays, 0, None, (undoes,))
        return counts


def _dense_bits(a: NDArray[Any]) -> NDArray[Any]:
    """The elements as unsigned integers in one axis. It is a view of a new array."""
    return np.require(a.view(f"u{a.itemsize}"), requirements="CA").reshape(-1)
