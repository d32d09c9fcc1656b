"""DeviceArrays, which are sorted where they are."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from .._devices.listing import device_name, find_device
from .._devices.opening import open_device
from .._devices.vulkan import OpenDevice
from .._extension import core
from .array_kind import WithKernels
from .checks import INTP, check_out
from .device_array import DeviceArray
from .host import Host
from .ragged import fault_in, read_offsets
from .request import INDICES, VALUES, CoreStep

_operand_of = attrgetter("_operand")


def _strides_of(shape: Sequence[int]) -> Any:
    return np.array([math.prod(shape[axis + 1 :]) for axis in range(len(shape))], np.intp)


def copy_of_view(
    a: DeviceArray, shape: Sequence[int], start: int, strides: Any = None
) -> DeviceArray:
    """`start` and `strides` count elements. By default the view is in C order."""
    result = DeviceArray(a._device, tuple(shape), a.dtype)
    strides = _strides_of(shape) if strides is None else strides
    core.copy_view(a._device.handle, a._operand, start, strides, result._operand)
    return result


def sort_plainly(writes: int, a: DeviceArray, axis: Any) -> tuple[DeviceArray] | None:
    """Serve a sort or argsort that has no options, or return None if it is anything else.

    `Resident` gives the same result, but adds a tenth to the time of a small one.
    """
    device, shape = a._device, a._shape
    ndim = len(shape)
    if writes not in (VALUES, INDICES) or type(axis) is not int or not -ndim <= axis < ndim:
        return None
    result = DeviceArray(device, shape, a._dtype if writes == VALUES else INTP)
    values, indices = (result._operand, None) if writes == VALUES else (None, result._operand)
    core.execute(device.handle, core.GS_SORT, a._operand, values, indices, (), (), axis % ndim)
    return (result,)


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
        except ValueError as error:
            raise self._refusal(error) from None
        return reordered

    def blank(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        self._check_device()
        return DeviceArray(self.a._device, shape, dtype)

    def reduce(self, axes: Sequence[int], result: Any, step: CoreStep) -> int:
        a, self.axis = self.a, 0
        if self.offsets is not None:
            return self.run_step(a, result, step)
        spanned = [axis for axis in axes if a.shape[axis] > 1]
        first, end = min(spanned, default=0), max(spanned, default=-1) + 1
        outer, inner = math.prod(a.shape[:first]), math.prod(a.shape[end:])
        if outer * inner < (rows := result.size // len(result)):  # Kept axes lie between.
            order = [axis for axis in range(a.ndim) if axis not in axes] + sorted(axes)
            a = copy_of_view(a, [a.shape[it] for it in order], 0, _strides_of(a.shape)[order])
            outer, inner = rows, 1
        self.axis = 1
        return self.run_step(a.reshape(outer, -1, inner), result.reshape(-1, outer, inner), step)

    def run_step(self, a: Any, result: Any, step: CoreStep) -> int:
        offsets = None if self.offsets is None else self.offsets._operand
        name, reports, parameters = step
        arrays = (a._operand,), (result._operand,)
        try:
            return core.operate(
                a._device.handle, name, *arrays, self.axis, offsets, parameters, reports
            )
        except ValueError as error:
            raise self._refusal(error) from None

    def gather(self, indices: Any) -> Any:
        a, result = self.a, self.blank(self.a.shape, self.a.dtype)
        operands = a._operand, result._operand, indices._operand
        core.execute(a._device.handle, core.GS_GATHER, *operands, (), (), self.axis)
        return result

    def fill(self) -> None:
        self._check_device()
        a = self.a
        core.execute(a._device.handle, core.GS_FILL, self.element(), a._operand)

    def explain(self) -> tuple[OpenDevice | None, str]:
        self._check_device()
        if self.step:
            self.step.check(self)
        return self.a._device, "the array is on this device"

    def to_device(self) -> DeviceArray:
        a: DeviceArray = self.a
        if self.device is None or open_device(self.device) is a._device:
            return a
        return Host(VALUES, a.numpy(), device=self.device).to_device()

    def _refusal(self, error: ValueError) -> ValueError:
        """The device tells only that some offset is bad."""
        fault = None if self.offsets is None else fault_in(self.offsets.numpy(), self.a.size)
        return fault or error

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
