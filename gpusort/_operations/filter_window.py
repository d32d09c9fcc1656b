"""Turns a filter's arguments into its window and its constant."""

import operator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.exceptions import AxisError
from numpy.typing import NDArray

from .._arrays.checks import check_choice
from .._arrays.dispatch import refuse_missing
from .._support.warn import warn_caller
from .window import Border, Extent, Window

MODES = {
    "reflect": Border.REFLECT,
    "constant": Border.CONSTANT,
    "nearest": Border.NEAREST,
    "mirror": Border.MIRROR,
    "wrap": Border.WRAP,
    "grid-mirror": Border.REFLECT,
    "grid-constant": Border.CONSTANT,
    "grid-wrap": Border.WRAP,
}


def _one_or_each(given: Any) -> Any:
    """A sequence as a tuple, and anything else as it is."""
    return given if isinstance(given, str) or not np.iterable(given) else tuple(given)


def _for_each_axis(parameter: str, given: Any, count: int) -> tuple[Any, ...]:
    if not isinstance(given, tuple):
        return (given,) * count
    if len(given) != count:
        raise ValueError(
            f"{parameter} must have one entry for each of the {count} axes to filter, "
            f"not {len(given)}"
        )
    return given


def _integer(parameter: str, given: Any) -> int:
    try:
        return operator.index(given)
    except TypeError:
        raise ValueError(f"{parameter} must hold integers, not {given!r}") from None


def _checked_axes(given: Any, ndim: int) -> list[int]:
    """Counted from the front."""
    axes = [_integer("axes", it) for it in (given if isinstance(given, tuple) else [given])]
    for axis in axes:
        if not -ndim <= axis < ndim:
            raise AxisError(f"axis {axis} is out of range for an array of {ndim} dimensions")
    if len({axis % ndim for axis in axes}) < len(axes):
        raise ValueError(f"axes must be unique, not {tuple(axes)}")
    return [axis % ndim for axis in axes]


def _extent(size: Any, origin: Any, mode: Any, cuts_off: bool) -> Extent:
    check_choice("mode", mode, tuple(MODES))
    if (size := _integer("size", size)) < 1:
        raise ValueError(f"size must be at least 1, not {size}")
    before = size // 2 + _integer("origin", origin)
    if not 0 <= before < size:
        raise ValueError(
            f"invalid origin {origin}: for a size of {size} it must be from {-(size // 2)} to "
            f"{(size - 1) // 2}"
        )
    is_cut_off = cuts_off and MODES[mode] == Border.CONSTANT
    return Extent(size, before, Border.CUT_OFF if is_cut_off else MODES[mode])


@dataclass(frozen=True)
class Placement:
    """The arguments that place a filter's window. A tuple has an entry for each of `axes`."""

    size: Any
    footprint: NDArray[Any] | None
    mode: Any
    origin: Any
    axes: Any

    @classmethod
    def of(cls, size: Any, footprint: Any, mode: Any, origin: Any, axes: Any) -> Self:
        """From the arguments as they were given."""
        if footprint is not None:
            if size is not None:
                warn_caller(UserWarning("ignoring size because footprint is set"))
            refuse_missing("footprint", footprint)
            footprint = np.asarray(footprint)
            size = footprint.shape
        elif size is None:
            raise ValueError("a filter needs a size or a footprint")
        return cls(_one_or_each(size), footprint, *map(_one_or_each, (mode, origin, axes)))

    def window(self, ndim: int, cuts_off: bool) -> Window:
        """The window in an input of `ndim` axes. With `cuts_off`, that replaces the constant."""
        axes = range(ndim) if self.axes is None else _checked_axes(self.axes, ndim)
        footprint = self.footprint
        if footprint is not None and footprint.ndim != len(axes):
            raise ValueError(
                f"footprint.ndim ({footprint.ndim}) must match len(axes) ({len(axes)}), the "
                "number of axes to filter"
            )
        if footprint is not None and not footprint.size:
            raise ValueError(f"the footprint is empty: it has shape {footprint.shape}")
        given = (
            _for_each_axis(name, getattr(self, name), len(axes))
            for name in ("size", "origin", "mode")
        )
        extents = [Extent()] * max(ndim, 1)  # A scalar is filtered as an array of one.
        for axis, size, origin, mode in zip(axes, *given, strict=True):
            extents[axis] = _extent(size, origin, mode, cuts_off)
        box = Window(tuple(extents))  # This refuses a vast footprint before it is read.
        if footprint is None or footprint.all():
            return box
        if not footprint.any():
            raise ValueError("the footprint is empty: none of its cells is True")
        in_axis_order = footprint.astype(bool, copy=False).transpose(np.argsort(axes).tolist())
        return Window(box.extents, in_axis_order.reshape([it.size for it in extents]))


def is_nan(cval: Any) -> bool:
    """Whether `cval` is a NaN or NaT of any type."""
    return np.ndim(cval) == 0 and bool(cval != cval)


def constant_bits(cval: Any, dtype: np.dtype[Any]) -> int:
    """The bits of `cval` as an element of a dtype in the host's byte order."""
    if np.ndim(cval) != 0 or np.iscomplexobj(cval) or cval is None:
        raise ValueError(f"cval must be one real number, not {cval!r}")
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            element = _as_time(cval, dtype) if dtype.kind in "mM" else _as_number(cval, dtype)
    except (OverflowError, TypeError, ValueError):
        element = None
    if element is None:
        hint = "; NaN needs nan_policy='omit'" if is_nan(cval) else ""
        raise ValueError(f"an array of {dtype} cannot hold cval={cval!r}{hint}")
    return int(element.view(f"i{dtype.itemsize}"))


def _as_number(cval: Any, dtype: np.dtype[Any]) -> NDArray[Any] | None:
    if np.asarray(cval).dtype.kind in "mMSU":
        return None
    if dtype.kind not in "biu":
        return np.array(cval, dtype)
    exact = np.asarray(cval).item()  # Python compares integers with floats exactly.
    element = np.array(int(exact), dtype)
    return element if element.item() == exact else None


def _as_time(cval: Any, dtype: np.dtype[Any]) -> NDArray[Any] | None:
    """A plain number counts the dtype's units."""
    if is_nan(cval):
        return np.array("NaT", dtype)
    if np.asarray(cval).dtype.kind in "biuf":
        return _as_number(cval, np.dtype(np.int64))
    given = np.asarray(dtype.type(cval))
    element = given.astype(dtype)
    return element if element.astype(given.dtype) == given else None
