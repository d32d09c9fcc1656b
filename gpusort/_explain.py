"""Says where a call would run, and why."""

from dataclasses import dataclass
from typing import SupportsIndex

from numpy.typing import ArrayLike

from . import _auto, _resident
from ._arguments import along_argsort_axis, along_axis
from ._costs import Work
from ._device_array import DeviceArray
from ._devices import DeviceLike, device_name, open_device
from ._fallback import as_native, native_or_none
from ._vulkan import OpenDevice

_OPERATIONS = ("sort", "argsort", "fill", "sort_with_indices", "sort_by_key", "top_k")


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


def _on(device: OpenDevice, reason: str) -> Explanation:
    return Explanation(device.info.id, reason, device.tuning_source)


def explain(
    a: ArrayLike | DeviceArray,
    axis: SupportsIndex | None = -1,
    *,
    op: str = "sort",
    device: DeviceLike = None,
) -> Explanation:
    """Say where a call would run now, and why, without making it.

    Parameters
    ----------
    a, axis, device
        As for `sort`.
    op : {'sort', 'argsort', 'fill', 'sort_with_indices', 'sort_by_key', 'top_k'}, optional
        The function in question.

    Returns
    -------
    Explanation
        With the id of the device in ``device``, and a sentence in ``reason``.

    Examples
    --------
    >>> gpusort.explain([3, 1, 2], device="auto").reason
    'the array is small'
    """
    if op not in _OPERATIONS:
        raise ValueError(f"op must be one of {', '.join(_OPERATIONS)}, not {op!r}")
    if isinstance(a, DeviceArray):
        _resident.check_device(a, device)
        return _on(a._device, "the array is on this device")
    name = device_name(device)
    method = op if op in ("argsort", "fill") else "sort"
    native = native_or_none(a, method, device)
    if native is None:
        return Explanation("cpu", f"NumPy does the work: no kernel for {as_native(a, method)}")
    if op != "fill":
        native, axis = (along_argsort_axis if op == "argsort" else along_axis)(native, axis)
        choice = name == "auto" and _auto.choose(Work.of(native, axis, with_indices=op != "sort"))
    else:
        choice = name == "auto" and _auto.Choice(False, "a fill costs less than a transfer")
    if not choice:
        asked = f"GPUSORT_DEVICE is {name!r}" if device is None else f"the call names {name!r}"
        choice = _auto.Choice(name != "cpu", asked)
    if choice.on_gpu:
        return _on(open_device(device), choice.reason)
    return Explanation("cpu", choice.reason)
