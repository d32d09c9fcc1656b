"""Tables, whose columns may differ in dtype, so that one NumPy array may not hold them exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .columns import Coded, Zoned
from .container import Container
from .missing import nan_of


@dataclass(frozen=True)
class Table:
    """A table whose columns make no array that has a kernel, so it is served column by column.

    Attributes
    ----------
    columns : sequence of Container
        Each runs along axis 0. There are none for a list, whose items run along another.
    obstacle : str
        Why it is not one array, as a clause for an error message.
    objects : Container or None
        The whole of it, if an array of objects holds it exactly.
    """

    columns: Sequence[Container]
    obstacle: str = ""
    objects: Container | None = None

    def as_one_array(self, table: object) -> Container:
        """The container for a call that cannot go by columns, or else a TypeError."""
        if self.objects:
            return self.objects
        raise TypeError(
            f"{self.obstacle}. So of this {type(table).__name__}, pass one column at a time"
            + ", or ask for indices, ranks or statistics along axis 0" * bool(self.columns)
        )


def unpack_table(
    table: Any, columns: Sequence[Any], names: Sequence[Any] = ()
) -> Container | Table:
    """One container if NumPy's conversion of the table keeps each column's values and order."""
    converted = np.asarray(table)
    if converted.shape[1:] != (len(columns),):
        return Container(converted)
    for position, column in enumerate(columns):
        if loss := loss_of(column, converted[:, position]):
            name = names[position] if len(names) else position
            obstacle = f"in one array of {converted.dtype}, column {name!r} would {loss}"
            return Table(columns, obstacle)
    if converted.dtype == object:
        return Table(columns, objects=Container(converted))
    if all(it.mask is None for it in columns):
        return Container(converted)
    masks = [np.zeros(it.shape, bool) if it.mask is None else it.mask for it in columns]
    return Container(converted, np.stack(masks, 1))


def loss_of(column: Container, converted: NDArray[Any]) -> str:
    """What NumPy's conversion would do to a column, as a verb phrase. Empty if it is exact."""
    if column.mask is not None and not column.is_masked and nan_of(converted.dtype) is None:
        return "lose its nulls"
    present: Any = ... if column.mask is None else ~column.mask
    converted = converted[present]
    if not column.keys_are_values and not isinstance(column, Coded):  # NumPy's own strings.
        return ""
    if isinstance(column, Coded):
        labels = column.decode() if converted.dtype.kind not in "OU" else None
        if labels is not None and (loss := _loss_of_numbers(labels.keys[present], converted)):
            return loss
        is_text = not column.restores_keys  # Its library compares it as Python does.
        return "" if is_text or _agree(column.keys[present], converted) else "lose its order"
    if isinstance(column, Zoned) and converted.dtype != object:
        return "lose its time zone"
    return _loss_of_numbers(column.keys[present], converted)


def _loss_of_numbers(own: NDArray[Any], converted: NDArray[Any]) -> str:
    if converted.dtype == object:  # Python's comparisons are exact, but give NaN no place.
        return "have a NaN among objects" if (own != own).any() else ""
    if own.dtype == converted.dtype:
        return ""
    if not np.can_cast(own.dtype, converted.dtype, "same_kind") or converted.dtype.kind in "SU":
        return "lose its dtype"
    with np.errstate(invalid="ignore"):  # The greatest integers round to a float beyond them.
        is_exact = np.array_equal(converted.astype(own.dtype), own, equal_nan=True)
    if is_exact and own.dtype.kind in "iu" and converted.dtype.kind == "f" and own.size:
        is_exact = int(converted.max()) == int(own.max())  # Some processors saturate that cast.
    return "" if is_exact else "be rounded"


def _agree(codes: NDArray[Any], labels: NDArray[Any]) -> bool:
    """Whether the labels rise with their codes."""
    distinct = labels[np.unique(codes, return_index=True)[1]]
    try:
        return bool((distinct[1:] > distinct[:-1]).all())
    except TypeError:  # Categories need not be comparable.
        return False
