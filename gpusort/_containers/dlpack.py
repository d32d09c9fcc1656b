"""DLPack, the protocol by which libraries lend each other their arrays."""

import math
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._extension import core
from .._support.optional import require

# Device types.
CPU, CUDA, PINNED, VULKAN, MANAGED = 1, 2, 3, 7, 13
ON_HOST = (CPU, PINNED)
IN_CUDA = (CUDA, MANAGED)
DEVICE_NAMES = {4: "OpenCL", VULKAN: "Vulkan", 8: "Metal", 10: "ROCm", 14: "oneAPI", 15: "WebGPU"}

# A dtype is a code, bits and lanes.
_BFLOAT16 = (4, 16, 1)
_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_DTYPES = {(_CODES[it.kind], 8 * it.itemsize, 1): it for it in map(np.dtype, "?bhiqBHIQefdFD")}
_DTYPES |= {(0, 64, 1): np.dtype(np.int64), (1, 64, 1): np.dtype(np.uint64)}  # Not longlong.


class Borrowed(NamedTuple):
    """Another library's memory. Its producer gets it back once nothing refers to `owner`."""

    owner: object
    tensor: "core.Tensor"
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


def borrow(x: Any, cuda_stream: int | None = None, role: str = "") -> Borrowed:
    """The memory of `x`, on the host, or in CUDA if a stream is given.

    The producer orders its pending work before `cuda_stream`. A `role`, such as "out", says that
    the memory is to be written to, and names it in errors.
    """
    if getattr(x, "requires_grad", False):
        raise BufferError("gpusort computes no gradients; pass the tensor's detach()")
    if hasattr(x, "is_neg") and x.is_neg():  # torch negates lazily, which capsules leave out.
        if role:
            raise ValueError(f"{role} has a pending negation; pass its resolve_neg()")
        x = x.resolve_neg()
    in_cuda = cuda_stream is not None
    options = {"stream": cuda_stream} if in_cuda else {}
    try:
        capsule = x.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # A producer from before version 1.
        capsule = x.__dlpack__(**options)
    owner, is_writable, tensor = core.from_capsule(capsule)
    address, (device_type, _), code, shape, _ = tensor
    if device_type not in (IN_CUDA if in_cuda else ON_HOST):
        raise BufferError(f"{type(x).__name__} exports device type {device_type}, not its own")
    if role and not is_writable:
        raise ValueError(f"{role} is read-only, or its DLPack capsule cannot say that it is not")
    dtype = _dtype_of(code)
    if not address and all(shape):
        raise TypeError(f"this {type(x).__name__} has no memory of its own; pass a plain array")
    if in_cuda and address % dtype.itemsize:
        raise BufferError(f"{dtype} in CUDA must be aligned, but its address is {address:#x}")
    return Borrowed(owner, tensor, shape, dtype)


def as_ndarray(x: Any, role: str = "") -> NDArray[Any]:
    """A view of a host array, as from `borrow`."""
    owner, (address, *_, strides), shape, dtype = borrow(x, role=role)
    if not math.prod(shape):  # It may have no address.
        return np.empty(shape, dtype)
    interface = {
        "version": 3,
        "data": (address, not role),
        "typestr": f"V{dtype.itemsize}",
        "shape": shape,
        "strides": strides and tuple(dtype.itemsize * it for it in strides),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner)).view(dtype)


def _dtype_of(code: tuple[int, int, int]) -> np.dtype[Any]:
    if code == _BFLOAT16:
        bfloat16: type[np.generic] = require("ml_dtypes", extra="bfloat16").bfloat16
        return np.dtype(bfloat16)
    if code not in _DTYPES:
        raise TypeError(
            "gpusort has no dtype for DLPack's code {}, bits {}, lanes {}".format(*code)
        )
    return _DTYPES[code]


def code_of(dtype: np.dtype[Any]) -> tuple[int, int, int]:
    """DLPack's name for a dtype that has a kernel."""
    if dtype.kind in _CODES:
        return _CODES[dtype.kind], 8 * dtype.itemsize, 1
    if dtype.name == "bfloat16":
        return _BFLOAT16
    raise BufferError(f"DLPack has no dtype for {dtype}")
