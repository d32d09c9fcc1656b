# The extension's interface. It trusts its one caller, the gpusort package, to validate arguments.
# Axes count from the front, and a device of None is the CPU.

from collections.abc import Callable
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

__version__: str
MAX_THREADS: int

class DeviceError(RuntimeError): ...

# The device failed while results were replacing the input, so no retry is possible.
class InputLostError(DeviceError): ...

def get_thread_count() -> int: ...
def set_thread_count(count: int, /) -> None: ...
def get_cpu_isa() -> str: ...
def set_cpu_isa(name: str, /) -> None: ...
def release_cpu_memory() -> None: ...
def has_kernel(dtype: np.dtype[Any], /) -> bool: ...

# Outputs that are shorter along `axis` receive the first elements of each sorted row.
# `values` may be the very same view as `a`; nothing else may overlap.
def sort(
    device: Device | None,
    a: NDArray[Any],
    values: NDArray[Any] | None,
    indices: NDArray[Any] | None,
    axis: int,
    descending: object,
    stable: object,
    /,
) -> None: ...
def fill(device: Device | None, a: NDArray[Any], value: object, /) -> None: ...

# Takes along an axis on the CPU. The arrays are C-contiguous and of one shape; indices are intp.
def gather(
    target: NDArray[Any], source: NDArray[Any], indices: NDArray[np.intp], axis: int, /
) -> None: ...

# The whole of a call on the CPU, for an exact ndarray of a dtype that has a kernel and, to sort, a
# small one with a valid axis. For anything else they do nothing and return None or False.
def try_sort(
    a: object, axis: object, descending: object, stable: object, wants_indices: bool, /
) -> NDArray[Any] | None: ...
def try_fill(a: object, value: object, /) -> bool: ...

# Fields of each gs_device_info.
def list_devices() -> list[dict[str, Any]]: ...
def tuning_names() -> list[str]: ...

@final
class Device:
    # `save_cache` receives the pipeline cache after each call that has built a pipeline.
    def __new__(
        cls,
        index: int,
        memory_limit: int,
        cache: bytes,
        save_cache: Callable[[bytes], None] | None,
        /,
    ) -> Self: ...
    def release_memory(self) -> None: ...
    def usage(self) -> dict[str, int]: ...
    def get_tuning(self) -> NDArray[np.uint32]: ...
    def set_tuning(self, values: NDArray[np.uint32], /) -> None: ...

@final
class Buffer:
    def __new__(cls, device: Device, size: int, /) -> Self: ...
    def upload(self, source: NDArray[Any], /) -> None: ...
    def download(self, target: NDArray[Any], /) -> None: ...
    def fill(self, element: NDArray[Any], /) -> None: ...
    # When `profiled`, the result has the fields of each gs_profile_step.
    def sort(
        self,
        dtype: np.dtype[Any],
        shape: tuple[int, ...],
        axis: int,
        keep: int,
        values: Buffer | None,
        indices: Buffer | None,
        index_size: int,
        descending: object,
        stable: object,
        profiled: bool,
        is_dry_run: bool,
        /,
    ) -> list[tuple[str, int, int, int, int, float]]: ...
    # Writes this buffer. `indices` are 32 bits wide.
    def gather(
        self, source: Buffer, indices: Buffer, shape: tuple[int, ...], axis: int, itemsize: int, /
    ) -> None: ...
