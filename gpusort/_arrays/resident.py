"""DeviceArrays, which are sorted where they are."""

from typing import Any, NoReturn

import numpy as np

from .._devices.listing import device_name, find_device
from .._devices.opening import open_device
from .._devices.vulkan import OpenDevice
from .._extension import core
from .checks import check_out
from .device_array import DeviceArray
from .host import Host
from .kind import WithKernels


class Resident(WithKernels):
    def sort(self) -> tuple[Any, ...]:
        self._check_device()
        for other in self.request.carried or ():
            self._check_beside(other, "values")
        return super().sort()

    def output(self, a: Any, shape: tuple[int, ...], dtype: np.dtype[Any], order: Any) -> Any:
        if self.request.out is None:
            return DeviceArray(a._device, shape, dtype)
        self._check_beside(self.request.out, "out")
        check_out(self.request.out, shape, dtype)
        return self.request.out

    def run(self, a: Any, axis: int, values: Any, indices: Any, carried: list[Any]) -> list[Any]:
        reordered = [DeviceArray(a._device, it.shape, it.dtype) for it in carried]
        core.execute(
            a._device.handle,
            core.GS_SORT,
            a._operand,
            None if values is None else values._operand,
            None if indices is None else indices._operand,
            tuple([it._operand for it in carried]),
            tuple([it._operand for it in reordered]),
            axis,
            self.request.descending,
            self.request.stable,
        )
        return reordered

    def fill(self) -> None:
        self._check_device()
        a = self.request.a
        core.execute(a._device.handle, core.GS_FILL, self.element(), a._operand)

    def explain(self) -> tuple[OpenDevice | None, str]:
        self._check_device()
        return self.request.a._device, "the array is on this device"

    def to_device(self) -> DeviceArray:
        a: DeviceArray = self.request.a
        if self.request.device is None or open_device(self.request.device) is a._device:
            return a
        self.request.a = a.numpy()
        return Host(self.request).to_device()

    def to_ndarray(self, caller: str) -> NoReturn:
        raise TypeError(f"{caller} takes host arrays; call the DeviceArray's numpy()")

    def _check_device(self) -> None:
        if self.request.device is None:
            return
        name, own = device_name(self.request.device), self.request.a.device
        if (find_device(name).id if name == "vulkan" else name) not in ("auto", own):
            raise ValueError(f"the array is on {own!r}, which conflicts with device={name!r}")

    def _check_beside(self, other: object, role: str) -> None:
        a = self.request.a
        if not isinstance(other, DeviceArray) or other._device is not a._device:
            found = repr(other) if isinstance(other, DeviceArray) else type(other).__name__
            raise ValueError(f"{role} must be a DeviceArray on {a.device!r}, not {found}")
