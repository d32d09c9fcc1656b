"""Sorting and what follows from order, for NumPy arrays, on the CPU and on any Vulkan GPU."""

import importlib as _importlib

from ._arrays.device_array import DeviceArray
from ._devices.listing import Device, devices
from ._devices.opening import release_memory
from ._devices.threads import get_num_threads, set_num_threads
from ._explain import explain
from ._extension import DeviceError, __version__
from ._operations.creation import empty, full, to_device
from ._operations.filters import median_filter, percentile_filter, rank_filter
from ._operations.groups import Groups, groups
from ._operations.isin import isin
from ._operations.lexsort import lexsort
from ._operations.median_abs_deviation import median_abs_deviation
from ._operations.quantiles import (
    median,
    nanmedian,
    nanpercentile,
    nanquantile,
    percentile,
    quantile,
)
from ._operations.rankdata import rankdata
from ._operations.rolling import rolling_median, rolling_quantile, rolling_rank
from ._operations.searchsorted import digitize, searchsorted
from ._operations.sigma_clipping import sigma_clipped_stats
from ._operations.sort_by_key import sort_by_key, sort_with_indices
from ._operations.sorting import argsort, fill, sort
from ._operations.top_k import top_k
from ._operations.unique import unique
from ._patch import Patch, patch
from ._tuner.search import tune

__all__ = [
    "Device",
    "DeviceArray",
    "DeviceError",
    "Groups",
    "Patch",
    "__version__",
    "argsort",
    "devices",
    "digitize",
    "empty",
    "explain",
    "fill",
    "full",
    "get_num_threads",
    "groups",
    "isin",
    "lexsort",
    "median",
    "median_abs_deviation",
    "median_filter",
    "nanmedian",
    "nanpercentile",
    "nanquantile",
    "patch",
    "percentile",
    "percentile_filter",
    "quantile",
    "rank_filter",
    "rankdata",
    "release_memory",
    "rolling_median",
    "rolling_quantile",
    "rolling_rank",
    "searchsorted",
    "set_num_threads",
    "sigma_clipped_stats",
    "sort",
    "sort_by_key",
    "sort_with_indices",
    "to_device",
    "top_k",
    "tune",
    "unique",
]


def __getattr__(name: str) -> object:
    """Import the optional submodules on first use."""
    if name in ("bench", "dask"):
        return _importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
