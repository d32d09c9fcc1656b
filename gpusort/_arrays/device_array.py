"""The array that stays on a Vulkan device."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, final

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._containers import dlpack
from .._devices.cuda import cuda_ordinal
from .._devices.vulkan import OpenDevice
from .._extension import core
from .checks import check_host_out

# NumPy's functions that take a DeviceArray, each with the function that stands in for it.
NUMPY_OVERRIDES: dict[Callable[..., Any], Callable[..., Any]] = {}

# Arrays of this dtype take no memory, which lets NumPy validate shapes for us.
NO_BYTES = np.dtype([])


@final
class DeviceArray:
    """A C-contiguous array in native byte order that lives on a Vulkan device.

    Make one with `to_device`, `empty` or `full`. gpusort's functions, ``np.sort`` and
    ``np.argsort`` work on it with no copy to the host, and return when the work is done.
    """

    __module__ = "gpusort"
    __slots__ = ("__weakref__", "_buffer", "_device", "_dtype", "_operand", "_shape")

    def __init__(
        self,
        device: OpenDevice,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        buffer: core.Buffer | None = None,
    ) -> None:
        self._device = device
        self._shape = shape
        self._dtype = dtype
        self._buffer = buffer or core.Buffer(device.handle, math.prod(shape) * dtype.itemsize)
        self._operand = (self._buffer, shape, dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return self._dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        """The number of bytes that the elements take."""
        return self.size * self._dtype.itemsize

    @property
    def device(self) -> str:
        """The id of the device, such as ``"vulkan:0"``."""
        return self._device.info.id

    def reshape(self, *shape: Any) -> "DeviceArray":
        """Return a view of the same memory with another shape.

        Parameters
        ----------
        *shape : int or tuple of int
            As for ``ndarray.reshape``; one length may be -1.
        """
        new_shape = np.empty(self._shape, NO_BYTES).reshape(*shape).shape
        return DeviceArray(self._device, new_shape, self._dtype, self._buffer)

    def numpy(self, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Copy the array to the host.

        Parameters
        ----------
        out : ndarray, optional
            Where the copy goes. It has this array's shape and dtype, and any strides.

        Returns
        -------
        ndarray
            `out`, or a new array.
        """
        if out is None:
            out = np.empty(self._shape, self._dtype)
        check_host_out(out, self._shape, self._dtype)
        core.execute(self._device.handle, core.GS_COPY, self._operand, out)
        return out

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a DeviceArray cannot become a NumPy array without a copy")
        return np.asarray(self.numpy(), dtype)

    def __array_function__(
        self,
        function: Callable[..., Any],
        types: object,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
    ) -> Any:
        override = NUMPY_OVERRIDES.get(function)
        return override(*args, **kwargs) if override else NotImplemented

    def __dlpack_device__(self) -> tuple[int, int]:
        """DLPack's CUDA device where NVIDIA's driver shares the memory, or else its Vulkan one."""
        index = self._device.info.index
        ordinal = cuda_ordinal(index)
        return (dlpack.VULKAN, index) if ordinal is None else (dlpack.CUDA, ordinal)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Lend the memory to a library on CUDA, or give it a copy on the host.

        The parameters are the array API standard's. Any `stream` will do, as no work is pending.
        """
        code = dlpack.code_of(self._dtype)
        device = self.__dlpack_device__() if dl_device is None else dl_device
        owner: Any
        if device == (dlpack.CPU, 0):
            if copy is False:
                raise BufferError("a DeviceArray cannot reach the host without a copy")
            owner = self.numpy()
            address, copy = owner.ctypes.data, True
        elif device[0] == dlpack.CUDA and device == self.__dlpack_device__():
            owner = self._buffer
            if copy:
                owner = core.Buffer(self._device.handle, self.nbytes)
                flat = (self.size,), self._dtype
                source, target = (self._buffer, *flat), (owner, *flat)
                core.copy_view(self._device.handle, source, 0, np.ones(1, np.intp), target)
            address = owner.lend_to_cuda()
        else:
            raise BufferError(
                f"an array on {self.device} cannot be exported to DLPack's device {device}, only "
                "to the host with device='cpu', or to the same GPU in CUDA"
            )
        is_versioned = max_version is not None and max_version[0] >= 1
        tensor = address, device, code, self._shape, None
        return core.to_capsule(owner, tensor, is_versioned, bool(copy))

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("len() of unsized object")
        return self._shape[0]

    def __reduce__(self) -> NoReturn:
        raise TypeError("a DeviceArray cannot be pickled or copied; use its numpy() method")

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self._shape}, dtype={self._dtype}, device={self.device!r})"
