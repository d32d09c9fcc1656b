"""Arrays that stay on a Vulkan device, and the functions that make them."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, SupportsIndex, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._arguments import check_host_out
from ._devices import DeviceLike, open_device
from ._extension import core
from ._fallback import as_native
from ._vulkan import OpenDevice

ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

# NumPy's functions that take a DeviceArray, each with the function that stands in for it.
NUMPY_OVERRIDES: dict[Callable[..., Any], Callable[..., Any]] = {}

# Arrays of this dtype take no memory, which lets NumPy validate shapes for us.
_NO_BYTES = np.dtype([])


@final
class DeviceArray:
    """A C-contiguous array in native byte order that lives on a Vulkan device.

    Make one with `to_device`, `empty` or `full`. gpusort's functions, ``np.sort`` and
    ``np.argsort`` work on it with no copy to the host, and return when the work is done.
    """

    __module__ = "gpusort"
    __slots__ = ("__weakref__", "_buffer", "_device", "_dtype", "_shape")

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
        new_shape = np.empty(self._shape, _NO_BYTES).reshape(*shape).shape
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
        self._buffer.download(out)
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

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("len() of unsized object")
        return self._shape[0]

    def __reduce__(self) -> NoReturn:
        raise TypeError("a DeviceArray cannot be pickled or copied; use its numpy() method")

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self._shape}, dtype={self._dtype}, device={self.device!r})"


def empty(shape: ShapeLike, dtype: DTypeLike = float, *, device: DeviceLike = None) -> DeviceArray:
    """Make an array on a Vulkan device, without setting its elements.

    Parameters
    ----------
    shape : int or tuple of int
        The length of each axis.
    dtype : data-type, optional
        Bool, an integer, float16, float32, float64, datetime64 or timedelta64.
    device : str or Device, optional
        By default the Vulkan device in ``GPUSORT_DEVICE``, or else the best one.

    Returns
    -------
    DeviceArray

    Raises
    ------
    MemoryError
        If the array exceeds one allocation, the free memory or ``GPUSORT_MEMORY_LIMIT``.
    """
    dtype = np.dtype(dtype)
    if not core.has_kernel(dtype):
        raise TypeError(f"a DeviceArray cannot hold dtype {dtype}")
    shape = np.empty(shape, _NO_BYTES).shape
    return DeviceArray(open_device(device), shape, dtype.newbyteorder("="))


def full(
    shape: ShapeLike, fill_value: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> DeviceArray:
    """Make an array on a Vulkan device, with every element set to one value.

    Parameters
    ----------
    shape : int or tuple of int
        The length of each axis.
    fill_value : scalar
        The value, converted as ``np.full`` converts it.
    dtype : data-type, optional
        By default that of ``np.array(fill_value)``.
    device : str or Device, optional
        As for `empty`.

    Returns
    -------
    DeviceArray
    """
    if np.ndim(fill_value) != 0:
        raise ValueError(f"fill_value must be a scalar, not of shape {np.shape(fill_value)}")
    element = np.full((), fill_value, dtype)
    result = empty(shape, element.dtype, device=device)
    result._buffer.fill(element.astype(result.dtype))
    return result


def to_device(a: ArrayLike | DeviceArray, device: DeviceLike = None) -> DeviceArray:
    """Copy an array to a Vulkan device.

    Parameters
    ----------
    a : array_like or DeviceArray
        Of any strides and byte order. A DeviceArray is returned as it is, unless `device` names
        another device.
    device : str or Device, optional
        As for `empty`.

    Returns
    -------
    DeviceArray
    """
    if isinstance(a, DeviceArray):
        if device is None or open_device(device) is a._device:
            return a
        a = a.numpy()
    native = as_native(a, "sort")
    if isinstance(native, str):
        raise TypeError(f"a DeviceArray cannot hold {native}")
    result = empty(native.shape, native.dtype, device=device)
    result._buffer.upload(native)
    return result
