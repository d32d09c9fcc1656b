"""What every kind of array can do with a request, and the part that those with kernels share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._devices.vulkan import ListedDevice
from .checks import index_dtype, rows_of, shortened
from .device_array import DeviceArray
from .ragged import check_ragged
from .request import INDICES, VALUES, CoreStep, Request


class Kind(Request, ABC):
    """A request, together with the way in which its kind of array is served."""

    __slots__ = ()

    @abstractmethod
    def sort(self) -> tuple[Any, ...]:
        """The request's outputs."""

    @abstractmethod
    def fill(self) -> None:
        """Set every element of the input to the request's constant."""

    @abstractmethod
    def explain(self) -> tuple[ListedDevice | None, str]:
        """The device that would do the work, None for the CPU, and why."""

    @abstractmethod
    def to_device(self) -> DeviceArray:
        """The input on the request's device."""


class WithKernels(Kind):
    """A kind that the core sorts. It need only make outputs, and run the core on them."""

    __slots__ = ()

    @abstractmethod
    def output(self, a: Any, shape: tuple[int, ...], dtype: np.dtype[Any], order: Any) -> Any:
        """The request's `out` once checked, or else a new array beside `a`."""

    @abstractmethod
    def run(self, a: Any, values: Any, indices: Any, carried: Sequence[Any]) -> Sequence[Any]:
        """Write the outputs that are not None, and return the carried arrays in the new order."""

    @abstractmethod
    def place_offsets(self) -> int:
        """Check `offsets`, and put them and `kept_offsets` beside the input. Count what is kept."""

    @abstractmethod
    def blank(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        """A new plain array beside the input, in C order."""

    @abstractmethod
    def reduce(self, axes: Sequence[int], result: Any, step: CoreStep) -> int:
        """Run a step on the rows that `axes` make together, and return its tally."""

    @abstractmethod
    def run_step(self, a: Any, result: Any, step: CoreStep) -> int:
        """Run a step on what `find_rows` found, and return its tally."""

    @abstractmethod
    def gather(self, indices: Any) -> Any:
        """The elements of the input that `indices` name along the axis."""

    def find_rows(self) -> tuple[Any, Sequence[Any], tuple[int, ...]]:
        """The input and the carried arrays as the core takes them, and the outputs' shape.

        The axis and the offsets become what the core takes, too.
        """
        if self.offsets is None:
            a, self.axis, carried = rows_of(self)
            return a, carried, a.shape if self.k is None else shortened(a.shape, self.axis, self.k)
        check_ragged(self.a, self.axis, self.offsets)
        self.axis = 0
        return self.a, rows_of(self)[2], (self.place_offsets(),)

    def sort(self) -> tuple[Any, ...]:
        if self.step:
            return self.step.serve(self)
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
        outputs += self.run(a, values, indices, carried)
        return tuple(outputs)

    def element(self) -> NDArray[Any]:
        """The request's constant, converted as ``ndarray.fill`` converts it."""
        element = np.empty((), self.a.dtype)
        element.fill(self.constant)
        return element
