"""Lists and tuples. NumPy's conversion would drop the masks and nulls of the arrays in them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from . import unpack as unpack_item
from .container import Container
from .table import Table, unpack_table

_PLAIN = frozenset([bool, int, float, complex, str, bytes, np.ndarray])
_MOST_AXES = 64  # NumPy's limit, which also ends the search in a list that holds itself.


def unpack(items: Sequence[Any]) -> Container | Table | None:
    """Masked arrays or Quantities are stacked into one, and columns make a table."""
    held = [it for it in _other_leaves(items) if isinstance(unpack_item(it), Container)]
    if not held:
        return None
    if any(isinstance(it, np.ndarray) for it in held):
        return unpack_item(_stack(items))
    columns = [unpack_item(it) or Container(np.asarray(it)) for it in items]
    if all(isinstance(it, Container) and len(it.shape) == 1 for it in columns):
        return unpack_table(items, columns, axis=1)
    return None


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
        others = [it for it in chain.from_iterable(lists) if type(it) in classes]
        lists = list({id(it): it for it in others if isinstance(it, list | tuple)}.values())
        yield from (it for it in others if not isinstance(it, list | tuple))


def _stack(items: Any) -> Any:
    if not isinstance(items, list | tuple):
        return items
    parts = [_stack(it) for it in items]
    if not any(isinstance(it, np.ma.MaskedArray) for it in parts):
        return np.stack(parts)  # astropy overrides this to keep its masks and convert its units.
    # np.ma.masked is a float, which must not decide the dtype.
    known = next((it for it in parts if it is not np.ma.masked), np.ma.masked)
    hidden = np.ma.masked_all((), np.asarray(known).dtype)
    return np.ma.stack([hidden if it is np.ma.masked else it for it in parts])
