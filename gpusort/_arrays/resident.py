"""DeviceArrays, which are sorted where they are."""

from collections.abc import Sequence
from operator import attrgetter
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
from .ragged import fault_in, read_offsets
from .request import VALUES

_operand_of = attrgetter("_operand")


class Resident(WithKernels):
    __slots__ = ()

    def find_rows(self) -> tuple[Any, Sequence[Any], tuple[int, ...]]:
        if self.device is not None:
            self._check_device()
        for other in self.carried or ():
            self._check_beside(other, "values")
        return WithKernels.find_rows(self)

    def place_offsets(self) -> int:
        a = self.a
        if type(self.offsets) is DeviceArray:
            self._check_beside(self.offsets, "offsets")
            if getattr(self.out, "_buffer", None) is self.offsets._buffer:
                raise ValueError("out overlaps offsets")
            if self.k is None and a.size and self.offsets.size > 1:
                return int(a.size)  # The device checks them.
        *on_host, kept = read_offsets(self.offsets, a.size, self.k)
        self.offsets, self.kept_offsets = (
            None if it is None else Host(VALUES, it, device=a._device).to_device() for it in on_host
        )
        return kept

    def output(self, a: Any, shape: tuple[int, ...], dtype: np.dtype[Any], order: Any) -> Any:
        if self.out is None:
            return DeviceArray(a._device, shape, dtype)
        self._check_beside(self.out, "out")
        check_out(self.out, shape, dtype)
        return self.out

    def run(self, a: Any, values: Any, indices: Any, carried: Sequence[Any]) -> Sequence[Any]:
        reordered = carried and [DeviceArray(a._device, it.shape, it.dtype) for it in carried]
        offsets, kept_offsets = self.offsets, self.kept_offsets
        try:
            core.execute(
                a._device.handle,
                core.GS_SORT,
                a._operand,
                None if values is None else values._operand,
                None if indices is None else indices._operand,
                tuple(map(_operand_of, carried)) if carried else (),
                tuple(map(_operand_of, reordered)) if carried else (),
                self.axis,
                self.descending,
                self.stable,
                None if offsets is None else offsets._operand,
                None if kept_offsets is None else kept_offsets._operand,
            )
        except ValueError as refusal:
            # The device tells only that some offset is bad.
            fault = None if offsets is None else fault_in(offsets.numpy(), a.size)
            raise fault or refusal from None
        return reordered

    def fill(self) -> None:
        self._check_device()
        a = self.a
        core.execute(a._device.handle, core.GS_FILL, self.element(), a._operand)

    def explain(self) -> tuple[OpenDevice | None, str]:
        self._check_device()
        return self.a._device, "the array is on this device"

    def to_device(self) -> DeviceArray:
        a: DeviceArray = self.a
        if self.device is None or open_device(self.device) is a._device:
            return a
        return Host(VALUES, a.numpy(), device=self.device).to_device()

    def to_ndarray(self, caller: str) -> NoReturn:
        raise TypeError(f"{caller} takes host arrays; call the DeviceArray's numpy()")

    def _check_device(self) -> None:
        if self.device is None:
            return
        name, own = device_name(self.device), self.a.device
        if (find_device(name).id if name == "vulkan" else name) not in ("auto", own):
            raise ValueError(f"the array is on {own!r}, which conflicts with device={name!r}")

    def _check_beside(self, other: object, role: str) -> None:
        a = self.a
        if not isinstance(other, DeviceArray) or other._device is not a._device:
            found = repr(other) if isinstance(other, DeviceArray) else type(other).__name__
            raise ValueError(f"{role} must be a DeviceArray on {a.device!r}, not {found}")
