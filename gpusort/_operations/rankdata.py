"""The rank of each element."""

from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .._arrays.array_kind import WithKernels
from .._arrays.checks import NAN_POLICIES, check_choice
from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import submit
from .._arrays.locality import Rows
from .._arrays.operation import Operation
from .._arrays.request import VALUES
from .._containers.missing import missing_as_nan, with_spare_key
from .._devices.costs import Work
from .._devices.listing import DeviceLike
from .groups import GroupsLike, grouping_for

METHODS = ("average", "min", "max", "dense", "ordinal")  # In the order of gs_rank_method.
_FLOAT64 = np.dtype(np.float64)


def rankdata(
    a: ArrayLike | DeviceArray,
    method: str = "average",
    *,
    axis: SupportsIndex | None = None,
    nan_policy: str = "propagate",
    descending: bool | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    by: GroupsLike = None,
    device: DeviceLike = None,
) -> Any:
    """Return the rank of each element, from 1, as ``scipy.stats.rankdata`` does.

    Parameters
    ----------
    a : array_like or DeviceArray
        Of a dtype that has a kernel, of objects, or a column. NaT and missing values count as NaN.
    method : {'average', 'min', 'max', 'dense', 'ordinal'}, optional
        Equal elements get the mean, the least or the greatest of their ranks; or one more than the
        next smaller element; or their own, in the order of their positions.
    axis : int or None, optional
        The axis to rank along. By default the array is flattened.
    nan_policy : {'propagate', 'omit', 'raise'}, optional
        A NaN makes its whole row NaN, or gets NaN itself and is otherwise ignored, or is a
        ValueError.
    descending : bool, optional
        Give the largest element rank 1.
    offsets, device
        As for `sort`. Ranks start at 1 in each ragged row.
    by : array_like or Groups, optional
        A label for each position along `axis`. Ranks start at 1 in each group. See `groups`.

    Returns
    -------
    ndarray or DeviceArray
        Of float64.

    Examples
    --------
    >>> gpusort.rankdata([40, 10, 30, 10])
    array([4. , 1.5, 3. , 1.5])
    """
    check_choice("method", method, METHODS)
    check_choice("nan_policy", nan_policy, NAN_POLICIES)
    if type(a) is np.ndarray and a.dtype == object:  # NumPy orders them, and that order is ranked.
        a = missing_as_nan(a, np.zeros(a.shape, bool))
    ranks = Ranks(method, nan_policy, bool(descending))
    return submit(
        VALUES, a, axis, offsets=offsets, by=grouping_for(by), operation=ranks, device=device
    )[0]


@dataclass(slots=True)
class Ranks(Operation):
    method: str = "average"
    nan_policy: str = "propagate"
    descending: bool = False

    name = "rankdata"
    takes_masks = True

    @property
    def skips_nan(self) -> bool:
        return self.nan_policy == "omit"

    def locality(self, shape: tuple[int, ...]) -> Rows:
        return Rows()

    def work(self, request: WithKernels) -> Work:
        return request.sorting_work(with_indices=True, outputs=2)

    def serve(self, request: WithKernels) -> tuple[Any]:
        if isinstance(request.a, np.ndarray):
            request.a = np.asarray(request.a)
        unranked = None if request.mask is None else self._fold_mask(request)
        a, _, shape = request.find_rows()
        ranks = request.output(a, shape, _FLOAT64, "K")
        parameters = METHODS.index(self.method), self.nan_policy == "omit", self.descending
        raises = self.nan_policy == "raise"
        if request.operate(
            "ranks", [a], [ranks], parameters, axis=request.axis, wants_report=raises
        ):
            raise ValueError("The input contains nan values, which nan_policy='raise' forbids")
        if unranked is not None:
            np.putmask(ranks, unranked.reshape(shape), np.nan)
        return (ranks,)

    def _fold_mask(self, request: WithKernels) -> Any:
        """Make the masked keys NaN. Or else make them the last, and return where they are.

        Those that come last change no other rank. That way is faster for integers and times,
        because a NaT lies so far from the other keys that it slows their sort.
        """
        a, mask = request.a, request.mask
        can_be_last = self.skips_nan and a.dtype.kind in "iumM"
        keys = with_spare_key(a, mask, self.descending) if can_be_last else None
        request.a, request.mask = missing_as_nan(a, mask) if keys is None else keys, None
        return None if keys is None else mask
