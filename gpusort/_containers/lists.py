"""Lists and other sequences. NumPy would drop the masks and nulls of the arrays in them."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from . import unpack as unpack_item
from .container import Container
from .table import Table, loss_of

_PLAIN = frozenset([bool, int, float, complex, str, bytes, np.ndarray])
_HOLD_NO_ARRAYS = (str, bytes, bytearray, memoryview, range, array)
_MOST_AXES = 64  # NumPy's limit, which also ends the search in a list that holds itself.


def is_list(cls: type) -> bool:
    """Whether NumPy converts instances item by item, as it does a list, a tuple or a deque."""
    is_sequence = issubclass(cls, Sequence) and not issubclass(cls, _HOLD_NO_ARRAYS)
    return is_sequence and not hasattr(cls, "__array__")


def unpack(items: Sequence[Any]) -> Container | Table | None:
    """The arrays in the list as one, or a Table that says why no array holds them exactly."""
    held = list(filter(unpack_item, _other_leaves(items)))
    if not held:
        return None
    are_ndarrays = [isinstance(it, np.ndarray) for it in held]  # Masked arrays and Quantities.
    stacked = _stack(items) if any(are_ndarrays) else np.asarray(items)
    if all(are_ndarrays):
        return unpack_item(stacked)
    converted, mask = np.asarray(stacked), np.zeros(stacked.shape, bool)
    for place, item in _parts(items):
        part = unpack_item(item) or Container(np.asarray(item))
        if isinstance(part, Table):
            if not part.objects:
                return Table((), part.obstacle)
            part = part.objects
        if loss := loss_of(part, np.asarray(converted[place], converted.dtype)):
            obstacle = f"in one array of {converted.dtype}, item {list(place)} would {loss}"
            return Table((), obstacle)
        if part.mask is not None:
            mask[place] = part.mask
    return unpack_item(stacked) or Container(converted, mask)


def with_exact_integers(x: Any) -> Any:
    """`x`, or its array if it is a plain list. That has the dtype that NumPy gives it, if exact.

    NumPy rounds to float64 a list of integers from both sides of 2**63, as hashes are, and one
    that has a float among them. Distinct ids would then be equal.
    """
    if not isinstance(x, list | tuple) or unpack(x) is not None:
        return x
    converted = np.asarray(x)
    if converted.dtype != np.float64 or not (is_large := np.abs(converted) >= 2**53).any():
        return converted
    items = np.array(x, object)
    items.flat = [it.item() if isinstance(it, np.generic) else it for it in items.flat]
    if (items[is_large] == converted[is_large]).all():  # Python compares them exactly.
        return converted
    are_unsigned = all(isinstance(it, int) and it >= 0 for it in items.flat)
    return items.astype(np.uint64) if are_unsigned else items


def _other_leaves(items: Sequence[Any]) -> Iterator[Any]:
    """What the nested lists hold, other than scalars and ndarrays."""
    lists = [items]
    for _ in range(_MOST_AXES):
        classes = set(map(type, chain.from_iterable(lists))) - _PLAIN
        classes = {it for it in classes if not issubclass(it, np.generic)}
        if not classes:
            return
        nested = set(filter(is_list, classes))
        others = [it for it in chain.from_iterable(lists) if type(it) in classes]
        lists = list({id(it): it for it in others if type(it) in nested}.values())
        yield from (it for it in others if type(it) not in nested)


def _parts(items: Any, place: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Any]]:
    """The arrays and the lists of plain numbers in nested lists, each after its index."""
    if is_list(type(items)) and any(map(unpack_item, _other_leaves(items))):
        for position, item in enumerate(items):
            yield from _parts(item, (*place, position))
    else:
        yield place, items


def _stack(items: Any) -> Any:
    """One array, by ``np.stack``. astropy overrides that to keep masks and convert units."""
    if not is_list(type(items)):
        return np.asanyarray(items)
    parts = [_stack(it) for it in items]
    if not any(isinstance(it, np.ma.MaskedArray) for it in parts):
        return np.stack(parts)
    # np.ma.masked is a plain float, which must decide neither the dtype nor the unit.
    known = next((it for it in parts if it is not np.ma.masked), np.zeros(()))
    data = [_data_of(known if it is np.ma.masked else it) for it in parts]
    masks = list(map(np.ma.getmaskarray, parts))
    return np.ma.MaskedArray(np.stack(data), np.stack(masks))


def _data_of(part: Any) -> Any:
    """The numbers beneath any mask: a Quantity if they have a unit, or else an ndarray."""
    data = np.ma.getdata(part)
    return data if unpack_item(data) else np.asarray(data)
