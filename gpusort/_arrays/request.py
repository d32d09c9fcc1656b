"""What a public function asks for, whatever kind of array it was given."""

from dataclasses import dataclass
from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from .._devices.listing import DeviceLike
from .grouping import Grouping
from .operation import Operation

# What a request writes. The first two combine. csrc/python/submit.c knows these numbers.
VALUES = 1
INDICES = 2
CONSTANT = 4  # Over all of the input.


@dataclass(slots=True)
class Request:
    """A sort, a fill or an operation.

    A sort's outputs are those that are wanted of the values, the indices and the carried arrays, in
    that order. An operation defines its own, and its `writes` is VALUES.

    None leaves a field without effect, so the binding need know only the fields that it serves.
    """

    writes: int
    a: Any
    axis: Any = -1  # None flattens.
    offsets: Any = None  # Of ragged rows.
    by: Grouping | None = None  # Its groups along the axis are the rows.
    descending: bool | None = None
    stable: bool | None = None
    kind: str | None = None  # For NumPy alone; `stable` already says what it means.
    order: Any = None  # Likewise: the fields to compare.
    k: SupportsIndex | None = None  # Only the first k of each row are wanted.
    dtype: DTypeLike | None = None  # Of the indices.
    out: Any = None  # For a request with one output.
    carried: tuple[Any, ...] | None = None  # Arrays to put in the same order.
    operation: Operation | None = None
    operands: tuple[Any, ...] | None = None  # The operation's other inputs, of any shapes.
    constant: Any = None
    device: DeviceLike = None
    kept_offsets: Any = None  # Not given but derived: those of ragged outputs that `k` shortens.

    # These are derived from containers, for an operation that takes masks.
    mask: Any = None  # True for each element of `a` that must not count.
    operand_masks: tuple[Any, ...] = ()  # Likewise for each operand, if any is a container.
    is_masked: bool = False  # The input was a masked array, even if nothing in it was masked.
    result_mask: Any = None  # The operation sets it, for a masked array, to mask its outputs.
