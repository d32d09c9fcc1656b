"""Lists devices, and says which one a `device=` argument means."""

from dataclasses import dataclass
from typing import TypeAlias

from .._extension import DeviceError
from .._support import environment
from .._support.processors import processor_name
from .cuda import visible_devices
from .vulkan import DeviceInfo, OpenDevice, list_devices

_KINDS_BEST_FIRST = ("discrete", "integrated", "virtual", "other", "software")


@dataclass(frozen=True)
class Device:
    """A place where gpusort can work, as listed by `devices`.

    Attributes
    ----------
    id : str
        ``"cpu"`` or ``"vulkan:N"``; plain ``"vulkan"`` stands for a Vulkan that cannot start.
    name : str
        The hardware's own name.
    kind : str
        ``"cpu"``, ``"discrete"``, ``"integrated"``, ``"virtual"``, ``"software"`` or ``"other"``.
    usable : bool
        Whether calls may name this device.
    reason : str
        Why they may not, and what to install. Empty for a usable device.
    """

    __module__ = "gpusort"

    id: str
    name: str
    kind: str
    usable: bool
    reason: str


# Tests and the tuner may also pass a device that they opened themselves.
DeviceLike: TypeAlias = str | Device | OpenDevice | None

# The values of `device=` under which small sorts, and fills of any size, run on the CPU.
CPU_FIRST = (None, "auto", "cpu") if environment.DEVICE in ("auto", "cpu") else ("auto", "cpu")


def devices() -> list[Device]:
    """List the CPU and every Vulkan device. This loads Vulkan.

    Returns
    -------
    list of Device
        The CPU comes first. Where Vulkan cannot start, one unusable entry says why.

    Examples
    --------
    >>> gpusort.devices()[0].id
    'cpu'
    """
    cpu = Device("cpu", processor_name(), "cpu", usable=True, reason="")
    try:
        found = list_devices()
    except DeviceError as error:
        return [cpu, Device("vulkan", "Vulkan", "other", usable=False, reason=str(error))]
    return [cpu] + [
        Device(info.id, info.name, info.kind, not info.unusable_reason, info.unusable_reason)
        for info in found
    ]


def device_name(device: DeviceLike) -> str:
    """What `device` asks for: "auto", "cpu", "vulkan" or "vulkan:N"."""
    if device is None:
        return environment.DEVICE
    if isinstance(device, OpenDevice):
        return device.info.id
    return environment.check_device_name(device.id if isinstance(device, Device) else device)


def find_device(name: str) -> DeviceInfo:
    """The usable device that "vulkan:N" names, or for "vulkan" the best that the job may use."""
    found = list_devices()
    if name == "vulkan":
        matches = visible_devices(found)
    elif not (matches := [info for info in found if info.id == name]):
        raise DeviceError(f"there is no {name}, only {', '.join(info.id for info in found)}")
    best = min(matches, key=lambda it: (bool(it.unusable_reason), _KINDS_BEST_FIRST.index(it.kind)))
    if best.unusable_reason:
        raise DeviceError(f"{best.id} ({best.name}) is unusable: {best.unusable_reason}")
    return best
