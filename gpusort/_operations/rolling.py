"""Rolling medians, quantiles and ranks along one axis, with windows placed as in pandas."""

import operator
from dataclasses import dataclass
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, NDArray

from .._arrays.array_kind import WithKernels
from .._arrays.checks import check_choice
from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import refuse_missing, submit
from .._arrays.request import VALUES
from .._devices.listing import DeviceLike
from . import quantiles, rankdata
from .window import Border, Extent, Statistic, Window, WindowOperation, plain

RANK_METHODS = rankdata.METHODS[:3]
_FLOAT64 = np.dtype(np.float64)


def rolling_median(
    a: ArrayLike | DeviceArray,
    window: SupportsIndex,
    *,
    axis: SupportsIndex = -1,
    min_periods: SupportsIndex | None = None,
    center: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Any:
    """Return the median of a window that slides along an axis.

    Each result has the bits of `nanmedian` of its window. NaN, NaT, nulls and masked elements are
    skipped. Infinities count, unlike in pandas.

    Parameters
    ----------
    a : array_like or DeviceArray
        Of a dtype that has a kernel.
    window : int
        Its length, from 1. The ends of the axis cut it off, so it may be longer than the axis. Up
        to 2**24 elements may be left.
    axis : int, optional
        The axis to slide along.
    min_periods : int, optional
        A window with fewer values than this gives NaN or NaT. By default it is `window`, and 0
        counts as 1.
    center : bool, optional
        Centre each window on its element, with ``window // 2`` elements before it. By default the
        element ends its window.
    out : ndarray or DeviceArray, optional
        Receives the result, whose shape and dtype it must have. It may overlap `a`.
    device : str, optional
        As for `sort`.

    Returns
    -------
    ndarray or DeviceArray
        In the shape of `a`. Floats and times keep their dtype; integers and bools give float64.

    Examples
    --------
    >>> gpusort.rolling_median([3, 4, 90, 5, 6, 7], 3)
    array([nan, nan,  4.,  5.,  6.,  6.])
    >>> gpusort.rolling_median([3, 4, 90, 5, 6, 7], 3, min_periods=1, center=True)
    array([3.5, 4. , 5. , 6. , 6. , 6.5])
    """
    span = Span.of(window, axis, min_periods, center)
    operation = RollingQuantiles("rolling_median", span, np.array(0.5), None)
    return submit(VALUES, a, axis, operation=operation, out=out, device=device)[0]


def rolling_quantile(
    a: ArrayLike | DeviceArray,
    q: ArrayLike,
    window: SupportsIndex,
    *,
    axis: SupportsIndex = -1,
    method: str = "linear",
    min_periods: SupportsIndex | None = None,
    center: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Any:
    """Return quantiles of a window that slides along an axis.

    Each result has the bits of `nanquantile` of its window, for a `q` that is a Python float.
    Several quantiles in one call share the sorting.

    Parameters
    ----------
    a : array_like or DeviceArray
        As for `rolling_median`.
    q : float or array_like of float
        From 0 to 1.
    window, axis
        As for `rolling_median`.
    method : str, optional
        Any of the 13 that `quantile` takes.
    min_periods, center, out, device
        As for `rolling_median`.

    Returns
    -------
    ndarray or DeviceArray
        With the axes of `q`, and then those of `a`. The dtype is as for `rolling_median`.

    Examples
    --------
    >>> gpusort.rolling_quantile([3, 4, 90, 5, 6, 7], [0.25, 0.75], 5)
    array([[nan, nan, nan, nan,  4.,  5.],
           [nan, nan, nan, nan,  6.,  7.]])
    """
    check_choice("method", method, quantiles.METHODS)
    span = Span.of(window, axis, min_periods, center)
    operation = RollingQuantiles("rolling_quantile", span, _probabilities(q), method)
    return submit(VALUES, a, axis, operation=operation, out=out, device=device)[0]


def rolling_rank(
    a: ArrayLike | DeviceArray,
    window: SupportsIndex,
    *,
    axis: SupportsIndex = -1,
    method: str = "average",
    descending: bool | None = None,
    min_periods: SupportsIndex | None = None,
    out: Any = None,
    device: DeviceLike = None,
) -> Any:
    """Return the rank of each element, from 1, in the window that it ends.

    NaN, NaT, nulls and masked elements are skipped, and their own rank is NaN.

    Parameters
    ----------
    a, window, axis
        As for `rolling_median`.
    method : {'average', 'min', 'max'}, optional
        Equal elements get the mean, the least or the greatest of their ranks.
    descending : bool, optional
        Give the largest element rank 1.
    min_periods, out, device
        As for `rolling_median`.

    Returns
    -------
    ndarray or DeviceArray
        Of float64, in the shape of `a`.

    Examples
    --------
    >>> gpusort.rolling_rank([3, 4, 90, 5, 5, 7], 3)
    array([nan, nan, 3. , 2. , 1.5, 3. ])
    """
    check_choice("method", method, RANK_METHODS)
    span = Span.of(window, axis, min_periods, center=False)
    operation = RollingRanks("rolling_rank", span, method, bool(descending))
    return submit(VALUES, a, axis, operation=operation, out=out, device=device)[0]


def _probabilities(q: Any) -> NDArray[np.float64]:
    refuse_missing("q", q)
    given = np.asarray(q)
    quantiles.check_real(q, given.dtype)
    given = given.astype(_FLOAT64)
    quantiles.check_range(q, given, most=1)
    return given


@dataclass(frozen=True)
class Span:
    """A rolling window, before the ends of the axis cut it off."""

    axis: int
    before: int  # Elements on either side of its own.
    after: int
    min_count: int

    @classmethod
    def of(cls, window: Any, axis: Any, min_periods: Any, center: bool) -> Self:
        """From the arguments as they were given."""
        if (length := operator.index(window)) < 1:
            raise ValueError(f"window must be at least 1, not {length}")
        least = length if min_periods is None else operator.index(min_periods)
        if not 0 <= least <= length:
            raise ValueError(f"min_periods must be from 0 to the window, {length}, not {least}")
        before = length // 2 if center else length - 1
        return cls(operator.index(axis), before, length - 1 - before, max(least, 1))


@dataclass
class Rolling(WindowOperation):
    name: str
    span: Span

    @property
    def skips_nan(self) -> bool:
        return True

    def window_for(self, shape: tuple[int, ...]) -> Window:
        axis = normalize_axis_index(self.span.axis, len(shape))
        reach = max(shape[axis] - 1, 0)  # No element is farther away.
        before, after = min(self.span.before, reach), min(self.span.after, reach)
        extents = [Extent()] * len(shape)
        extents[axis] = Extent(before + 1 + after, before, Border.CUT_OFF)
        return Window(tuple(extents))

    def fill(self, request: WithKernels, window: Window, result: Any, *statistic: Any) -> None:
        """Have the core write `result`."""
        min_count = min(self.span.min_count, window.cells + 1)
        mask = None if request.mask is None else request.apart_from_out(request.mask)
        parameters = window.parameters(*statistic, min_count=min_count)
        request.operate("windows", [request.apart_from_out(request.a), mask], [result], parameters)


@dataclass
class RollingQuantiles(Rolling):
    q: NDArray[np.float64]
    method: str | None  # None for the median.

    is_statistic = True

    @property
    def picks(self) -> bool:
        return self.method in quantiles.PICKING_METHODS

    @property
    def results_per_element(self) -> int:
        return self.q.size

    def serve(self, request: WithKernels) -> tuple[Any]:
        a, q = plain(request.a), self.q
        window = self.window_for(a.shape)
        dtype = _FLOAT64 if a.dtype.kind in "biu" else a.dtype.newbyteorder("=")
        output = request.output(a, q.shape + a.shape, dtype, "K")
        # Joining several axes of `q` would copy an `out` whose strides are unusual.
        is_copied = q.ndim > 1 and isinstance(request.out, np.ndarray)
        result = request.blank(output.shape, dtype) if is_copied else plain(output)
        method = quantiles.method_number(self.method)
        planes = result.reshape(q.size, *a.shape)
        self.fill(request, window, planes, Statistic.QUANTILES, method, q.ravel())
        if is_copied:
            request.cast_into(result, output)
        return (output,)


@dataclass
class RollingRanks(Rolling):
    method: str
    descending: bool

    def serve(self, request: WithKernels) -> tuple[Any]:
        a = plain(request.a)
        window = self.window_for(a.shape)
        output = request.output(a, a.shape, _FLOAT64, "K")
        method = RANK_METHODS.index(self.method)
        self.fill(request, window, output, Statistic.RANK_OF_ELEMENT, method, self.descending)
        return (output,)
