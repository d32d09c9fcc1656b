"""What every kind of array can do with a request, and the part that those with kernels share."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._devices.vulkan import ListedDevice
from .checks import index_dtype, rows_of, shortened
from .device_array import DeviceArray
from .request import INDICES, VALUES, Request


class Kind(ABC):
    """Serves one request."""

    def __init__(self, request: Request) -> None:
        self.request = request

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

    @abstractmethod
    def to_ndarray(self, caller: str) -> NDArray[Any] | None:
        """The input for a function that works on the host, or None if it is one for NumPy."""


class WithKernels(Kind):
    """A kind that the core sorts. It need only make outputs, and run the core on them."""

    @abstractmethod
    def output(self, a: Any, shape: tuple[int, ...], dtype: np.dtype[Any], order: Any) -> Any:
        """The request's `out` once checked, or else a new array beside `a`."""

    @abstractmethod
    def run(self, a: Any, axis: int, values: Any, indices: Any, carried: list[Any]) -> list[Any]:
        """Write the outputs that are not None, and return the carried arrays in the new order."""

    def sort(self) -> tuple[Any, ...]:
        request = self.request
        if request.order is not None:  # Only structured dtypes have fields, and NumPy sorts those.
            raise ValueError("Cannot specify order when the array has no fields.")
        a, axis, carried = rows_of(request)
        shape = shortened(a.shape, axis, request.k)
        values = indices = None
        outputs = []
        if request.writes & VALUES:
            outputs.append(values := self.output(a, shape, a.dtype, "K"))
        if request.writes & INDICES:
            dtype = index_dtype(request.dtype, a.shape[axis])
            outputs.append(indices := self.output(a, shape, dtype, "C"))
        return tuple(outputs + self.run(a, axis, values, indices, carried))

    def element(self) -> NDArray[Any]:
        """The request's constant, converted as ``ndarray.fill`` converts it."""
        element = np.empty((), self.request.a.dtype)
        element.fill(self.request.constant)
        return element
