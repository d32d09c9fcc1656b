"""Says where a call would run, and why."""

from dataclasses import dataclass
from typing import Any, SupportsIndex

from numpy.typing import ArrayLike

from ._arrays.checks import check_choice
from ._arrays.device_array import DeviceArray
from ._arrays.dispatch import Rehearsal, Rehearsed
from ._catalog import OPERATIONS
from ._devices.listing import DeviceLike


@dataclass(frozen=True)
class Explanation:
    """Where a call would run.

    Attributes
    ----------
    device : str
        A device's id.
    reason : str
        Why, in words.
    tuning : str
        Where a Vulkan device's tuning comes from.
    """

    device: str
    reason: str
    tuning: str = ""


def explain(
    a: ArrayLike | DeviceArray,
    axis: SupportsIndex | None = -1,
    *,
    op: str = "sort",
    k: SupportsIndex | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
    **options: Any,
) -> Explanation:
    """Say where a call would run now, and why, without making it or changing any later choice.

    Parameters
    ----------
    a, axis, offsets, device
        As for `sort`. For ``'lexsort'``, `a` is one of the keys.
    op : str, optional
        The name of the function in question.
    k : int, optional
        For ``'top_k'``. By default, the whole row.
    **options
        Any other arguments of that function, such as a filter's ``size``. Those that it requires
        have typical defaults here.

    Returns
    -------
    Explanation
        With the id of the device in ``device``, and a sentence in ``reason``.

    Examples
    --------
    >>> gpusort.explain([3, 1, 2], device="auto").reason
    'the array is small'
    """
    check_choice("op", op, list(OPERATIONS))
    description = OPERATIONS[op]
    options |= {name: it for name, it in (("k", k), ("offsets", offsets)) if it is not None}
    for name in options:
        if not description.takes(name):
            raise ValueError(f"{name} is not an argument of {op}")
    if description.takes("axis"):
        options["axis"] = axis
    try:
        (description.rehearse or description.function)(a, device=Rehearsal(device), **options)
    except Rehearsed as stopped:
        gpu, reason = stopped.request.explain()
        if gpu:
            return Explanation(gpu.info.id, reason, gpu.tuning_source)
        return Explanation("cpu", reason)
    raise AssertionError(f"{op} made no request")
