"""A short sort that shows whether a device's driver computes correctly."""

import numpy as np

from .._extension import core
from .vulkan import OpenDevice

# Long enough to need the merge kernels of large sorts, and not a multiple of any tile.
_LENGTH = 300_007


def passes_self_check(device: OpenDevice) -> bool:
    """Whether the device gives the CPU's result."""
    scattered = np.arange(_LENGTH, dtype=np.uint32) * np.uint32(2654435761)
    a = scattered.view(np.int32).astype(np.float32)
    on_gpu, on_cpu = np.zeros((2, _LENGTH), a.dtype)
    core.execute(device.handle, core.GS_SORT, a, on_gpu)
    core.execute(None, core.GS_SORT, a, on_cpu)
    return np.array_equal(on_gpu, on_cpu)
