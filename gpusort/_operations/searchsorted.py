"""Where values belong in sorted rows, and in bins."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from .._arrays.array_kind import WithKernels
from .._arrays.checks import check_choice
from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import refuse_missing, submit
from .._arrays.request import VALUES
from .._arrays.searching import Comparison, KernelSearch, NumpySearch, Operand, operands_of
from .._containers import Container
from .._containers.comparing import in_one_order
from .._containers.lists import with_exact_integers
from .._devices.listing import DeviceLike


def searchsorted(
    a: ArrayLike | DeviceArray,
    v: ArrayLike | DeviceArray,
    side: str = "left",
    sorter: ArrayLike | DeviceArray | None = None,
    *,
    axis: SupportsIndex = -1,
    device: DeviceLike = None,
) -> Any:
    """Find where values would go in a sorted array, as ``np.searchsorted`` does, or in many rows.

    The order is that of `sort`: NaN and NaT are greater than all else, and only what is missing
    follows them. Different dtypes are compared exactly, such as uint64 with int64, 64-bit integers
    with floats, and times in different units. A few values take logarithmic time, however long the
    array is.

    Parameters
    ----------
    a : array_like or DeviceArray
        Sorted along `axis`. If it is not, the positions are meaningless, but within its length.
    v : array_like or DeviceArray
        The values. For a 1-D `a` they have any shape. Otherwise they have as many axes as `a`, each
        row is searched for in the matching row of `a`, and the other axes broadcast.
    side : {'left', 'right'}, optional
        Whether a value goes before or after the elements that equal it.
    sorter : array_like or DeviceArray, optional
        Integers in the shape of `a` that sort it, as from `argsort`. On the host, an index that is
        read and is out of range is a ValueError.
    axis : int, optional
        The axis along which `a` is sorted.
    device : str, optional
        As for `sort`. If any of the arrays is on a GPU, the others are copied there.

    Returns
    -------
    ndarray, integer or DeviceArray
        The positions, as intp, with the length of `v` along `axis`.

    Examples
    --------
    >>> gpusort.searchsorted([10, 20, 30], [5, 20, 25.5])
    array([0, 1, 2])
    >>> gpusort.searchsorted([[10, 20, 30], [1, 2, 3]], [[2, 20]], side="right")
    array([[0, 2],
           [2, 3]])
    """
    if not isinstance(side, str):
        raise TypeError(f"side must be a string, not {type(side).__name__}")
    check_choice("side", side, ("left", "right"))
    refuse_missing("sorter", sorter)
    a, v = with_exact_integers(a), with_exact_integers(v)
    search = SearchSorted(side == "right")
    (positions,) = submit(VALUES, a, axis, operation=search, operands=(v, sorter), device=device)
    return _scalar_if_0d(positions)


def digitize(
    x: ArrayLike | DeviceArray,
    bins: ArrayLike | DeviceArray,
    right: bool = False,
    *,
    device: DeviceLike = None,
) -> Any:
    """Return the number of the bin that each value falls in, as ``np.digitize`` does.

    Values and edges are compared as by `searchsorted`, so they may be times, and NaN falls beyond
    the greatest edge.

    Parameters
    ----------
    x : array_like or DeviceArray
        The values, in any shape.
    bins : array_like or DeviceArray
        The edges: 1-D, and either rising or falling. Bin 0 lies before the first edge, and bin
        ``len(bins)`` after the last.
    right : bool, optional
        Whether a bin includes its greater edge instead of its lesser one.
    device : str, optional
        As for `searchsorted`.

    Returns
    -------
    ndarray, integer or DeviceArray
        Of intp, in the shape of `x`.

    Examples
    --------
    >>> gpusort.digitize([0.2, 6.4, 3.0, 1.0], [0, 1, 2.5, 4])
    array([1, 4, 3, 2])
    """
    x, bins = with_exact_integers(x), with_exact_integers(bins)
    search = Digitize(is_right=not right)
    (positions,) = submit(VALUES, x, -1, operation=search, operands=(bins,), device=device)
    return _scalar_if_0d(positions)


def _scalar_if_0d(positions: Any) -> Any:
    return positions[()] if isinstance(positions, np.ndarray) and not positions.ndim else positions


@dataclass
class SearchSorted(Comparison):
    is_right: bool
    counts_from_end: bool = False

    name = "searchsorted"

    def in_common_terms(self, pair: Sequence[Container]) -> Sequence[Container]:
        return in_one_order(pair, deciders=[0])

    def with_kernel(self, request: WithKernels) -> tuple[Any, ...]:
        a, v, sorter, axis = self._arguments(request)
        search = KernelSearch(self.is_right, self.counts_from_end, sorter, axis, request)
        return (search.positions(a, v),)

    def without_kernel(self, request: Any) -> tuple[Any, ...]:
        a, v, sorter, axis = self._arguments(request)
        return (NumpySearch(self.is_right, self.counts_from_end, sorter, axis).positions(a, v),)

    def _arguments(self, request: Any) -> tuple[Operand, Operand, Any, int]:
        """The sorted rows, the queries, the sorter and the axis, once they are checked."""
        (a, v), sorter = operands_of(request), request.operands[1]
        shape = a.keys.shape
        if not shape:
            raise ValueError("a must have at least one axis")
        if len(shape) > 1 and v.keys.ndim != len(shape):
            raise ValueError(f"a has {len(shape)} axes, so v needs as many, not {v.keys.ndim}")
        if sorter is not None and sorter.size and sorter.dtype.kind not in "iu":
            raise TypeError(f"sorter must only contain integers, not {sorter.dtype}")
        if sorter is not None and sorter.shape != shape:
            raise ValueError(f"sorter has shape {sorter.shape}, but a has shape {shape}")
        return a, v, sorter, normalize_axis_index(request.axis, len(shape))


class Digitize(SearchSorted):
    name = "digitize"

    def in_common_terms(self, pair: Sequence[Container]) -> Sequence[Container]:
        return in_one_order(pair, deciders=[1, 0])

    def _arguments(self, request: Any) -> tuple[Operand, Operand, Any, int]:
        x, bins = operands_of(request)
        if "c" in (x.keys.dtype.kind, bins.keys.dtype.kind):
            raise TypeError("x and bins may not be complex")
        if bins.keys.ndim != 1:
            raise ValueError(f"bins must be one-dimensional, not of shape {bins.keys.shape}")
        edges = Operand(np.asarray(bins.keys), bins.mask)
        if _is_rising(edges):
            return bins, x, None, 0
        reverse = edges.apply(np.flip)
        if not _is_rising(reverse):
            raise ValueError("bins must be monotonically increasing or decreasing")
        self.counts_from_end = True
        return reverse, x, None, 0


def _is_rising(edges: Operand) -> bool:
    """Whether no edge is greater than the next, in the order of `sort`."""
    keys, mask = edges
    if mask is not None:
        keys = keys[: keys.size - np.count_nonzero(mask)]
        if mask[: keys.size].any():
            return False
    with np.errstate(invalid="ignore"):
        return bool(np.all((keys[:-1] <= keys[1:]) | (keys[1:] != keys[1:])))
