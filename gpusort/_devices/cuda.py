"""Which of CUDA's devices and which Vulkan device are the same GPU."""

from functools import cache

from .._extension import DeviceError, core
from .vulkan import DeviceInfo, list_devices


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
