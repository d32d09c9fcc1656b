"""Vulkan devices as the core reports them, and opened ones."""

import atexit
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from .._extension import core
from .._support import environment
from .costs import Costs
from .pipeline_cache import PipelineCache


@dataclass(frozen=True)
class DeviceInfo:
    """A device's place in the list, and what Python needs of the core's gs_device_info."""

    index: int
    name: str
    driver: str  # Its version.
    kind: str
    unusable_reason: str
    vendor_id: int
    device_id: int
    cache_uuid: bytes
    subgroup_size: int
    memory_size: int
    driver_name: str = ""
    driver_id: int = 0
    ids_name_model: bool = True
    lanes_are_assumed: bool = False

    @property
    def id(self) -> str:
        return f"vulkan:{self.index}"


def list_devices() -> list[DeviceInfo]:
    """Load Vulkan and list its devices, or raise DeviceError to say why there are none."""
    return [DeviceInfo(index, **fields) for index, fields in enumerate(core.list_devices())]


@atexit.register
def _let_compilers_finish() -> None:
    """A driver may crash if its exit handlers run while it compiles for an interrupted call."""
    # After an uncaught Ctrl-C, Python ends by that signal and runs no such handler.
    ends_by_signal = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    if ends_by_signal and sys.platform != "win32" and not hasattr(sys, "ps1"):
        return
    while core.Device.any_is_compiling():
        time.sleep(0.01)


class ListedDevice:
    """A device, and what its tuning says of it."""

    def __init__(self, info: DeviceInfo) -> None:
        self.info = info
        self.costs = Costs.untuned(info.kind)
        self.tuning_source = "the built-in default"

    def set_tuning(self, changes: Mapping[str, int]) -> None:
        """Do nothing: the kernels' settings matter only once the device is open."""


class OpenDevice(ListedDevice):
    """A logical device with its own memory pool and the core's default tuning.

    It closes once nothing refers to it or to an array on it. Unless `cached`, the pipelines that it
    builds are not saved.
    """

    def __init__(
        self,
        info: DeviceInfo,
        memory_limit: int | None = environment.MEMORY_LIMIT,
        cached: bool = True,
    ) -> None:
        cache = PipelineCache(f"{info.vendor_id:x}-{info.device_id:x}-{info.cache_uuid.hex()}")
        super().__init__(info)
        self.memory_limit = min(memory_limit or info.memory_size, info.memory_size)
        save = cache.save if cached else None
        self.handle = core.Device(info.index, self.memory_limit, cache.data, save)

    def usage(self) -> SimpleNamespace:
        """The core's gs_device_usage: the memory held, and the pipelines built."""
        return SimpleNamespace(**self.handle.usage())

    def get_tuning(self) -> dict[str, int]:
        """Every tuning parameter's value, by name."""
        return dict(zip(core.tuning_names(), self.handle.get_tuning().tolist(), strict=True))

    def set_tuning(self, changes: Mapping[str, int]) -> None:
        """Apply all of `changes`, or raise ValueError naming one and apply none."""
        tuning = self.get_tuning()
        for name, value in changes.items():
            if name not in tuning:
                raise ValueError(f"there is no tuning parameter named {name!r}")
            if type(value) is not int or not 0 <= value < 2**32:
                raise ValueError(f"{name} must be a whole number below 2**32, not {value!r}")
            tuning[name] = value
        self.handle.set_tuning(np.array(list(tuning.values()), np.uint32))
