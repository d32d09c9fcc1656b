"""DeviceArrays, which are sorted where they are."""

from collections.abc import Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any, NoReturn

import numpy as np

from .._devices.listing import device_name, find_device
from .._devices.opening import open_device
from .._devices.vulkan import OpenDevice
from .._extension import core
from .array_kind import CoreCall, WithKernels, each
from .checks import cast_into, check_out
from .device_array import DeviceArray
from .grouping import Grouping
from .host import Host
from .operation import Operation
from .ragged import fault_in, read_offsets
from .request import VALUES
from .resident_views import as_middle_axis, copy_into, copy_of_view, take_along_last, transposed

# While this is set, each call of the core appends a list of its kernels to the list. The flag asks
# for a dry run, in which none of them runs.
PROFILING: ContextVar[tuple[list[Any], bool] | None] = ContextVar("PROFILING", default=None)


def _operand_of(array: DeviceArray | None) -> Any:
    return None if array is None else array._operand


def _permuted(shape: tuple[int, ...], order: Sequence[int]) -> tuple[int, ...]:
    return tuple(shape[axis] for axis in order)


class Resident(WithKernels):
    __slots__ = ()

    def serve(self) -> tuple[Any, ...]:
        if self.operands:
            self._upload_host_operands()
        self._check()
        return WithKernels.serve(self)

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

    def cast_into_out(self, result: Any) -> Any:
        out, handle = self.out, self.a._device.handle
        self._check_beside(out, "out")
        if (out.shape, out.dtype) == (result.shape, result.dtype):
            copy_into(out, result, range(out.ndim))
        else:  # No shader casts.
            on_host = cast_into(np.empty(out.shape, out.dtype), result.numpy())
            core.execute(handle, core.GS_COPY, on_host, out._operand)
        return out

    def run_sort(self, a: Any, values: Any, indices: Any, carried: Sequence[Any]) -> Sequence[Any]:
        reordered = carried and [DeviceArray(a._device, it.shape, it.dtype) for it in carried]
        offsets, kept_offsets = self.offsets, self.kept_offsets
        try:
            core.execute(
                a._device.handle,
                core.GS_SORT,
                a._operand,
                _operand_of(values),
                _operand_of(indices),
                tuple(map(_operand_of, carried)) if carried else (),
                tuple(map(_operand_of, reordered)) if carried else (),
                self.axis,
                self.descending,
                self.stable,
                _operand_of(offsets),
                _operand_of(kept_offsets),
                PROFILING.get(),
            )
        except ValueError as error:
            raise self._refusal(error) from None
        return reordered

    def blank(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        return DeviceArray(self.a._device, shape, dtype)

    def beside(self, a: Any) -> Any:
        return Host(VALUES, a, device=self.a._device).to_device()

    def apart_from_out(self, a: Any) -> Any:
        overlaps = getattr(self.out, "_buffer", None) is a._buffer
        return copy_of_view(a, a.shape, 0) if overlaps else a

    def cast_into(self, result: Any, output: Any) -> NoReturn:
        raise ValueError(f"a result on a GPU keeps its dtype, {result.dtype}, not {output.dtype}")

    def run(self, call: CoreCall, offsets: Any) -> int:
        inputs, outputs = each(_operand_of, call.inputs), each(_operand_of, call.outputs)
        handle = self.a._device.handle
        rest = call.axis, _operand_of(offsets), call.parameters, call.wants_report
        try:
            return core.operate(handle, call.name, inputs, outputs, *rest, PROFILING.get())
        except ValueError as error:
            raise self._refusal(error) from None

    def run_on_axes(self, call: CoreCall, axes: Sequence[int]) -> int:
        rows = each(partial(as_middle_axis, axes=axes), call.inputs)
        outer, _, inner = rows[0].shape
        results = each(lambda it: it.reshape(-1, outer, inner), call.outputs)
        return self.run(call._replace(inputs=rows, outputs=results, axis=1), None)

    def run_on_groups(self, call: CoreCall, by: Grouping, reduces: bool) -> int:
        """A device has ragged rows only in 1-D. So the axis goes last, and the offsets repeat."""
        a, length = call.inputs[0], len(by.codes)
        order = [*(it for it in range(a.ndim) if it != call.axis), call.axis]
        members = self.beside(by.order)
        inputs = each(lambda it: take_along_last(transposed(it, order), members), call.inputs)
        starts = np.add.outer(np.arange(0, a.size, length), by.offsets[:-1])
        offsets = self.beside(np.append(starts, a.size))

        if reduces:  # Its outputs have a first axis of their own.
            order = [0, *(it + 1 for it in order)]
        results = each(lambda it: self.blank(_permuted(it.shape, order), it.dtype), call.outputs)
        flat = call._replace(
            inputs=each(lambda it: it.reshape(-1), inputs),
            outputs=each(
                lambda it: it.reshape(len(it), -1) if reduces else it.reshape(-1), results
            ),
            axis=0,
        )
        report = self.run(flat, offsets)

        if not reduces:
            places = self.beside(by.places())
            results = each(lambda it: take_along_last(it, places), results)
        for result, output in zip(results, call.outputs, strict=True):
            if output is not None:
                copy_into(output, result, np.argsort(order).tolist())
        return report

    def in_groups(self, a: Any, by: Grouping) -> Any:
        return take_along_last(a, self.beside(by.order))

    def fall_back(self, operation: Operation) -> NoReturn:
        raise TypeError(
            f"an array on a GPU needs a kernel, and there is none for {operation.obstacle}"
        )

    def gather(self, indices: Any) -> Any:
        a, result = self.a, self.blank(self.a.shape, self.a.dtype)
        operands = a._operand, result._operand, indices._operand
        core.execute(a._device.handle, core.GS_GATHER, *operands, (), (), self.axis)
        return result

    def fill(self) -> None:
        self._check()
        a = self.a
        core.execute(a._device.handle, core.GS_FILL, self.element(), a._operand)

    def explain(self) -> tuple[OpenDevice | None, str]:
        if self.operands:
            self.a = self._first_resident()
        self._check()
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

    def _first_resident(self) -> DeviceArray:
        return next(it for it in (self.a, *(self.operands or ())) if type(it) is DeviceArray)

    def _upload_host_operands(self) -> None:
        """An operation's inputs are all on the device if any of them is."""
        device = self._first_resident()._device
        self.a, *operands = (
            Host(VALUES, it, device=device).to_device() if isinstance(it, np.ndarray) else it
            for it in (self.a, *(self.operands or ()))
        )
        self.operands = tuple(operands)
        for other in operands:
            if other is not None:
                self._check_beside(other, "each input")

    def _check(self) -> None:
        if self.operation and self.operation.host_only:
            raise TypeError(f"{self.operation.name} takes host arrays, {self.operation.host_only}")
        if self.device is not None:
            self._check_device()
        for other in self.carried or ():
            self._check_beside(other, "values")

    def _check_device(self) -> None:
        name, own = device_name(self.device), self.a.device
        if (find_device(name).id if name == "vulkan" else name) not in ("auto", own):
            raise ValueError(f"the array is on {own!r}, which conflicts with device={name!r}")

    def _check_beside(self, other: object, role: str) -> None:
        a = self.a
        if not isinstance(other, DeviceArray) or other._device is not a._device:
            found = repr(other) if isinstance(other, DeviceArray) else type(other).__name__
            raise ValueError(f"{role} must be a DeviceArray on {a.device!r}, not {found}")
