"""Medians, quantiles and percentiles."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays.array_kind import WithKernels
from .._arrays.checks import cast_into
from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import as_native, submit
from .._arrays.in_dask import is_dask_array
from .._arrays.locality import Reduction
from .._arrays.operation import WithFallback
from .._arrays.reduced_axes import Axes, bare_rows, find_reduced_axes
from .._arrays.request import CONSTANT, VALUES, Request
from .._devices.listing import DeviceLike
from .._support import numpys
from .._support.warn import warn_caller
from .groups import GroupsLike, grouping_for
from .quantile_dtype import quantile_dtype
from .quantile_lookup import QuantileLookup
from .quantile_weights import weights_of

# In the order of gs_quantile_method, which ends with the median.
METHODS = (
    *("inverted_cdf", "averaged_inverted_cdf", "closest_observation"),
    *("interpolated_inverted_cdf", "hazen", "weibull", "linear", "median_unbiased"),
    *("normal_unbiased", "lower", "higher", "midpoint", "nearest"),
)
PICKING_METHODS = frozenset(["inverted_cdf", "closest_observation", "lower", "higher", "nearest"])
_FLOAT64 = np.dtype(np.float64)
_ONE_HALF = np.float64(0.5)
# NumPy's default, which libraries that wrap its functions pass on. It is true as a bool.
_NOT_GIVEN = inspect.signature(np.nanmedian).parameters["keepdims"].default


def quantile(
    a: ArrayLike | DeviceArray,
    q: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> Any:
    """Return quantiles along the given axes, as ``np.quantile`` does.

    Parameters
    ----------
    a : array_like or DeviceArray
        A row that holds a NaN gives NaN. Masked elements do not count.
    q : float or array_like of float
        The probabilities, each from 0 to 1.
    axis : int or tuple of int, optional
        The axes to reduce. By default all of them.
    out : ndarray or DeviceArray, optional
        Where the result goes. It has the result's shape, and a dtype of the same kind or a wider.
    overwrite_input : bool, optional
        NumPy's permission to change `a`, which is never needed.
    method : str, optional
        Any of NumPy's 13.
    keepdims : bool, optional
        Keep the reduced axes, with length 1.
    weights : array_like, optional
        Only for host arrays, with ``method="inverted_cdf"``. A quantile is then the first element
        in order at which the running share of the weights reaches `q`, and is never one of no
        weight. They have the shape of `a`, or of its reduced axes. Weights that are negative or not
        finite, or all zero in a row, are a ValueError. A missing weight is zero.
    offsets : array_like of int, optional
        Reduce each of the ragged rows that they make, as for `sort`. An empty one gives NaN.
    by : array_like or Groups, optional
        A label for each position along `axis`, in any order. That axis is replaced by one of the
        groups, in the order of their labels. See `groups`.
    device : str or Device, optional
        As for `sort`. ``"auto"`` keeps a host array on the CPU.

    Returns
    -------
    scalar, ndarray or DeviceArray
        With the axes of `q`, then the remaining axes of `a`, or one for its ragged rows.

    Examples
    --------
    >>> gpusort.quantile([[1, 2, 9], [4, 0, 2]], [0.25, 0.5], axis=1)
    array([[1.5, 1. ],
           [2. , 2. ]])
    """
    operation = _check("quantile", q, method, keepdims)
    return _reduce(operation, a, axis, out, offsets, by, device, weights)


def nanquantile(
    a: ArrayLike | DeviceArray,
    q: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> Any:
    """Return quantiles that ignore NaN, as ``np.nanquantile`` does.

    Parameters
    ----------
    a, q, axis, out, overwrite_input, method, keepdims, weights, offsets, by, device
        As for `quantile`.

    Returns
    -------
    scalar, ndarray or DeviceArray
        NaN, with a RuntimeWarning, for a row that holds nothing else.

    Examples
    --------
    >>> gpusort.nanquantile([1, np.nan, 3, 5], [0.25, 0.5])
    array([2., 3.])
    """
    operation = _check("nanquantile", q, method, keepdims)
    return _reduce(operation, a, axis, out, offsets, by, device, weights)


def percentile(
    a: ArrayLike | DeviceArray,
    q: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> Any:
    """Return percentiles along the given axes, as ``np.percentile`` does.

    Parameters
    ----------
    a, axis, out, overwrite_input, method, keepdims, weights, offsets, by, device
        As for `quantile`.
    q : float or array_like of float
        The percentages, each from 0 to 100.

    Returns
    -------
    scalar, ndarray or DeviceArray

    Examples
    --------
    >>> gpusort.percentile([4, 1, 3, 2, 8, 6], 50, offsets=[0, 4, 4, 6])
    array([2.5, nan, 7. ])
    """
    operation = _check("percentile", q, method, keepdims)
    return _reduce(operation, a, axis, out, offsets, by, device, weights)


def nanpercentile(
    a: ArrayLike | DeviceArray,
    q: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> Any:
    """Return percentiles that ignore NaN, as ``np.nanpercentile`` does.

    Parameters
    ----------
    a, axis, out, overwrite_input, method, keepdims, weights, offsets, by, device
        As for `quantile`.
    q : float or array_like of float
        The percentages, each from 0 to 100.

    Returns
    -------
    scalar, ndarray or DeviceArray
        NaN, with a RuntimeWarning, for a row that holds nothing else.

    Examples
    --------
    >>> gpusort.nanpercentile([1, np.nan, 3, 5], [25, 50])
    array([2., 3.])
    """
    operation = _check("nanpercentile", q, method, keepdims)
    return _reduce(operation, a, axis, out, offsets, by, device, weights)


def median(
    a: ArrayLike | DeviceArray,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
    *,
    offsets: ArrayLike | DeviceArray | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> Any:
    """Return the median along the given axes, as ``np.median`` does.

    Parameters
    ----------
    a, axis, out, overwrite_input, keepdims, offsets, by, device
        As for `quantile`.

    Returns
    -------
    scalar, ndarray or DeviceArray

    Examples
    --------
    >>> gpusort.median([[1, 9, 3], [4, 0, 2]], axis=1)
    array([3., 2.])
    >>> gpusort.median([1, 20, 3, 22], by=["a", "b", "a", "b"])
    array([ 2., 21.])
    """
    return _reduce(Quantiles("median", keepdims), a, axis, out, offsets, by, device)


def nanmedian(
    a: ArrayLike | DeviceArray,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
    *,
    offsets: ArrayLike | DeviceArray | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> Any:
    """Return the median that ignores NaN, as ``np.nanmedian`` does.

    Parameters
    ----------
    a, axis, out, overwrite_input, keepdims, offsets, by, device
        As for `quantile`.

    Returns
    -------
    scalar, ndarray or DeviceArray
        NaN, with a RuntimeWarning, for a row that holds nothing else.

    Examples
    --------
    >>> gpusort.nanmedian([[1, np.nan, 3], [4, 0, 2]], axis=1)
    array([2., 2.])
    """
    return _reduce(Quantiles("nanmedian", keepdims), a, axis, out, offsets, by, device)


@dataclass(slots=True)
class Quantiles(WithFallback):
    """What NumPy's function of this name computes. The median has no `q` and no `method`."""

    name: str
    keepdims: bool = False
    q: Any = None  # As it was given.
    method: str | None = None
    probabilities: Any = _ONE_HALF  # `q` as floats from 0 to 1.
    obstacle: str = ""
    warning: str = ""  # Set by `serve`.

    is_statistic = True
    takes_masks = True

    @property
    def picks(self) -> bool:
        return self.method in PICKING_METHODS

    @property
    def skips_nan(self) -> bool:
        return self.name.startswith("nan")

    def locality(self, shape: tuple[int, ...]) -> Reduction:
        if self.obstacle or not self.probabilities.size:
            return Reduction(self.keepdims)
        return Reduction(
            self.keepdims, QuantileLookup(method_number(self.method), self.probabilities.ravel())
        )

    def work(self, request: WithKernels) -> str:
        return "a statistic costs less than a transfer"

    def without_kernel(self, request: Request) -> tuple[Any]:
        options = {"q": self.q, "method": self.method} if self.method else {}
        function = getattr(numpys, self.name)
        if request.operands:
            if request.mask is not None:
                raise TypeError(f"weights with a mask need a kernel for {request.a.dtype} and q")
            options["weights"] = (
                weights_of(request) if request.operand_masks else request.operands[0]
            )
        if request.mask is None:
            result = function(request.a, axis=request.axis, keepdims=self.keepdims, **options)
        else:
            result = self._of_each_masked_row(partial(function, **options), request)
        self._mask_bare_rows(request)
        return (result if request.out is None else cast_into(request.out, result),)

    def _of_each_masked_row(self, function: Callable[..., Any], request: Request) -> Any:
        """NumPy's statistics know no masks, so each is given what is left of one row."""
        axes, kept, shape = find_reduced_axes(cast(WithKernels, request), self.keepdims)
        last = range(-len(axes), 0)
        a, mask = (np.moveaxis(it, axes, last) for it in (request.a, request.mask))
        found = {it: function(a[it][~mask[it]]) for it in np.ndindex(kept) if not mask[it].all()}
        dtype = np.result_type(np.float16, *{np.asarray(it).dtype for it in found.values()})
        result = np.full(np.shape(self.q) + kept, np.nan, dtype)
        for row, statistic in found.items():
            result[..., *row] = statistic
        if self.skips_nan and len(found) < math.prod(kept):
            self.warning = "All-NaN slice encountered"
        return result.reshape(np.shape(self.q) + shape)[()]

    def _mask_bare_rows(self, request: Request, may_have_any: bool = True) -> None:
        """A masked array gives one, unless its masked elements are to count as NaN."""
        if request.is_masked and not self.skips_nan:
            request.result_mask = may_have_any and bare_rows(request, self.keepdims)

    def serve(self, request: WithKernels) -> tuple[Any]:
        a, q, weights = request.a, self.probabilities, weights_of(request)
        axes, kept, shape = find_reduced_axes(request, self.keepdims)
        if isinstance(a, np.matrix) and not self.method and len(kept) == 1:
            axes, kept, shape = find_reduced_axes(request, keepdims=True)
        skips_nan, is_masked = self.skips_nan, request.is_masked or request.mask is not None
        has_empty_rows = request.offsets is None and a.size == 0 and 0 not in kept
        dtype = quantile_dtype(self.name, a.dtype, self.q, self.method)
        if a.dtype.kind in "biu" and (
            request.offsets is not None
            or (is_masked and skips_nan)
            or (has_empty_rows and dtype.kind != "f")
        ):
            dtype = _FLOAT64  # It must be able to hold NaN.

        result = request.blank((q.size, *kept), dtype)
        if a.size and result.size:
            inputs = np.asarray(a) if isinstance(a, np.ndarray) else a, request.mask, weights
            has_bare_rows = (
                request.reduce(
                    "quantiles" if weights is None else "weighted_quantiles",
                    inputs,
                    (result,),
                    (method_number(self.method), skips_nan, q.ravel()),
                    axes=axes,
                    wants_report=skips_nan or is_masked,
                )
                != 0
            )
        else:
            missing = "NaT" if dtype.kind in "mM" else np.nan if result.size else 0
            type(request)(CONSTANT, result, constant=missing, device=request.device).fill()
            has_bare_rows = has_empty_rows
        if has_empty_rows and (skips_nan or not is_masked):
            self.warning = "Mean of empty slice"
        elif has_bare_rows and skips_nan:
            self.warning = "All-NaN slice encountered"

        result = result.reshape(q.shape + shape)
        self._mask_bare_rows(request, has_bare_rows or request.offsets is not None)
        if request.out is not None:
            return (request.cast_into_out(result),)
        if isinstance(a, np.ndarray) and self._keeps_type(a, result.ndim):
            return (np.ndarray.__array_wrap__(a, result),)
        return (result[()] if isinstance(result, np.ndarray) else result,)

    def _keeps_type(self, a: NDArray[Any], ndim: int) -> bool:
        """As in NumPy, where a lone median keeps a subclass, and a lone quantile does not."""
        if isinstance(a, np.matrix):
            return ndim in (1, 2)
        return type(a) not in (np.ndarray, np.memmap) and (ndim > 0 or not self.method)


def method_number(method: str | None) -> int:
    """The core's number for a method, or with None for the median."""
    return METHODS.index(method) if method else len(METHODS)


def check_real(q: Any, dtype: np.dtype[Any]) -> None:
    """Raise TypeError unless `q`, which has this dtype, may hold real numbers."""
    if q is None or dtype.kind in "cmMSTU":
        raise TypeError(f"q must be real numbers, not {'None' if q is None else dtype}")


def check_range(q: Any, floats: NDArray[Any], most: int) -> None:
    """Raise ValueError unless `floats`, which are `q` converted, are all from 0 to `most`."""
    if not (inside := (floats >= 0) & (floats <= most)).all():
        what = "Percentiles" if most == 100 else "Quantiles"
        outside = np.asarray(q)[~inside][0]
        raise ValueError(f"{what} must be in the range [0, {most}], not {outside}")


def _check(name: str, q: Any, method: str, keepdims: bool) -> Quantiles:
    if not isinstance(method, str) or method not in METHODS:  # In NumPy's words.
        choices = ", ".join(map(repr, METHODS))
        raise ValueError(f"{method!r} is not a valid method. Use one of: {choices}")
    q = np.asarray(q) if isinstance(q, DeviceArray) or is_dask_array(q) else q
    given = as_native(q, "sort")
    if isinstance(given, str) or given.dtype.kind in "mM":
        dtype = q.dtype if isinstance(getattr(q, "dtype", None), np.dtype) else np.asarray(q).dtype
        check_real(q, dtype)
        obstacle = f"a q of type {type(q).__name__} and dtype {dtype}"
        return Quantiles(name, keepdims, q, method, obstacle=obstacle)
    most = 100 if "percentile" in name else 1
    given = np.asarray(given, np.float64 if given.dtype.kind in "biu" else None)
    check_range(q, given, most)
    return Quantiles(name, keepdims, q, method, np.asarray(given / given.dtype.type(most)))


def _reduce(
    operation: Quantiles,
    a: Any,
    axis: Axes,
    out: Any,
    offsets: Any,
    by: GroupsLike,
    device: DeviceLike,
    weights: Any = None,
) -> Any:
    if operation.keepdims is _NOT_GIVEN:
        operation.keepdims = False
    rows = {"offsets": offsets, "by": grouping_for(by)}
    if weights is not None:
        if operation.method != "inverted_cdf":
            raise ValueError(
                f"Only method 'inverted_cdf' supports weights, not {operation.method!r}"
            )
        rows["operands"] = (weights,)
    [result] = submit(VALUES, a, axis, out=out, **rows, operation=operation, device=device)
    if operation.warning:
        warn_caller(RuntimeWarning(operation.warning))
    return result
