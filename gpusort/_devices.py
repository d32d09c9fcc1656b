"""Lists devices, and turns a `device=` argument into an opened one."""

import os
import platform
import re
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from . import _environment
from ._extension import DeviceError, core
from ._tuning.lookup import apply_tuning
from ._vulkan import DeviceInfo, OpenDevice, list_devices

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

    id: str
    name: str
    kind: str
    usable: bool
    reason: str


# Tests and the tuner may also pass a device that they opened themselves.
DeviceLike: TypeAlias = str | Device | OpenDevice | None

# The `device=` arguments under which small sorts, and fills of any size, run on the CPU.
CPU_FIRST = (None, "auto", "cpu") if _environment.DEVICE in ("auto", "cpu") else ("auto", "cpu")

_opened: dict[str, OpenDevice] = {}  # By id, and by "vulkan" for the best one.
_opening = threading.RLock()


def devices() -> list[Device]:
    """List the CPU and every Vulkan device. This loads Vulkan.

    Returns
    -------
    list of Device
        The CPU comes first. Where Vulkan cannot start, one unusable entry says why.
    """
    cpu = Device("cpu", _cpu_name(), "cpu", usable=True, reason="")
    try:
        found = list_devices()
    except DeviceError as error:
        return [cpu, Device("vulkan", "Vulkan", "other", usable=False, reason=str(error))]
    return [cpu] + [
        Device(info.id, info.name, info.kind, not info.unusable_reason, info.unusable_reason)
        for info in found
    ]


def release_memory() -> None:
    """Free the host, pinned and device memory that gpusort keeps for reuse between calls."""
    core.release_cpu_memory()
    for device in set(_opened.values()):
        device.handle.release_memory()


def _cpu_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    return model[1] if model else platform.machine()


def device_name(device: DeviceLike) -> str:
    """What `device` asks for: "auto", "cpu", "vulkan" or "vulkan:N"."""
    if device is None:
        return _environment.DEVICE
    if isinstance(device, OpenDevice):
        return device.info.id
    return _environment.check_device_name(device.id if isinstance(device, Device) else device)


def find_device(name: str) -> DeviceInfo:
    """The usable device that "vulkan" or "vulkan:N" means."""
    found = list_devices()
    matches = [info for info in found if name in ("vulkan", info.id)]
    if not matches:
        raise DeviceError(f"there is no {name}, only {', '.join(info.id for info in found)}")
    best = min(matches, key=lambda it: (bool(it.unusable_reason), _KINDS_BEST_FIRST.index(it.kind)))
    if best.unusable_reason:
        raise DeviceError(f"{best.id} ({best.name}) is unusable: {best.unusable_reason}")
    return best


def open_device(device: DeviceLike = "vulkan") -> OpenDevice:
    """The process's tuned instance of a Vulkan device; "auto" means the best one."""
    if isinstance(device, OpenDevice):
        return device
    name = device_name(device)
    if device is None and name.startswith("vulkan"):
        try:
            return open_device(name)
        except DeviceError as error:
            raise DeviceError(f"GPUSORT_DEVICE={name!r} cannot be used: {error}") from None
    if name == "cpu" and device is not None:
        raise ValueError("a DeviceArray lives on a Vulkan device, not on 'cpu'")
    if not name.startswith("vulkan"):
        name = "vulkan"
    return _opened.get(name) or _open(name)


def opened_device() -> OpenDevice | None:
    """The best Vulkan device if it is open already. This never loads Vulkan."""
    return _opened.get("vulkan")


def _open(name: str) -> OpenDevice:
    info = find_device(name)
    with _opening:
        if info.id not in _opened:
            device = OpenDevice(info)
            apply_tuning(device)
            _opened[info.id] = device
            if info == find_device("vulkan"):
                _opened["vulkan"] = device
        return _opened[info.id]


def retune(info: DeviceInfo) -> None:
    """Look the device's tuning up again, if it is open."""
    if info.id in _opened:
        apply_tuning(_opened[info.id])


def _forget_devices() -> None:
    global _opening
    _opening = threading.RLock()  # The thread that held it may not exist in the child.
    _opened.clear()


os.register_at_fork(after_in_child=_forget_devices)
