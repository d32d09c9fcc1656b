"""The first few elements of each row's order."""

from typing import Any, Literal, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import submit
from .._arrays.request import INDICES, VALUES
from .._devices.listing import DeviceLike
from .groups import GroupsLike, grouping_for


@overload
def top_k(
    a: DeviceArray,
    k: SupportsIndex,
    /,
    *,
    axis: SupportsIndex | None = -1,
    mode: Literal["largest", "smallest"] = "largest",
    sorted: bool = True,
    offsets: ArrayLike | DeviceArray | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> tuple[DeviceArray, DeviceArray]: ...
@overload
def top_k(
    a: ArrayLike,
    k: SupportsIndex,
    /,
    *,
    axis: SupportsIndex | None = -1,
    mode: Literal["largest", "smallest"] = "largest",
    sorted: bool = True,
    offsets: ArrayLike | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> tuple[NDArray[Any], NDArray[np.intp]]: ...
def top_k(
    a: Any,
    k: SupportsIndex,
    /,
    *,
    axis: SupportsIndex | None = -1,
    mode: Literal["largest", "smallest"] = "largest",
    sorted: bool = True,
    offsets: ArrayLike | DeviceArray | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> tuple[Any, Any]:
    """Return the first `k` elements of each row's stable order, without sorting the rest.

    Of equal elements the earliest are taken, and NaN and NaT only when nothing else is left.

    Parameters
    ----------
    a, axis, offsets, device
        As for `sort`.
    k : int
        From 0 to the length of a row. Ragged rows take any `k` from 0.
    mode : {'largest', 'smallest'}, optional
        Which end of the order to take.
    sorted : bool, optional
        False allows the `k` elements to come in any order.
    by : array_like or Groups, optional
        A label for each element of a 1-D `a`. The groups are then served as ragged rows are, in the
        order of their labels, and the indices point into `a`. See `groups`.

    Returns
    -------
    values, indices : ndarray or DeviceArray
        Of length `k` along `axis`; with `offsets`, the first ``min(k, length)`` of each row, end to
        end.

    Examples
    --------
    >>> gpusort.top_k([3, 9, 1, 9, 5], 3)
    (array([9, 9, 5]), array([1, 3, 4]))
    """
    if mode not in ("largest", "smallest"):
        raise ValueError(f"mode must be 'largest' or 'smallest', not {mode!r}")
    if not hasattr(k, "__index__"):
        raise TypeError(f"k must be an integer, not {k!r}")
    return submit(
        VALUES | INDICES,
        a,
        axis,
        offsets=offsets,
        by=grouping_for(by),
        descending=mode == "largest",
        k=k,
        device=device,
    )
