"""What every kind of array can do with a request, and the part that those with kernels share."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._devices.costs import Work
from .._devices.vulkan import ListedDevice
from .checks import along_axis, index_dtype, rows_of, shortened
from .device_array import DeviceArray
from .grouping import Grouping
from .operation import Operation
from .ragged import check_ragged
from .request import INDICES, VALUES, Request
from .rounding import may_be_rounded, refuse_rounding


class CoreCall(NamedTuple):
    """What gs_call in csrc/gpusort.h holds, but for the offsets."""

    name: str
    inputs: Sequence[Any]  # Any but the first may be None.
    outputs: Sequence[Any]  # Likewise.
    axis: int
    parameters: tuple[Any, ...]
    wants_report: bool


def each(function: Callable[[Any], Any], arrays: Sequence[Any]) -> tuple[Any, ...]:
    """The function of each array that is not None."""
    return tuple([None if it is None else function(it) for it in arrays])


class ArrayKind(Request, ABC):
    """A request, together with the way in which its kind of array is served."""

    __slots__ = ()

    @abstractmethod
    def serve(self) -> tuple[Any, ...]:
        """The outputs of the request's sort or operation."""

    @abstractmethod
    def fill(self) -> None:
        """Set every element of the input to the request's constant."""

    @abstractmethod
    def explain(self) -> tuple[ListedDevice | None, str]:
        """The device that would do the work, None for the CPU, and why."""

    @abstractmethod
    def to_device(self) -> DeviceArray:
        """The input on the request's device."""


class WithKernels(ArrayKind):
    """A kind that the core works on. Sorts and operations are written once, over these services."""

    __slots__ = ()

    @abstractmethod
    def output(self, a: Any, shape: tuple[int, ...], dtype: np.dtype[Any], order: Any) -> Any:
        """The request's `out` once checked, or else a new array beside `a`."""

    @abstractmethod
    def cast_into_out(self, result: Any) -> Any:
        """Copy a finished output to the request's `out`, cast by "same_kind", and return that."""

    @abstractmethod
    def run_sort(self, a: Any, values: Any, indices: Any, carried: Sequence[Any]) -> Sequence[Any]:
        """Write the outputs that are not None, and return the carried arrays in the new order."""

    @abstractmethod
    def place_offsets(self) -> int:
        """Check `offsets`, and put them and `kept_offsets` beside the input. Count what is kept."""

    @abstractmethod
    def blank(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        """A new plain array beside the input, in C order."""

    @abstractmethod
    def beside(self, a: NDArray[Any]) -> Any:
        """A host array, or its copy on the input's device."""

    @abstractmethod
    def apart_from_out(self, a: Any) -> Any:
        """An input, or its copy if the request's `out` overlaps it."""

    @abstractmethod
    def cast_into(self, result: Any, output: Any) -> None:
        """Copy a result to an output of another dtype, as ``astype`` converts, or raise."""

    @abstractmethod
    def run(self, call: CoreCall, offsets: Any) -> int:
        """Run a call whose arrays and offsets are beside the input, and return its report."""

    @abstractmethod
    def run_on_axes(self, call: CoreCall, axes: Sequence[int]) -> int:
        """Run a reduction on the rows that several axes make together."""

    @abstractmethod
    def run_on_groups(self, call: CoreCall, by: Grouping, reduces: bool) -> int:
        """Run a call on each group along its axis, as a ragged row."""

    @abstractmethod
    def in_groups(self, a: Any, by: Grouping) -> Any:
        """A copy of a 1-D array that has the groups end to end."""

    @abstractmethod
    def fall_back(self, operation: Operation) -> tuple[Any, ...]:
        """Serve an operation one of whose parameters has no kernel, or raise a TypeError."""

    @abstractmethod
    def gather(self, indices: Any) -> Any:
        """The elements of the input that `indices` name along the axis."""

    def operate(
        self,
        name: str,
        inputs: Sequence[Any],
        outputs: Sequence[Any],
        parameters: Sequence[Any] = (),
        *,
        axis: int = 0,
        wants_report: bool = False,
    ) -> int:
        """Run the row of csrc/ops/table.c that has this name, and return its report.

        The arrays are beside the input, or None. The request's offsets, if any, must be placed.
        """
        call = CoreCall(name, inputs, outputs, axis, tuple(parameters), wants_report)
        if self.by is not None:
            return self.run_on_groups(call, self.by, reduces=False) if inputs[0].size else 0
        return self.run(call, self.offsets)

    def reduce(
        self,
        name: str,
        inputs: Sequence[Any],
        outputs: Sequence[Any],
        parameters: Sequence[Any] = (),
        *,
        axes: Sequence[int],
        wants_report: bool = False,
    ) -> int:
        """As `operate`, for a statistic of the rows that `find_reduced_axes` found.

        The inputs have one shape. Each output has an axis of its own, then those that are kept.
        """
        call = CoreCall(name, inputs, outputs, 0, tuple(parameters), wants_report)
        if self.by is not None:
            return self.run_on_groups(call._replace(axis=axes[0]), self.by, reduces=True)
        if self.offsets is not None:
            return self.run(call, self.offsets)
        return self.run_on_axes(call, axes)

    def find_rows(self) -> tuple[Any, Sequence[Any], tuple[int, ...]]:
        """The input and the carried arrays as the core takes them, and the outputs' shape.

        The request's own input, axis and offsets become what the core takes, too.
        """
        if self.by is not None:
            self.axis = self.by.find_axis(self.a.shape, self.axis)
        if self.offsets is None:
            self.a, self.axis, carried = rows_of(self)
            return self.a, carried, shortened(self.a.shape, self.axis, self.k)
        check_ragged(self.a, self.axis, self.offsets)
        self.axis = 0
        return self.a, rows_of(self)[2], (self.place_offsets(),)

    def sorting_work(self, with_indices: bool, outputs: int = 1) -> Work:
        """What "auto" prices for a sort of the rows of a host input."""
        a, axis = along_axis(self.a, self.axis if self.a.ndim else None)
        kept = 0 if self.k is None else max(operator.index(self.k), 1)
        work = Work.of(a, axis, with_indices, kept, outputs)
        if (offsets := self.offsets if self.by is None else self.by.offsets) is not None:
            work = work._replace(length=max(work.length // max(len(offsets) - 1, 1), 1))
        return work._replace(operation=self.operation.name) if self.operation else work

    def serve(self) -> tuple[Any, ...]:
        if operation := self.operation:
            return self.fall_back(operation) if operation.obstacle else self._operate(operation)
        if self.by is not None:
            return self._sort_groups(self.by)
        if self.order is not None:  # Only structured dtypes have fields, and NumPy sorts those.
            raise ValueError("Cannot specify order when the array has no fields.")
        a, carried, shape = self.find_rows()
        values = indices = None
        outputs = []
        if self.writes & VALUES:
            outputs.append(values := self.output(a, shape, a.dtype, "K"))
        if self.writes & INDICES:
            dtype = index_dtype(self.dtype, a.shape[self.axis])
            outputs.append(indices := self.output(a, shape, dtype, "C"))
        outputs += self.run_sort(a, values, indices, carried)
        return tuple(outputs)

    def _sort_groups(self, by: Grouping) -> tuple[Any, ...]:
        """The last output is the indices, which are to point into the input as it was given."""
        if self.a.ndim != 1:
            raise ValueError(f"with by the array must be 1-D, not of shape {self.a.shape}")
        by.find_axis(self.a.shape, self.axis)
        ragged = replace(self, a=self.in_groups(self.a, by), axis=0, offsets=by.offsets, by=None)
        *values, indices = ragged.serve()
        return (*values, self.beside(by.order.take(np.asarray(indices))))

    def _operate(self, operation: Operation) -> tuple[Any, ...]:
        if not operation.picks:
            return operation.serve(self)
        given = copy(self)  # Serving a request changes it.
        if self.out is not None and self.out is not self.a and may_be_rounded(self.a):
            given.a = self.a = self.apart_from_out(self.a)  # It is read again below.
        outputs = operation.serve(self)

        def pick_from(keys: NDArray[Any]) -> Any:
            return operation.serve(replace(given, a=self.beside(keys), out=None))[0]

        refuse_rounding(given.a, outputs[0], pick_from)
        return outputs

    def element(self) -> NDArray[Any]:
        """The request's constant, converted as ``ndarray.fill`` converts it."""
        element = np.empty((), self.a.dtype)
        element.fill(self.constant)
        return element
