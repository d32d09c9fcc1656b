"""NumPy arrays of dtypes that have kernels. The CPU or any Vulkan device may sort them."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._devices import auto
from .._devices.costs import Work
from .._devices.listing import device_name
from .._devices.opening import open_device
from .._devices.vulkan import ListedDevice
from .._extension import core
from .array_kind import WithKernels
from .checks import INTP, check_host_out
from .device_array import DeviceArray
from .ragged import read_offsets
from .reduced_axes import in_rows
from .request import CONSTANT, VALUES, CoreStep


def _is_same_view(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return a is b or (a.ctypes.data == b.ctypes.data and a.strides == b.strides)


def _is_plain(a: NDArray[Any]) -> bool:
    return type(a) is np.ndarray and core.has_kernel(a.dtype)


class Host(WithKernels):
    __slots__ = ()

    def output(self, a: Any, shape: tuple[int, ...], dtype: np.dtype[Any], order: Any) -> Any:
        if self.out is None:
            return np.empty_like(a, dtype, order, shape=shape)
        check_host_out(self.out, shape, dtype)
        return self.out

    def place_offsets(self) -> int:
        if isinstance(self.out, np.ndarray) and np.shares_memory(self.out, self.offsets):
            raise ValueError("out overlaps offsets")
        self.offsets, self.kept_offsets, kept = read_offsets(self.offsets, self.a.size, self.k)
        return kept

    def run(self, a: Any, values: Any, indices: Any, carried: Sequence[Any]) -> Sequence[Any]:
        out = self.out
        overlaps = out is not None and np.may_share_memory(a, out)
        if overlaps and not (out is values and _is_same_view(a, out)):
            a = a.copy("K")
        plain = tuple(filter(_is_plain, carried))
        reordered = tuple(map(np.empty_like, plain))
        if len(plain) < len(carried):  # NumPy reorders the others.
            indices = np.empty(a.shape, INTP)

        def sort_on(handle: core.Device | None) -> None:
            arrays = a, values, indices, plain, reordered
            options = self.axis, self.descending, self.stable, self.offsets, self.kept_offsets
            core.execute(handle, core.GS_SORT, *arrays, *options)

        self._run_on_device(a, sort_on)
        done = iter(reordered)
        return [
            next(done) if _is_plain(other) else np.take_along_axis(other, indices, self.axis)
            for other in carried
        ]

    def blank(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        return np.empty(shape, dtype)

    def reduce(self, axes: Sequence[int], result: Any, step: CoreStep) -> int:
        arrays, handle = [np.asarray(self.a)], self._named_handle()
        if (mask := np.ma.getmask(self.a)) is not np.ma.nomask:
            arrays.append(mask)
        name, reports, parameters = step
        if self.offsets is not None:
            inputs = (arrays[0],)
            return core.operate(
                handle, name, inputs, (result,), 0, self.offsets, parameters, reports
            )
        return sum(
            core.operate(handle, name, (a, *masks), (part,), a.ndim - 1, None, parameters, reports)
            for (a, *masks), part in in_rows(arrays, axes, result)
        )

    def run_step(self, a: Any, result: Any, step: CoreStep) -> int:
        tally = 0
        name, reports, parameters = step
        outputs = result if isinstance(result, tuple) else (result,)

        def sort_on(handle: core.Device | None) -> None:
            nonlocal tally
            tally = core.operate(
                handle, name, (a,), outputs, self.axis, self.offsets, parameters, reports
            )

        self._run_on_device(a, sort_on)
        return tally

    def gather(self, indices: Any) -> Any:
        result = np.empty_like(self.a, order="C")
        core.execute(None, core.GS_GATHER, self.a, result, indices, (), (), self.axis)
        return result

    def fill(self) -> None:
        core.execute(self._named_handle(), core.GS_FILL, self.element(), self.a)

    def explain(self) -> tuple[ListedDevice | None, str]:
        device, name = self.device, device_name(self.device)
        reduces = self.step is not None and self.step.reduces
        work = None if self.writes == CONSTANT or reduces else self._work(self.find_rows()[0])
        if name != "auto":
            who = "GPUSORT_DEVICE is" if device is None else "the call names"
            return None if name == "cpu" else open_device(device, for_work=False), f"{who} {name!r}"
        if work is None:
            return None, f"a {'statistic' if reduces else 'fill'} costs less than a transfer"
        return auto.foresee(work)

    def to_device(self) -> DeviceArray:
        a, device = self.a, open_device(self.device)
        result = DeviceArray(device, a.shape, a.dtype.newbyteorder("="))
        core.execute(device.handle, core.GS_COPY, a, result._operand)
        return result

    def _run_on_device(self, a: NDArray[Any], sort_on: auto.SortOn) -> None:
        if device_name(self.device) != "auto":
            sort_on(self._named_handle())
        elif auto.is_small(a.size, self._needs_indices()):
            sort_on(None)
        else:
            auto.run(self._work(a), sort_on)

    def _needs_indices(self) -> bool:
        return self.writes != VALUES or bool(self.carried)

    def _work(self, a: NDArray[Any]) -> Work:
        kept = 0 if self.k is None else max(operator.index(self.k), 1)
        outputs = self.writes.bit_count() + len(self.carried or ())
        work = Work.of(a, self.axis, self._needs_indices(), kept, outputs)
        if self.offsets is None:
            return work
        return work._replace(length=max(a.size // max(len(self.offsets) - 1, 1), 1))

    def _named_handle(self) -> core.Device | None:
        device = self.device
        return open_device(device).handle if device_name(device).startswith("vulkan") else None
