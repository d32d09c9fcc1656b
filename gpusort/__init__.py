"""Fast sort, argsort and fill for NumPy arrays, on any Vulkan GPU and on the CPU."""

import importlib as _importlib

from ._device_array import DeviceArray, empty, full, to_device
from ._devices import Device, devices, release_memory
from ._explain import explain
from ._extension import DeviceError, __version__
from ._family import sort_by_key, sort_with_indices, top_k
from ._quantiles import median, nanmedian, nanquantile, quantile
from ._sorting import argsort, fill, sort
from ._threads import get_num_threads, set_num_threads
from ._tuning.search import tune

__all__ = [
    "Device",
    "DeviceArray",
    "DeviceError",
    "__version__",
    "argsort",
    "devices",
    "empty",
    "explain",
    "fill",
    "full",
    "get_num_threads",
    "median",
    "nanmedian",
    "nanquantile",
    "quantile",
    "release_memory",
    "set_num_threads",
    "sort",
    "sort_by_key",
    "sort_with_indices",
    "to_device",
    "top_k",
    "tune",
]


def __getattr__(name: str) -> object:
    """Import the optional submodules on first use."""
    if name in ("bench", "dask"):
        return _importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
