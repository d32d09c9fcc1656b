"""What an operation tells the array kinds, so that neither has to know the other's classes."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from .._devices.costs import Work
from .locality import Locality


class Operation(ABC):
    """A computation other than a plain sort, with the parameters of one call.

    Its public function checks the arguments and submits it in a request. The operation then shapes
    the outputs and has the core fill them, through the services of `WithKernels`. Those are the
    same for host and resident arrays, so an operation never asks which it has.
    """

    name: str  # Of its public function, for messages.
    # Why it takes no resident arrays. Empty if it takes them.
    host_only: ClassVar[str] = ""
    # A phrase for a parameter that no kernel takes, if there is one.
    obstacle: str = ""

    # An operation sees only plain arrays. From these, contained.py knows how to make those of
    # a column, a masked array or a Quantity, and how to give the outputs back.

    # The outputs are in the input's units. Otherwise they are ranks or positions, for which any
    # keys in the same order will do.
    is_statistic: ClassVar[bool] = False
    # It leaves out what the request's `mask` hides. Otherwise NaN takes the place of that.
    takes_masks: ClassVar[bool] = False
    # Its fields that hold a scalar like the input's elements, and so may have a unit or a zone.
    in_input_units: ClassVar[tuple[str, ...]] = ()
    # Its fields that may hold an array of the input's shape, which a table cuts into columns.
    in_input_shape: ClassVar[tuple[str, ...]] = ()

    @property
    def picks(self) -> bool:
        """Whether each number of a statistic is an element of the input."""
        return False

    @property
    def skips_nan(self) -> bool:
        """Whether this call leaves NaN out, and so also a column's nulls."""
        return False

    def locality(self, shape: tuple[int, ...]) -> Locality | None:
        """What each output depends on, for an input of this shape. It keeps Dask arrays lazy."""
        return None

    def why_on_cpu(self, request: Any) -> str:
        """Why the CPU does all of this call even if a Vulkan device is named. Otherwise empty."""
        return ""

    @abstractmethod
    def serve(self, request: Any) -> tuple[Any, ...]:
        """The outputs, for a request of a kind that has kernels."""

    @abstractmethod
    def work(self, request: Any) -> Work | str:
        """What "auto" prices for a host array, or else the reason why the CPU always does it."""


class WithFallback(Operation):
    """An operation that can also serve what has no kernel. For others, that is a TypeError."""

    @abstractmethod
    def without_kernel(self, request: Any) -> tuple[Any, ...]:
        """The outputs, computed by NumPy or by the array's own library."""
