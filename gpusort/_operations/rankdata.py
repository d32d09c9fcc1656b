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
        Of a dtype that has a kernel, or a column. NaT and missing values count as NaN.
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

    def locality(self, shape: tuple[int, ...]) -> Rows:
        return Rows()

    def work(self, request: WithKernels) -> Work:
        return request.sorting_work(with_indices=True, outputs=2)

    def serve(self, request: WithKernels) -> tuple[Any]:
        if isinstance(request.a, np.ndarray):
            request.a = np.asarray(request.a)
        a, _, shape = request.find_rows()
        ranks = request.output(a, shape, _FLOAT64, "K")
        parameters = METHODS.index(self.method), self.nan_policy == "omit", self.descending
        raises = self.nan_policy == "raise"
        if request.operate(
            "ranks", [a], [ranks], parameters, axis=request.axis, wants_report=raises
        ):
            raise ValueError("The input contains nan values, which nan_policy='raise' forbids")
        return (ranks,)
