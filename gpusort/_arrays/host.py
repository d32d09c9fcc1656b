"""NumPy arrays of dtypes that have kernels. The CPU or any Vulkan device may sort them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._devices import auto
from .._devices.costs import Work
from .._devices.listing import device_name
from .._devices.opening import open_device
from .._devices.vulkan import ListedDevice
from .._extension import core
from .checks import INTP, check_host_out, rows_of, shortened
from .device_array import DeviceArray
from .kind import WithKernels
from .request import CONSTANT, VALUES


def _is_same_view(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return a is b or (a.ctypes.data == b.ctypes.data and a.strides == b.strides)


def _is_plain(a: NDArray[Any]) -> bool:
    return type(a) is np.ndarray and core.has_kernel(a.dtype)


class Host(WithKernels):
    def output(self, a: Any, shape: tuple[int, ...], dtype: np.dtype[Any], order: Any) -> Any:
        if self.request.out is None:
            return np.empty_like(a, dtype, order, shape=shape)
        check_host_out(self.request.out, shape, dtype)
        return self.request.out

    def run(self, a: Any, axis: int, values: Any, indices: Any, carried: list[Any]) -> list[Any]:
        request, out = self.request, self.request.out
        overlaps = out is not None and np.may_share_memory(a, out)
        if overlaps and not (out is values and _is_same_view(a, out)):
            a = a.copy("K")
        plain = tuple(filter(_is_plain, carried))
        reordered = tuple(map(np.empty_like, plain))
        if len(plain) < len(carried):  # NumPy reorders the others.
            indices = np.empty(a.shape, INTP)

        def sort_on(handle: core.Device | None) -> None:
            arrays = a, values, indices, plain, reordered
            core.execute(handle, core.GS_SORT, *arrays, axis, request.descending, request.stable)

        if device_name(request.device) != "auto":
            sort_on(self._named_handle())
        elif auto.is_small(a.size, request.writes != VALUES or bool(carried)):
            sort_on(None)
        else:
            auto.run(self._work(a, axis), sort_on)
        done = iter(reordered)
        return [
            next(done) if _is_plain(other) else np.take_along_axis(other, indices, axis)
            for other in carried
        ]

    def fill(self) -> None:
        core.execute(self._named_handle(), core.GS_FILL, self.element(), self.request.a)

    def explain(self) -> tuple[ListedDevice | None, str]:
        device, name = self.request.device, device_name(self.request.device)
        work = None if self.request.writes == CONSTANT else self._work(*rows_of(self.request)[:2])
        if name != "auto":
            who = "GPUSORT_DEVICE is" if device is None else "the call names"
            return None if name == "cpu" else open_device(device, for_work=False), f"{who} {name!r}"
        if work is None:
            return None, "a fill costs less than a transfer"
        return auto.foresee(work)

    def to_device(self) -> DeviceArray:
        a, device = self.request.a, open_device(self.request.device)
        result = DeviceArray(device, a.shape, a.dtype.newbyteorder("="))
        core.execute(device.handle, core.GS_COPY, a, result._operand)
        return result

    def to_ndarray(self, caller: str) -> Any:
        return self.request.a

    def _work(self, a: NDArray[Any], axis: int) -> Work:
        request = self.request
        with_indices = request.writes != VALUES or bool(request.carried)
        kept = 0 if request.k is None else max(shortened(a.shape, axis, request.k)[axis], 1)
        outputs = request.writes.bit_count() + len(request.carried or ())
        return Work.of(a, axis, with_indices, kept, outputs)

    def _named_handle(self) -> core.Device | None:
        device = self.request.device
        return open_device(device).handle if device_name(device).startswith("vulkan") else None
