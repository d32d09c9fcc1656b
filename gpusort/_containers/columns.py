"""The kinds of column whose values no NumPy dtype holds. pandas, polars and Arrow share them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .container import Container, Mask, mask_if_any
from .missing import replace_missing

# Makes a library's own 1-D array from keys and their mask.
Build: TypeAlias = Callable[[NDArray[Any], Mask], Any]


class Column(Container):
    """Numbers whose values come back in their library's own array, as integers with a null do."""

    def __init__(self, keys: NDArray[Any], mask: Mask, build: Build) -> None:
        super().__init__(keys, mask)
        self.build = build

    def values(self, keys: NDArray[Any], mask: Mask = None) -> Any:
        """An array of the column's dtype. No library has one of several axes: NumPy's is used."""
        column = self.build(keys.ravel(), None if mask is None else mask.ravel())
        return column if keys.ndim == 1 else np.asarray(column).reshape(keys.shape)


class Zoned(Column):
    """Times with a zone. The keys are in UTC."""

    def statistic(self, result: NDArray[Any], mask: Mask = None, is_element: bool = False) -> Any:
        """Times in the same zone."""
        times = result.ravel()
        column = self.build(times, mask_if_any(np.isnat(times)))
        if result.ndim == 1:
            return column
        scalars = np.empty(times.size, object)
        for i in range(times.size):
            scalars[i] = self.scalar(column, i, is_element)
        return scalars.reshape(result.shape)[()]

    def scalar(self, column: Any, position: int, is_element: bool) -> Any:
        """The library's scalar for one time of an array from `build`."""
        return column[position]


class Coded(Column):
    """Labels, such as periods. The keys are integer codes in the labels' order.

    `decode` gives the container of the labels themselves, or None if they are not numbers.
    """

    keys_are_values = False

    def __init__(
        self, keys: NDArray[Any], mask: Mask, build: Build, decode: Callable[[], Any], name: object
    ) -> None:
        super().__init__(keys, mask, build)
        self.decode, self.name = decode, name

    def numbers(self) -> Container:
        """The labels, if they are numbers."""
        labels: Container | None = self.decode()
        if labels is None:
            raise TypeError(
                f"a column of {self.name} has an order but no arithmetic; "
                "use a quantile that picks an element, such as method='lower'"
            )
        return labels.numbers()

    def statistic(self, result: NDArray[Any], mask: Mask = None, is_element: bool = False) -> Any:
        """The labels of the codes that were picked."""
        mask = mask_if_any(np.asarray(result != result))
        codes = result if mask is None else replace_missing(result, mask, 0)
        labels = self.values(codes.astype(np.int64), mask)
        return labels if result.ndim else labels[()]


class Categories(Coded):
    """Codes from 0 to `count`. Their order is that of the labels, unless it `is_declared`."""

    def __init__(
        self,
        keys: NDArray[Any],
        mask: Mask,
        build: Build,
        decode: Callable[[], Any],
        *,
        count: int,
        is_declared: bool,
    ) -> None:
        super().__init__(keys, mask, build, decode, "categories")
        self.count, self.is_declared = count, is_declared

    def labels(self) -> NDArray[Any]:
        """The label of each code, also of those that the column does not use."""
        return np.asarray(self.build(np.arange(self.count), None))


class Ranked(Coded):
    """Values that only their library can compare, such as text. It ranks them when asked for keys.

    `rank` gives integers in the values' order, from 0 to at most the column's length. `gather`
    builds an array from positions in the column.
    """

    restores_keys = False

    def __init__(
        self,
        mask: NDArray[np.bool_],
        rank: Callable[[], NDArray[Any]],
        gather: Build,
        decode: Callable[[], Any],
        name: object,
    ) -> None:
        self.mask, self._shape = mask_if_any(mask), mask.shape
        self._rank, self._gather, self.decode, self.name = rank, gather, decode, name
        self.build = self._gather_by_rank

    @cached_property
    def keys(self) -> NDArray[Any]:  # type: ignore[override]
        """The ranks. A column that is only carried never needs them."""
        return self._rank()

    @property
    def shape(self) -> tuple[int, ...]:
        """The column's length."""
        return self._shape

    def take(self, indices: NDArray[Any], axis: int | None) -> Any:
        """The elements at these positions."""
        return self._gather(indices, None)

    def _gather_by_rank(self, ranks: NDArray[Any], mask: Mask) -> Any:
        present = np.arange(len(self.keys)) if self.mask is None else np.flatnonzero(~self.mask)
        positions = np.zeros(len(self.keys) + 1, np.intp)
        positions[self.keys[present]] = present
        return self._gather(positions.take(ranks, mode="clip"), mask)


def column_of_numbers(keys: NDArray[Any], mask: Mask, build: Build) -> Container:
    """The container of a column whose dtype NumPy has. Integers have no NaN to show a null by."""
    mask = mask_if_any(mask)
    if mask is not None and keys.dtype.kind in "biu":
        return Column(keys, mask, build)
    return Container(keys, mask)


def dense_ranks(order: NDArray[Any], rises: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Ranks from an argsort, and from whether each sorted element differs from the one before."""
    ranks = np.zeros(len(order), np.int64)
    ranks[order[1:]] = np.cumsum(rises)
    return ranks
