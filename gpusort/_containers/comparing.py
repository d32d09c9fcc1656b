"""Gives two containers keys that can be compared with each other, for the searches.

One container's keys mean nothing in another's terms if they are codes, or have another unit.
"""

import datetime as dt
import sys
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._extension import core
from . import unpack
from .columns import Categories, Coded, Zoned
from .container import Container
from .missing import nan_of, replace_missing
from .strings import Strings


def in_one_order(pair: Sequence[Container], deciders: Sequence[int]) -> list[Container]:
    """Containers whose keys order the elements of both together.

    Categories with a declared order impose it if they are the first of the `deciders`, which are
    positions in the pair. So do later ones, unless their labels are numbers.
    """
    pair = [_with_nan_like(it, other) for it, other in zip(pair, pair[::-1], strict=True)]
    for position in deciders:
        own = pair[position]
        has_order = isinstance(own, Categories) and own.is_declared
        if has_order and (position == deciders[0] or _numbers_in(own) is None):
            return [it if it is own else _as_codes_of(own, it) for it in pair]
    if (numbers := _as_numbers(pair)) is not None:
        return numbers
    labels = [Container(_labels_in(it), it.mask) for it in pair]
    # NumPy compares objects, also those beneath a mask, so any label that is there stands in.
    present = (it.keys.ravel()[:1] if it.mask is None else it.keys[~it.mask][:1] for it in labels)
    stand_in = next((it for it in present if it.size), np.zeros(1, object))
    return [
        it if it.mask is None else Container(np.where(it.mask, stand_in, it.keys), it.mask)
        for it in labels
    ]


def in_one_set(pair: Sequence[Container]) -> list[Container]:
    """Containers whose keys are equal where the elements are. They may have any order."""
    pair = [_from_objects(it) for it in pair]
    if (numbers := _as_numbers(pair)) is not None:
        return numbers
    elements, members = pair
    labels = _labels_in(members)
    listed = (labels if members.mask is None else labels[~members.mask]).ravel().tolist()
    codes = {label: code for code, label in enumerate(listed)}
    return [Container(_look_up(codes, elements), elements.mask), Container(np.arange(len(listed)))]


def key_of(container: Container, scalar: Any) -> Any:
    """A parameter such as a filter's `cval`, in the terms of the container's keys.

    Anything that has no such key is returned in a form that the operation refuses if it reads it.
    """
    given = unpack(scalar) or Container(np.asarray(scalar))
    is_number = type(given) is Container and given.keys.dtype.kind in "biuf"
    is_number = is_number or isinstance(scalar, int | Fraction | Decimal)  # NumPy sees objects.
    if scalar is None or (is_number and (container.keys_are_values or scalar != scalar)):
        return scalar
    if isinstance(container, Strings):  # Its keys are ranks, which a number must not pass for.
        return repr(scalar)
    try:
        own, other = in_one_order([container, given], [0])  # type: ignore[list-item]
    except TypeError:
        return repr(scalar)
    return other.keys[()] if own.keys is container.keys else repr(scalar)


def _as_numbers(pair: Sequence[Container]) -> list[Container] | None:
    """The two as numbers or times of one meaning, or None if either is anything else."""
    first, second = pair
    if type(first) is type(second) is Coded and first.name == second.name:  # Such as periods.
        return [first, second]
    numbers = [found for it in pair if (found := _numbers_in(it)) is not None]
    if len(numbers) < 2:
        return None
    first, second = numbers
    are_times = all(it.keys.dtype.kind == "M" for it in numbers)
    if are_times and isinstance(first, Zoned) != isinstance(second, Zoned):
        raise TypeError("times with a zone cannot be compared with times that have none")
    if (first.unit is None and second.unit is None) or first.unit is second.unit:
        return numbers
    units = sys.modules["astropy.units"]
    own, other = (units.one if it.unit is None else it.unit for it in numbers)
    if own == other:  # A conversion would turn integers into floats.
        return numbers
    return [first, Container(np.asarray(other.to(own, second.keys)), second.mask)]


def _numbers_in(container: Container) -> Container | None:
    found = container.decode() if isinstance(container, Coded) else container
    if found is not container and found is not None:
        return _numbers_in(found)
    return found if found is not None and core.has_kernel(found.keys.dtype) else None


def _labels_in(container: Container) -> NDArray[Any]:
    """The elements as NumPy would hold them. What is missing is arbitrary."""
    if not isinstance(container, Coded):
        return container.keys
    if isinstance(container, Categories) and container.count:
        return np.asarray(container.labels().take(container.keys, mode="clip"))
    everything = np.arange(np.prod(container.shape, dtype=int))
    return np.asarray(container.take(everything, None)).reshape(container.shape)


def _look_up(codes: dict[Any, int], container: Container) -> NDArray[np.intp]:
    """The code of each element, or -1."""
    is_coded = isinstance(container, Categories) and container.count
    labels = container.labels() if is_coded else _labels_in(container)  # type: ignore[attr-defined]
    found = np.array([codes.get(it, -1) for it in labels.ravel().tolist()], np.intp)
    return found.take(container.keys, mode="clip") if is_coded else found.reshape(labels.shape)


def _as_codes_of(categories: Any, other: Container) -> Container:
    codes = {label: code for code, label in enumerate(categories.labels().tolist())}
    keys = np.asarray(_look_up(codes, other))
    is_unknown = (keys < 0) if other.mask is None else (keys < 0) & ~other.mask
    if is_unknown.any():
        label = _labels_in(other)[is_unknown].tolist()[0]
        raise TypeError(
            f"{label!r} is not one of the categories, so it has no place in their order"
        )
    return Container(keys.astype(categories.keys.dtype), other.mask)


def _with_nan_like(container: Container, other: Container) -> Container:
    """As `_from_objects`. Beside floats or times with no mask, None and NaT mean their NaN."""
    found = _from_objects(container)
    if found is container or found.mask is None or not other.is_plain:
        return found
    keys = np.zeros(found.shape, other.keys.dtype) if found.mask.all() else found.keys
    nan = nan_of(keys.dtype)
    if nan is None or keys.dtype.kind != other.keys.dtype.kind or isinstance(found, Zoned):
        return found
    return Container(replace_missing(keys, found.mask, nan))


def _from_objects(container: Container) -> Container:
    """Scalars such as Timestamps, Periods and None, which NumPy has taken for mere objects."""
    if type(container) is not Container or container.keys.dtype != object:
        return container
    items = [it.as_py() if hasattr(it, "as_py") else it for it in container.keys.ravel().tolist()]
    mask = np.array([it is None or repr(it) in ("NaT", "<NA>") for it in items], bool)
    present = [it for it, is_missing in zip(items, mask, strict=True) if not is_missing]
    if not present:
        return Container(np.zeros(container.shape, bool), mask.reshape(container.shape))
    items = [present[0] if is_missing else it for it, is_missing in zip(items, mask, strict=True)]
    found = _column_of(items) or Container(np.fromiter(items, object, len(items)))
    found.keys = found.keys.reshape(container.shape)
    found.mask = mask.reshape(container.shape) if mask.any() else None
    return found


def _column_of(items: list[Any]) -> Any:
    """The container of scalars that are all of one kind that has a kernel, or else None."""
    classes = {type(it) for it in items}
    if classes <= {bool, int} or classes == {float}:
        numbers = np.array(items)
        return Container(numbers) if numbers.tolist() == items or float in classes else None
    if len(classes) > 1:
        return None
    if type(items[0]).__name__ in ("Timestamp", "Timedelta", "Period") and "pandas" in sys.modules:
        found = unpack(sys.modules["pandas"].array(items))
        return found if isinstance(found, Container) and found.restores_keys else None
    if classes == {dt.datetime} and all(it.tzinfo for it in items):
        utc = np.array([it.astimezone(dt.UTC).replace(tzinfo=None) for it in items], "M8[us]")
        return Zoned(utc, None, lambda keys, mask: keys)
    is_time = classes & {dt.datetime, dt.date, dt.timedelta}
    if is_time and not any(getattr(it, "tzinfo", None) for it in items):
        return Container(np.array(items, "m8" if dt.timedelta in classes else "M8"))
    return None
