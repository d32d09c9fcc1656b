"""NumPy arrays of dtypes that have kernels. The CPU or any Vulkan device may sort them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._devices import auto
from .._devices.costs import Work
from .._devices.listing import device_name
from .._devices.opening import open_device
from .._devices.vulkan import ListedDevice
from .._extension import core
from .array_kind import CoreCall, WithKernels, each
from .checks import INTP, cast_into, check_host_out
from .device_array import DeviceArray
from .grouping import Grouping
from .operation import Operation, WithFallback
from .ragged import read_offsets
from .reduced_axes import in_rows
from .request import CONSTANT, VALUES


def _is_same_view(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return a is b or (a.ctypes.data == b.ctypes.data and a.strides == b.strides)


def _is_plain(a: NDArray[Any]) -> bool:
    return type(a) is np.ndarray and core.has_kernel(a.dtype)


class Host(WithKernels):
    __slots__ = ()

    def serve(self) -> tuple[Any, ...]:
        if self.operation:
            self._named_handle()  # It has to exist, even if the core gets nothing to do.
        return WithKernels.serve(self)

    def output(self, a: Any, shape: tuple[int, ...], dtype: np.dtype[Any], order: Any) -> Any:
        if self.out is None:
            return np.empty_like(a, dtype, order, shape=shape)
        check_host_out(self.out, shape, dtype)
        return self.out

    def cast_into_out(self, result: Any) -> Any:
        return cast_into(self.out, result)

    def place_offsets(self) -> int:
        if isinstance(self.out, np.ndarray) and np.shares_memory(self.out, self.offsets):
            raise ValueError("out overlaps offsets")
        self.offsets, self.kept_offsets, kept = read_offsets(self.offsets, self.a.size, self.k)
        return kept

    def run_sort(self, a: Any, values: Any, indices: Any, carried: Sequence[Any]) -> Sequence[Any]:
        out = self.out
        overlaps = out is not None and np.may_share_memory(a, out)
        in_place = overlaps and out is values and _is_same_view(a, out)
        if overlaps and not in_place:
            a = a.copy("K")
        plain = tuple(filter(_is_plain, carried))
        reordered = tuple(map(np.empty_like, plain))
        if len(plain) < len(carried):  # NumPy reorders the others.
            indices = np.empty(a.shape, INTP)

        def sort_on(handle: core.Device | None) -> None:
            arrays = a, values, indices, plain, reordered
            options = self.axis, self.descending, self.stable, self.offsets, self.kept_offsets
            core.execute(handle, core.GS_SORT, *arrays, *options)

        if in_place and device_name(self.device) == "auto":
            sort_on(None)  # A GPU that failed halfway would destroy the only copy of the input.
        else:
            self._run_on_device(sort_on)
        done = iter(reordered)
        return [
            next(done) if _is_plain(other) else np.take_along_axis(other, indices, self.axis)
            for other in carried
        ]

    def blank(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        return np.empty(shape, dtype)

    def beside(self, a: NDArray[Any]) -> Any:
        return a

    def apart_from_out(self, a: Any) -> Any:
        return a.copy("K") if self.out is not None and np.may_share_memory(a, self.out) else a

    def cast_into(self, result: Any, output: Any) -> None:
        np.copyto(output, result, "unsafe")

    def run(self, call: CoreCall, offsets: Any) -> int:
        arrays = tuple(call.inputs), tuple(call.outputs)
        report = 0

        def run_on(handle: core.Device | None) -> None:
            nonlocal report
            report = core.operate(
                handle, call.name, *arrays, call.axis, offsets, call.parameters, call.wants_report
            )

        self._run_on_device(run_on)
        return report

    def run_on_axes(self, call: CoreCall, axes: Sequence[int]) -> int:
        return sum(
            self.run(call._replace(inputs=rows, outputs=parts, axis=rows[0].ndim - 1), None)
            for rows, parts in in_rows(call.inputs, axes, call.outputs)
        )

    def run_on_groups(self, call: CoreCall, by: Grouping, reduces: bool) -> int:
        call = call._replace(inputs=each(partial(by.gathered, axis=call.axis), call.inputs))
        if reduces:
            return self.run(call, by.offsets)
        grouped = [np.empty(it.shape, it.dtype) for it in call.outputs]
        report = self.run(call._replace(outputs=grouped), by.offsets)
        for result, output in zip(grouped, call.outputs, strict=True):
            by.scatter(result, output, call.axis)
        return report

    def in_groups(self, a: Any, by: Grouping) -> Any:
        return by.gathered(a, 0)

    def fall_back(self, operation: Operation) -> tuple[Any, ...]:
        if self.offsets is not None or self.by is not None:
            raise TypeError(
                f"ragged rows and groups need a kernel, and there is none for {operation.obstacle}"
            )
        assert isinstance(operation, WithFallback)
        return operation.without_kernel(self)

    def gather(self, indices: Any) -> Any:
        result = np.empty_like(self.a, order="C")
        core.execute(None, core.GS_GATHER, self.a, result, indices, (), (), self.axis)
        return result

    def fill(self) -> None:
        core.execute(self._named_handle(), core.GS_FILL, self.element(), self.a)

    def explain(self) -> tuple[ListedDevice | None, str]:
        device, name = self.device, device_name(self.device)
        if self.writes != CONSTANT and not self.operation:
            self.find_rows()  # Refuses what the sort would.
        if name != "auto":
            who = "GPUSORT_DEVICE is" if device is None else "the call names"
            gpu = None if name == "cpu" else open_device(device, for_work=False)
            reason = gpu and self.operation and self.operation.why_on_cpu(self)
            return (None, reason) if reason else (gpu, f"{who} {name!r}")
        work = self._work()
        return (None, work) if isinstance(work, str) else auto.foresee(work)

    def to_device(self) -> DeviceArray:
        a, device = self.a, open_device(self.device)
        result = DeviceArray(device, a.shape, a.dtype.newbyteorder("="))
        core.execute(device.handle, core.GS_COPY, a, result._operand)
        return result

    def _run_on_device(self, run_on: auto.SortOn) -> None:
        if device_name(self.device) != "auto":
            run_on(self._named_handle())
        elif isinstance(work := self._work(), str) or auto.is_small(work):
            run_on(None)
        else:
            auto.run(work, run_on)

    def _work(self) -> Work | str:
        if self.operation:
            return self.operation.why_on_cpu(self) or self.operation.work(self)
        if self.writes == CONSTANT:
            return "a fill costs less than a transfer"
        with_indices = self.writes != VALUES or bool(self.carried)
        return self.sorting_work(with_indices, self.writes.bit_count() + len(self.carried or ()))

    def _named_handle(self) -> core.Device | None:
        device = self.device
        return open_device(device).handle if device_name(device).startswith("vulkan") else None
