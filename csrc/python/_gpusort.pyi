# The extension's interface. It trusts its one caller, the gpusort package, to validate arguments.
# Axes count from the front, and a device of None is the CPU.

from collections.abc import Callable
from typing import Any, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__version__: str
MAX_THREADS: int
GS_SORT: int
GS_FILL: int
GS_COPY: int
GS_GATHER: int
GS_MAX_PACKED: int

# A host array, or a resident one with its shape and dtype.
Operand: TypeAlias = NDArray[Any] | tuple[Buffer, tuple[int, ...], np.dtype[Any]]

class DeviceError(RuntimeError): ...

# The device failed while results were replacing the input, so no retry is possible.

def get_thread_count() -> int: ...
def set_thread_count(count: int, /) -> None: ...
def get_cpu_isa() -> str: ...
def set_cpu_isa(name: str, /) -> None: ...
def watch_cpu_routes(forced: int, /) -> int: ...
def release_cpu_memory() -> None: ...
def has_kernel(dtype: np.dtype[Any], /) -> bool: ...

# A copy, the offsets of each row's first `k` unless that is negative, and whether they never fall.
def copy_offsets(
    offsets: NDArray[Any], k: int = ..., /
) -> tuple[NDArray[np.intp], NDArray[np.intp] | None, bool]: ...

# Only this thread runs signal handlers during a call.
def set_main_thread(ident: int | None, /) -> None: ...

# Runs a gs_request. `profiling` is a list and whether to make a dry run. The list receives a list
# with the fields of each gs_profile_step.
def execute(
    device: Device | None,
    action: int,
    a: Operand,
    values: Operand | None,
    indices: Operand | None = None,
    carried: tuple[Operand, ...] = (),
    reordered: tuple[Operand, ...] = (),
    axis: int = 0,
    descending: object = False,
    stable: object = False,
    offsets: Operand | None = None,
    kept_offsets: Operand | None = None,
    profiling: tuple[list[Any], bool] | None = None,
    /,
) -> None: ...

# Runs a gs_call, and returns the operation's report if that is wanted, or else 0. The operation's
# header in csrc/ops gives the order of its inputs, outputs and parameters.
def operate(
    device: Device | None,
    name: str,
    inputs: tuple[Operand | None, ...],
    outputs: tuple[Operand | None, ...],
    axis: int,
    offsets: Operand | None,
    parameters: tuple[float | NDArray[Any] | None, ...],
    wants_report: bool = False,
    profiling: tuple[list[Any], bool] | None = None,  # As for `execute`.
    /,
) -> int: ...

# These run GS_PACK, which returns its outcome, and GS_COPY_VIEW.
def pack(
    keys: tuple[NDArray[Any], ...], descending: int, words: NDArray[Any], /
) -> tuple[int, int]: ...
def copy_view(
    device: Device, source: Operand, start: int, strides: NDArray[np.intp], target: Operand, /
) -> None: ...

# Takes the arguments of a gpusort._arrays.request.Request, and returns its outputs. It serves a
# small one on plain ndarrays itself, if its device is in `cpu_first`, and passes others to `serve`.
def submit(
    serve_and_cpu_first: tuple[Callable[..., tuple[Any, ...]], tuple[object, ...]],
    writes: int,
    a: object,
    axis: object,
    /,
    **fields: object,
) -> tuple[Any, ...]: ...

# Fields of each gs_device_info.
def list_devices() -> list[dict[str, Any]]: ...
def tuning_names() -> list[str]: ...
def cuda_ordinal(index: int, /) -> int: ...

# A DLPack tensor: its address, device, dtype, shape, and strides in elements or None for C order.
Tensor: TypeAlias = tuple[
    int, tuple[int, int], tuple[int, int, int], tuple[int, ...], tuple[int, ...] | None
]

# Consumes a capsule. Returns the memory's owner, which calls the deleter, and if it is writable.
def from_capsule(capsule: object, /) -> tuple[object, bool, Tensor]: ...

# The capsule, or its consumer, keeps `owner` alive. `strides` must be None.
def to_capsule(owner: object, tensor: Tensor, is_versioned: bool, is_copy: bool, /) -> Any: ...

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
    @staticmethod
    def any_is_compiling() -> bool: ...
    def release_memory(self) -> None: ...
    def cuda_stream(self) -> int: ...
    def usage(self) -> dict[str, int]: ...
    def get_tuning(self) -> NDArray[np.uint32]: ...
    def set_tuning(self, values: NDArray[np.uint32], /) -> None: ...

@final
class Buffer:
    def __new__(cls, device: Device, size: int, /) -> Self: ...
    def lend_to_cuda(self) -> int: ...
    # Copies a tensor in CUDA to the buffer, or the other way.
    def copy_with_cuda(self, tensor: Tensor, is_written: bool, /) -> None: ...
