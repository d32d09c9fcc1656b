"""What a public function asks for, whatever kind of array it was given."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, SupportsIndex, TypeAlias

from numpy.typing import DTypeLike

from .._devices.listing import DeviceLike

# What a request writes. The first two combine. csrc/python/submit.c knows these numbers.
VALUES = 1
INDICES = 2
CONSTANT = 4  # Over all of the input.

# An operation of the core: its name, whether its report is wanted, and its parameters.
CoreStep: TypeAlias = tuple[str, bool, tuple[Any, ...]]


class Step(ABC):
    """The last step of a sort, whose outputs take the place of the sort's own."""

    __slots__ = ()
    reduces: ClassVar = False  # Whether each row gives only a few numbers.
    takes_masks: ClassVar = True  # Whether `serve` deals with masked arrays itself.

    def check(self, request: "Request") -> None:  # noqa: B027
        """Raise a TypeError if the step refuses the request's kind of array."""

    @abstractmethod
    def serve(self, request: Any) -> tuple[Any, ...]:
        """The outputs, for a request of a kind that has kernels."""

    def without_kernel(self, request: "Request") -> tuple[Any, ...]:
        """The outputs for any other that passes `check`."""
        return self.serve(request)


@dataclass(slots=True)
class Request:
    """Its outputs are the values, the indices, then each carried array: those that are wanted.

    None leaves a field without effect, so the binding need know only the fields that it serves.
    """

    writes: int
    a: Any
    axis: Any = -1  # None flattens.
    offsets: Any = None  # Of ragged rows.
    descending: bool | None = None
    stable: bool | None = None
    kind: str | None = None  # For NumPy alone; `stable` already says what it means.
    order: Any = None  # Likewise: the fields to compare.
    k: SupportsIndex | None = None  # Only the first k of each row are wanted.
    dtype: DTypeLike | None = None  # Of the indices.
    out: Any = None  # For a request with one output.
    carried: tuple[Any, ...] | None = None  # Arrays to put in the same order.
    step: Step | None = None
    constant: Any = None
    device: DeviceLike = None
    kept_offsets: Any = None  # Not given but derived: those of ragged outputs that `k` shortens.
