"""Which of CUDA's devices and which Vulkan device are the same GPU."""

import os
from functools import cache

from .._extension import DeviceError, core
from .vulkan import DeviceInfo, list_devices

_NVIDIA = 0x10DE  # Its PCI vendor id.


@cache
def cuda_ordinal(index: int) -> int | None:
    """CUDA's number for a listed device, if the two can share memory."""
    ordinal = core.cuda_ordinal(index)
    return None if ordinal < 0 else ordinal


@cache
def vulkan_twin(ordinal: int) -> DeviceInfo:
    """The Vulkan device with the UUID of CUDA's, or a DeviceError."""
    try:
        found = list_devices()
    except DeviceError as error:
        raise DeviceError(f"an array on CUDA device {ordinal} needs Vulkan, but {error}") from None
    for info in found:
        if cuda_ordinal(info.index) == ordinal:
            return info
    raise DeviceError(
        f"CUDA device {ordinal} is none of Vulkan's ({', '.join(it.name for it in found)}); "
        "sharing its memory needs NVIDIA's Vulkan driver for Linux"
    )


def visible_devices(found: list[DeviceInfo]) -> list[DeviceInfo]:
    """`found` without the GPUs that CUDA_VISIBLE_DEVICES hides, or a DeviceError if none is left.

    Schedulers confine a job by that variable, and Vulkan ignores it. NVIDIA's GPUs come first, in
    the variable's order, since each worker of a cluster is often given its own GPU first.
    """
    setting = os.environ.get("CUDA_VISIBLE_DEVICES")
    if setting is None or not (nvidia := [info for info in found if info.vendor_id == _NVIDIA]):
        return found
    # Once CUDA has started, a forked child cannot use it. So it is asked only in doubtful cases.
    first = setting.partition(",")[0]
    if first in ("", "-1"):
        visible = []
    elif first == "0" and len(nvidia) == 1:
        visible = nvidia.copy()
    else:
        ordinals = {info: it for info in nvidia if (it := cuda_ordinal(info.index)) is not None}
        visible = sorted(ordinals, key=ordinals.__getitem__)
    visible += [info for info in found if info not in nvidia]
    if not visible:
        raise DeviceError(
            f"CUDA_VISIBLE_DEVICES={setting!r} hides every GPU; "
            f"name one, such as {nvidia[0].id!r}, to use it all the same"
        )
    return visible
