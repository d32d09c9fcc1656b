"""The median absolute deviation."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays.array_kind import WithKernels
from .._arrays.checks import NAN_POLICIES, check_choice
from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import submit
from .._arrays.locality import Reduction
from .._arrays.operation import Operation
from .._arrays.reduced_axes import Axes, reduce_to_floats
from .._arrays.request import VALUES
from .._devices.listing import DeviceLike
from .groups import GroupsLike, grouping_for

_NORMAL_QUARTILE = 0.6744897501960817  # The MAD of the standard normal distribution.


def median_abs_deviation(
    x: ArrayLike | DeviceArray,
    axis: Axes = 0,
    *,
    scale: float | str = 1.0,
    nan_policy: str = "propagate",
    keepdims: bool = False,
    offsets: ArrayLike | DeviceArray | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> Any:
    """Return the median distance from the median, as ``scipy.stats.median_abs_deviation`` does.

    Parameters
    ----------
    x : array_like or DeviceArray
        Numbers. Masked elements do not count.
    axis : int, tuple of int or None, optional
        The axes to reduce: by default the first, and with None all of them.
    scale : float or 'normal', optional
        The result is divided by this, which must be finite and not zero. With ``"normal"``, the
        result estimates the standard deviation of normally distributed data.
    nan_policy : {'propagate', 'omit', 'raise'}, optional
        A NaN makes its row's result NaN, or is left out, or is a ValueError.
    keepdims, offsets, by, device
        As for `quantile`.

    Returns
    -------
    scalar, ndarray or DeviceArray
        Floats keep their dtype, and integers give float64. A row in which nothing counts, or whose
        median is infinite, gives NaN without a warning.

    Examples
    --------
    >>> gpusort.median_abs_deviation([[1, 2, 4, 100], [5, 5, 5, 9]], axis=1)
    array([1.5, 0. ])
    """
    check_choice("nan_policy", nan_policy, NAN_POLICIES)
    operation = MedianAbsDeviation(_divisor(scale), nan_policy, keepdims)
    rows = {"offsets": offsets, "by": grouping_for(by)}
    return submit(VALUES, x, axis, **rows, operation=operation, device=device)[0]


def _divisor(scale: float | str) -> float:
    if isinstance(scale, str):
        if scale.lower() != "normal":
            raise ValueError(f"scale must be a number or 'normal', not {scale!r}")
        return _NORMAL_QUARTILE
    if np.ndim(scale) != 0:
        raise TypeError(f"scale must be one number, not an array of shape {np.shape(scale)}")
    if not math.isfinite(scale) or scale == 0:
        raise ValueError(f"scale must be finite and not zero, not {scale}")
    return float(scale)


@dataclass(slots=True)
class MedianAbsDeviation(Operation):
    scale: float
    nan_policy: str
    keepdims: bool

    name = "median_abs_deviation"
    is_statistic = True
    takes_masks = True

    @property
    def skips_nan(self) -> bool:
        return self.nan_policy == "omit"

    def locality(self, shape: tuple[int, ...]) -> Reduction:
        return Reduction(self.keepdims)

    def work(self, request: WithKernels) -> str:
        return "a statistic costs less than a transfer"

    def serve(self, request: WithKernels) -> tuple[Any, ...]:
        dtype = request.a.dtype
        if dtype.kind in "mM":
            raise TypeError(f"median_abs_deviation takes numbers, not {dtype}")
        outputs, has_nan = reduce_to_floats(
            request,
            self.name,
            (self.skips_nan, self.scale),
            np.dtype(np.float64) if dtype.kind in "biu" else dtype.newbyteorder("="),
            keepdims=self.keepdims,
            wants_report=self.nan_policy == "raise",
        )
        if has_nan:
            raise ValueError("The input contains nan values, which nan_policy='raise' forbids")
        return outputs
