"""Labels as offsets: the one place that brings the members of each group together."""

from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import NDArray

from .._extension import core


class Grouping:
    """The group of each position along an axis.

    `codes` are uint32 below `span`, and rise with the groups' order. Some may go unused, which
    spares integer labels an encoding. Nothing else may hold `codes`, as they must never change.
    """

    def __init__(self, codes: NDArray[np.uint32], span: int) -> None:
        self.codes = codes
        self._span = max(span, 1)
        counts = self._counting_sort(None, None)
        self._used_codes = np.flatnonzero(counts)
        self.offsets = np.concatenate([[0], counts[self._used_codes].cumsum()], dtype=np.intp)

    def __len__(self) -> int:
        return len(self._used_codes)

    def find_axis(self, shape: tuple[int, ...], axis: Any) -> int:
        """The axis of the values that the labels run along, counted from the front."""
        if axis is None and len(shape) != 1:
            raise ValueError(f"by needs an axis for values of shape {shape}")
        axes = normalize_axis_tuple(0 if axis is None else axis, len(shape))
        if len(axes) != 1:
            raise ValueError(f"by runs along one axis, not along {axis}")
        if (length := shape[axes[0]]) != len(self.codes):
            raise ValueError(f"there are {len(self.codes)} labels for an axis of length {length}")
        return axes[0]

    def inverse(self) -> NDArray[np.intp]:
        """The number of each position's group."""
        if len(self) == self._span:
            return self.codes.astype(np.intp)
        numbers = np.empty(self._span, np.intp)
        numbers[self._used_codes] = np.arange(len(self))
        return numbers.take(self.codes)

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The positions, group after group, and rising within each."""
        order = np.empty(len(self.codes), np.intp)
        self._counting_sort(None, order)
        return order

    def places(self) -> NDArray[np.intp]:
        """Where each position is in `order`."""
        places = np.empty(len(self.codes), np.intp)
        self._counting_sort(np.arange(len(places)), places, undoes=True)
        return places

    def gathered(self, a: NDArray[Any], axis: int) -> NDArray[Any]:
        """A copy of a host array that has the groups end to end along `axis`."""
        if a.size != len(self.codes):
            return cast(NDArray[Any], a.take(self.order, axis))
        result = np.empty(a.shape, a.dtype)
        self._counting_sort(_dense_bits(a), _dense_bits(result))
        return result

    def scatter(self, a: NDArray[Any], target: NDArray[Any], axis: int) -> None:
        """Undo `gathered`, into a new array."""
        if a.size != len(self.codes):
            np.moveaxis(target, axis, 0)[self.order] = np.moveaxis(a, axis, 0)
        else:
            self._counting_sort(_dense_bits(a), _dense_bits(target), undoes=True)

    def _counting_sort(self, source: Any, target: Any, undoes: bool = False) -> NDArray[np.intp]:
        counts = np.empty(self._span, np.intp)
        arrays = (self.codes, source), (counts, target)
        core.operate(None, "counting_sort", *arrays, 0, None, (undoes,))
        return counts


def _dense_bits(a: NDArray[Any]) -> NDArray[Any]:
    """The elements as unsigned integers in one axis. Of a new array, this is a view."""
    return np.require(a.view(f"u{a.itemsize}"), requirements=["C", "A"]).reshape(-1)
