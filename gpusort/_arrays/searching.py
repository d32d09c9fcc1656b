"""Searches of sorted rows, with all that the kernels leave out: mixed dtypes and missing values.

The core takes rows and queries of one dtype, and for each row two optional limits. Keys before the
first limit count as less than any query, and those from the second on as greater.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._containers import Container
from .._containers.missing import nan_class
from .._extension import core
from .array_kind import WithKernels
from .casting import is_float, is_same_type, round_to
from .checks import INTP
from .device_array import DeviceArray
from .operation import WithFallback


class Operand(NamedTuple):
    """A host or resident array, and a host mask of its missing elements or None."""

    keys: Any
    mask: Any = None

    def apply(self, function: Callable[[Any], Any]) -> "Operand":
        """The same rearrangement of the keys and the mask."""
        return Operand(function(self.keys), None if self.mask is None else function(self.mask))


def operands_of(request: Any) -> tuple[Operand, Operand]:
    """The first two inputs of a request, without any subclass of ndarray."""
    second_mask = request.operand_masks[0] if request.operand_masks else None
    first, second = (
        it if isinstance(it, DeviceArray) else np.asarray(it)
        for it in (request.a, request.operands[0])
    )
    return Operand(first, request.mask), Operand(second, second_mask)


def _obstacle_to_comparing(first: Operand, second: Operand) -> str:
    """A phrase for why the kernels cannot compare the two, or "" if they can."""
    a, b = first.keys.dtype, second.keys.dtype
    if not first.keys.size or not second.keys.size:
        return ""  # An empty list has become float64, which means nothing.
    for dtype in (a, b):
        if not core.has_kernel(dtype):
            return f"dtype {dtype}"
    if a.kind not in "mM" and b.kind not in "mM":
        return ""
    if is_float(a) or is_float(b):
        raise TypeError(f"times cannot be compared with floats: {a} with {b}")
    return f"a comparison of {a} with {b}" if a.kind != b.kind and "M" in (a.kind, b.kind) else ""


class Comparison(WithFallback):
    """An operation that compares two arrays, either of which may have missing elements."""

    takes_masks = True

    @property
    def skips_nan(self) -> bool:
        return True  # A column's nulls must arrive as a mask, because here they differ from NaN.

    @abstractmethod
    def in_common_terms(self, pair: Sequence[Container]) -> Sequence[Container]:
        """The containers of the two arrays, with keys that can be compared with each other."""

    def work(self, request: WithKernels) -> str:
        return "a search costs less than a transfer"

    def serve(self, request: WithKernels) -> tuple[Any, ...]:
        self.obstacle = _obstacle_to_comparing(*operands_of(request))
        return request.fall_back(self) if self.obstacle else self.with_kernel(request)

    @abstractmethod
    def with_kernel(self, request: WithKernels) -> tuple[Any, ...]:
        """The outputs, for two arrays that the kernels can compare."""


@dataclass(slots=True)
class Search(ABC):
    """One call's search. The arrays that it is given have been checked."""

    is_right: bool
    counts_from_end: bool  # Positions are subtracted from the length of the row.
    sorter: Any
    axis: int

    def positions(self, a: Operand, v: Operand) -> Any:
        """Where each of `v` belongs in its row of `a`."""
        if a.keys.ndim == 1 and v.keys.ndim != 1:
            return self.positions(a, v.apply(lambda it: it.reshape(-1))).reshape(v.keys.shape)
        shape = self._shape(a.keys, v.keys)
        if not a.keys.size or not v.keys.size:
            return self._beside_inputs(np.zeros(shape, INTP))
        end = length = a.keys.shape[self.axis]
        if a.mask is not None:
            # What is missing comes last, so a search of the mask finds where a row's values end.
            left = replace(self, is_right=False, counts_from_end=False)
            end = left._search(a.mask, np.ones([1] * len(shape), bool), None)
        positions = self._search_values(a, v, end)
        if v.mask is not None:  # These tie with what is missing in the row.
            self._overwrite(positions, v.mask, length if self.is_right else end, length)
        return positions

    def _shape(self, keys: Any, queries: Any) -> tuple[int, ...]:
        """The positions'."""
        if keys.ndim == 1:
            return queries.shape  # type: ignore[no-any-return]
        try:
            return np.broadcast_shapes(self._with_length(keys.shape, 1), queries.shape)
        except ValueError:
            shapes = f"{keys.shape} and {queries.shape}"
            raise ValueError(f"shapes {shapes} do not broadcast beside axis {self.axis}") from None

    def _with_length(self, shape: tuple[int, ...], length: int) -> tuple[int, ...]:
        return (*shape[: self.axis], length, *shape[self.axis + 1 :])

    def _limits(self, keys: Any, begin: Any, end: Any) -> Any:
        """Each row's two limits, side by side along the axis. None if they are the row's ends."""
        if type(begin) is int and type(end) is int:
            return None
        shape = self._with_length(keys.shape, 1)
        both = [np.broadcast_to(it, shape) for it in (begin, end)]
        return np.concatenate(both, self.axis, dtype=INTP)

    def _overwrite(self, positions: Any, where: Any, position: Any, length: int) -> None:
        np.copyto(positions, length - position if self.counts_from_end else position, where=where)

    def _search_values(self, a: Operand, v: Operand, end: Any) -> Any:
        """The positions of the queries that are not missing, in rows whose values stop at `end`."""
        return self._search(a.keys, v.keys, self._limits(a.keys, 0, end))

    @abstractmethod
    def _search(self, keys: Any, queries: Any, limits: Any) -> Any:
        """The search itself, as the core defines it."""

    @abstractmethod
    def _beside_inputs(self, x: Any) -> Any:
        """A host array, copied if the inputs are resident."""


@dataclass(slots=True)
class KernelSearch(Search):
    """A search by the core. Of two dtypes, the smaller array is converted, on the host."""

    request: WithKernels

    def _search_values(self, a: Operand, v: Operand, end: Any) -> Any:
        if is_same_type(a.keys.dtype, v.keys.dtype):
            return Search._search_values(self, a, v, end)
        if a.keys.size < v.keys.size:
            return self._converting_keys(a, v.keys, end)
        return self._converting_queries(a.keys, v.keys, end)

    def _converting_keys(self, a: Operand, queries: Any, end: Any) -> Any:
        keys, beyond = round_to(np.asarray(a.keys), queries.dtype, up=self.is_right)
        begin: Any = 0
        if beyond is not None:  # These keys are greater than every query, or else less.
            count = (beyond if a.mask is None else beyond & ~a.mask).sum(self.axis, keepdims=True)
            begin, end = (0, end - count) if self.is_right else (count, end)
        return self._search(keys, queries, self._limits(keys, begin, end))

    def _converting_queries(self, keys: Any, queries: Any, end: Any) -> Any:
        queries, beyond = round_to(np.asarray(queries), keys.dtype, up=not self.is_right)
        positions = self._search(keys, queries, self._limits(keys, 0, end))
        if beyond is None:
            return positions
        positions = np.asarray(positions)  # Those queries are less than every key, or else greater.
        self._overwrite(positions, beyond, 0 if self.is_right else end, keys.shape[self.axis])
        return self._beside_inputs(positions)

    def _search(self, keys: Any, queries: Any, limits: Any) -> Any:
        positions = self.request.blank(self._shape(keys, queries), INTP)
        inputs = [self._beside_inputs(it) for it in (keys, queries, self.sorter, limits)]
        parameters = self.is_right, self.counts_from_end
        self.request.operate("searchsorted", inputs, [positions], parameters, axis=self.axis)
        return positions

    def _beside_inputs(self, x: Any) -> Any:
        return self.request.beside(x) if isinstance(x, np.ndarray) else x


class NumpySearch(Search):
    """A search of host arrays that have no kernel, by NumPy, one row at a time."""

    __slots__ = ()

    def _search(self, keys: Any, queries: Any, limits: Any) -> Any:
        positions = np.empty(self._shape(keys, queries), INTP)
        side: Any = "right" if self.is_right else "left"
        has_objects = "O" in (keys.dtype.kind, queries.dtype.kind)
        search: Any = _search_objects if has_objects else np.ndarray.searchsorted
        for row in np.ndindex(self._with_length(positions.shape, 1)):
            own, sorter = self._row(keys, row), self._row(self.sorter, row)
            if limits is not None:
                end = self._row(limits, row)[1]
                own, sorter = own[:end] if sorter is None else own[sorter[:end]], None
            self._row(positions, row)[:] = search(own, self._row(queries, row), side, sorter)
        return keys.shape[self.axis] - positions if self.counts_from_end else positions

    def _row(self, x: Any, row: tuple[int, ...]) -> Any:
        """One row of an array that may be broadcast, or None."""
        if x is None:
            return None
        index: list[Any] = [min(i, extent - 1) for i, extent in zip(row, x.shape, strict=True)]
        index[self.axis] = slice(None)
        return x[tuple(index)]

    def _beside_inputs(self, x: Any) -> Any:
        return x


def _search_objects(keys: Any, queries: Any, side: str, sorter: Any) -> Any:
    """As ``searchsorted``, but with NaN last. Among objects it is neither less nor greater."""

    def holds_nan(position: int) -> bool:
        index = position if sorter is None else sorter[position]
        return bool(np.any(nan_class(keys.take([index], mode="clip"))))

    length = len(keys)
    if (first_nan := bisect_left(range(length), True, key=holds_nan)) < length:
        keys = keys[:first_nan] if sorter is None else keys.take(sorter[:first_nan], mode="clip")
        sorter = None
    is_number = np.broadcast_to(nan_class(queries) == 0, queries.shape)
    positions = np.full(queries.shape, length if side == "right" else first_nan, INTP)
    positions[is_number] = keys.searchsorted(queries[is_number], side, sorter)
    return positions
