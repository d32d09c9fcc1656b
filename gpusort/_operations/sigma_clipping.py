"""The mean, median and standard deviation of what is left once outliers are clipped."""

import math
import operator
import sys
from dataclasses import dataclass
from functools import reduce
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays.array_kind import WithKernels
from .._arrays.checks import check_choice
from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import host_container, submit
from .._arrays.operation import Operation
from .._arrays.reduced_axes import Axes, reduce_to_floats
from .._arrays.request import VALUES
from .._devices.listing import DeviceLike
from .groups import GroupsLike, grouping_for


def sigma_clipped_stats(
    data: ArrayLike | DeviceArray,
    mask: ArrayLike | None = None,
    mask_value: float | None = None,
    sigma: float = 3.0,
    sigma_lower: float | None = None,
    sigma_upper: float | None = None,
    maxiters: SupportsIndex | float | None = 5,
    cenfunc: str = "median",
    stdfunc: str = "std",
    std_ddof: SupportsIndex = 0,
    axis: Axes = None,
    *,
    return_bounds: bool = False,
    offsets: ArrayLike | DeviceArray | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> tuple[Any, ...]:
    """Return the mean, median and standard deviation without outliers, as astropy does.

    Each round finds the centre and the spread of a row's remaining elements, and drops those that
    lie more than `sigma` spreads from the centre. The statistics are of all the row's elements
    within the last round's bounds, so an element that was dropped can come back. That is what
    ``astropy.stats.sigma_clipped_stats`` does along an axis, and here it holds without one too.

    Parameters
    ----------
    data : array_like or DeviceArray
        Numbers. NaN, infinities and masked elements never count.
    mask : array_like of bool, optional
        In the shape of `data`: True for each element to leave out. Only for host arrays.
    mask_value : float, optional
        Leave out the elements that are exactly equal to this. Only for host arrays.
    sigma : float, optional
        How many spreads the bounds lie from the centre. It must be positive.
    sigma_lower, sigma_upper : float, optional
        The same for one of the bounds, in place of `sigma`.
    maxiters : int or None, optional
        The most rounds. With None or infinity, they go on until nothing changes.
    cenfunc : {'median', 'mean'}, optional
        The centre.
    stdfunc : {'std', 'mad_std'}, optional
        The spread: the standard deviation, or its estimate from the median absolute deviation.
    std_ddof : int, optional
        The returned standard deviation divides by the count less this. The rounds do not use it.
    axis : int or tuple of int, optional
        The axes to reduce. By default all of them.
    return_bounds : bool, optional
        Also return the last round's bounds. They are rounded inward, so that
        ``(low <= data) & (data <= high)`` selects exactly the unmasked elements that counted.
    offsets, by, device
        As for `quantile`.

    Returns
    -------
    mean, median, std : scalar, ndarray or DeviceArray
        Of float32 for floats of up to 32 bits, and otherwise of float64. A row in which nothing
        counts gives NaN, without a warning.
    low, high : scalar, ndarray or DeviceArray
        Only with `return_bounds`.

    Notes
    -----
    Sums are as accurate as float64's, whatever the data's offset. Devices add in different orders,
    so their results may differ by rounding, and an element within rounding of a bound may fall on
    either side. The number of threads changes nothing.

    Examples
    --------
    >>> mean, median, std = gpusort.sigma_clipped_stats([9, 11, 9, 11, 500], sigma=2)
    >>> print(mean, median, std)
    10.0 10.0 1.0
    """
    check_choice("cenfunc", cenfunc, ("median", "mean"))
    check_choice("stdfunc", stdfunc, ("std", "mad_std"))
    if sigma is not None:  # As in astropy, it may be None beside both of the others.
        _positive("sigma", sigma)
    is_endless = maxiters is None or maxiters == math.inf
    parameters = (  # In the order of csrc/ops/sigma_clipping.h.
        _positive("sigma_lower", sigma if sigma_lower is None else sigma_lower),
        _positive("sigma_upper", sigma if sigma_upper is None else sigma_upper),
        sys.maxsize if is_endless else _count("maxiters", maxiters, least=1),
        cenfunc == "mean",
        stdfunc == "mad_std",
        _count("std_ddof", std_ddof, least=0),
    )
    operation = SigmaClipping(parameters, _flags_of(mask), mask_value, bool(return_bounds))
    rows = {"offsets": offsets, "by": grouping_for(by)}
    return tuple(submit(VALUES, data, axis, **rows, operation=operation, device=device))


def _positive(parameter: str, given: float) -> float:
    if not given > 0:
        raise ValueError(f"{parameter} must be positive, not {given}")
    return float(given)


def _count(parameter: str, given: Any, least: int) -> int:
    if (count := operator.index(given)) < least:
        raise ValueError(f"{parameter} must be at least {least}, not {count}")
    return min(count, sys.maxsize)


def _flags_of(mask: ArrayLike | None) -> NDArray[np.bool_] | None:
    """The mask as a plain array. Where the mask is itself missing, the data do not count."""
    if mask is None or mask is np.ma.nomask:
        return None
    container = host_container(mask, "mask").numbers()
    flags, missing = container.keys, container.mask
    return (flags if missing is None else np.where(missing, True, flags)).astype(bool, copy=False)


@dataclass(slots=True)
class SigmaClipping(Operation):
    parameters: tuple[float, ...]
    mask: NDArray[np.bool_] | None
    mask_value: float | None
    return_bounds: bool

    name = "sigma_clipped_stats"
    is_statistic = True
    takes_masks = True
    in_input_units = ("mask_value",)
    in_input_shape = ("mask",)

    @property
    def skips_nan(self) -> bool:
        return True

    def work(self, request: WithKernels) -> str:
        return "a statistic costs less than a transfer"

    def serve(self, request: WithKernels) -> tuple[Any, ...]:
        dtype = request.a.dtype
        if dtype.kind in "mM":
            raise TypeError(f"sigma_clipped_stats takes numbers, not {dtype}")
        if self.mask is not None or self.mask_value is not None:
            request.mask = self._whole_mask(request)
        is_narrow_float = dtype.kind not in "biu" and dtype.itemsize <= 4
        result = np.dtype(np.float32 if is_narrow_float else np.float64)
        outputs = 5 if self.return_bounds else 3
        return reduce_to_floats(request, self.name, self.parameters, result, outputs=outputs)[0]

    def _whole_mask(self, request: WithKernels) -> Any:
        a = request.a
        if not isinstance(a, np.ndarray):
            raise TypeError(
                "an array on a GPU takes no mask or mask_value: set those elements to NaN"
            )
        if self.mask is not None and self.mask.shape != a.shape:
            raise ValueError(f"mask has shape {self.mask.shape}, but the data have shape {a.shape}")
        equal = None if self.mask_value is None else _equal_to(np.asarray(a), self.mask_value)
        return reduce(
            operator.or_, [it for it in (request.mask, self.mask, equal) if it is not None]
        )


def _equal_to(a: NDArray[Any], value: Any) -> Any:
    """Where the elements equal a number. For floats, it is first rounded to their dtype."""
    if np.ndim(value) != 0 or np.asarray(value).dtype.kind not in "biufOV":
        raise TypeError(f"mask_value must be one real number, not {value!r}")
    is_float = isinstance(value, float | np.floating)
    if a.dtype.kind in "iu" and is_float and value.is_integer():
        value = int(value)  # Compared as floats, neighbouring 64-bit integers would match too.
    with np.errstate(over="ignore"):
        return a == (value if a.dtype.kind in "biu" else a.dtype.type(value))
