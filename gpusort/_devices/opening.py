"""The process's one open instance of each Vulkan device."""

import contextlib
import os
import sys
import threading

from .._extension import DeviceError, core
from .listing import DeviceLike, device_name, find_device
from .self_check import passes_self_check
from .tuning.lookup import apply_tuning
from .vulkan import DeviceInfo, OpenDevice

_instances: dict[str, OpenDevice] = {}  # By id.
_opened: dict[str, OpenDevice] = {}  # Those opened for work, by id. The best is "vulkan" too.
_opening = threading.RLock()


def release_memory() -> None:
    """Free the host, pinned and device memory that gpusort keeps for reuse between calls.

    Examples
    --------
    >>> gpusort.release_memory()
    """
    core.release_cpu_memory()
    for device in _instances.copy().values():
        device.handle.release_memory()


def open_device(device: DeviceLike = "vulkan", for_work: bool = True) -> OpenDevice:
    """The process's tuned instance of a Vulkan device; "auto" means the best one.

    "auto" uses a GPU sooner once it is open. With ``for_work=False``, as for `explain`, opening the
    device does not count for that.
    """
    if isinstance(device, OpenDevice):
        return device
    name = device_name(device)
    if device is None and name.startswith("vulkan"):
        try:
            return open_device(name, for_work)
        except DeviceError as error:
            raise DeviceError(f"GPUSORT_DEVICE={name!r} cannot be used: {error}") from None
    if name == "cpu" and device is not None:
        raise ValueError("a DeviceArray lives on a Vulkan device, not on 'cpu'")
    if not name.startswith("vulkan"):
        name = "vulkan"
    return _opened.get(name) or _open(name, for_work)


def opened_device() -> OpenDevice | None:
    """The best Vulkan device if it is open for work already. This never loads Vulkan."""
    return _opened.get("vulkan")


def _open(name: str, for_work: bool) -> OpenDevice:
    info = find_device(name)
    with _opening:
        if info.id not in _instances:
            _instances[info.id] = _tuned(OpenDevice(info))
        device = _instances[info.id]
        if for_work:
            _opened[info.id] = device
            with contextlib.suppress(DeviceError):  # Every GPU may be hidden from "vulkan".
                if info == find_device("vulkan"):
                    _opened["vulkan"] = device
        return device


def _tuned(device: OpenDevice) -> OpenDevice:
    apply_tuning(device)
    if device.info.lanes_are_assumed and not passes_self_check(device):
        device.set_tuning({"fast_kernels": 0})
    return device


def retune(info: DeviceInfo) -> None:
    """Look the device's tuning up again, if it is open."""
    if info.id in _instances:
        _tuned(_instances[info.id])


def _forget_devices() -> None:
    global _opening
    _opening = threading.RLock()  # The thread that held it may not exist in the child.
    _instances.clear()
    _opened.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_devices)
