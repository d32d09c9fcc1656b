"""Other libraries' arrays on a CUDA device. Each is copied to a DeviceArray on the same GPU."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np

from .._containers import dlpack
from .._containers.lenders import cuda_ordinal_of, traits_of, wrapper_for
from .._containers.torch import check_memory, note_write
from .._devices.cuda import vulkan_twin
from .._devices.listing import device_name, find_device
from .._devices.opening import open_device
from .._devices.vulkan import ListedDevice, OpenDevice
from .._extension import DeviceError, core
from .array_kind import ArrayKind
from .device_array import DeviceArray
from .operation import WithFallback
from .request import CONSTANT, INDICES, VALUES, Request
from .resident import Resident

_FIELDS = [field.name for field in fields(Request)]


class InCuda(ArrayKind):
    """Served as the same request on DeviceArrays. Nothing is copied until work is asked for.

    CuPy can sort by itself, and NumPy can read JAX's arrays. What cannot be done here with those
    is done that way, `by_host`.
    """

    ordinal: int
    by_host: Callable[[], ArrayKind]

    def serve(self) -> tuple[Any, ...]:
        if self._declines():
            return self.by_host().serve()
        out, target = self.out, None
        try:
            if cuda_ordinal_of(out) is not None:
                out, target = self._stand_in_for(out, "out")
            a, offsets = self._read(self.a), self._read(self.offsets)
            carried = self.carried and tuple(map(self._read, self.carried))
            operands = self.operands and tuple(map(self._read, self.operands))
            copies = {"a": a, "offsets": offsets, "carried": carried, "operands": operands}
            results = self._resident(**copies, out=out).serve()
        except (BufferError, DeviceError, MemoryError):
            if not self._may_decline():
                raise
            return self.by_host().serve()
        if target:
            out._buffer.copy_with_cuda(target.tensor, True)
        wrap = wrapper_for(self._foreign())
        return tuple(map(wrap, results)) if wrap and out is None else results

    def fill(self) -> None:
        if self._declines():
            self.by_host().fill()
            return
        filled, target = self._stand_in_for(self.a, "the array")
        self._resident(a=filled).fill()
        filled._buffer.copy_with_cuda(target.tensor, True)

    def explain(self) -> tuple[ListedDevice | None, str]:
        if self._declines():
            return self.by_host().explain()
        a = self._foreign()
        if type(a) is not DeviceArray:
            device = open_device(vulkan_twin(self.ordinal).id, for_work=False)
            a = DeviceArray(device, (0,), self._borrow(a, device).dtype)
        return self._resident(a=a, carried=None, operands=None).explain()

    def to_device(self) -> DeviceArray:
        if not traits_of(self.a).has_own_functions and self._declines():
            return self.by_host().to_device()
        return self._resident(a=self._read(self.a)).to_device()

    def _resident(self, **changes: Any) -> Resident:
        return Resident(**{name: getattr(self, name) for name in _FIELDS} | changes)

    def _foreign(self) -> Any:
        """The first input that is not on the host. Its library decides what the results are."""
        return next(it for it in (self.a, *(self.operands or ())) if not isinstance(it, np.ndarray))

    def _may_decline(self) -> bool:
        if self.operation and not isinstance(self.operation, WithFallback):
            return traits_of(self._foreign()).converts and not self.operands
        traits = traits_of(self.a)
        if not traits.has_own_functions:
            return traits.converts
        beyond_cupy = any(it is not None for it in (self.carried, self.out, self.offsets, self.by))
        if beyond_cupy or self.descending or self.writes == VALUES | INDICES:
            return False
        return not device_name(self.device).startswith("vulkan")

    def _declines(self) -> bool:
        if not self._may_decline():
            return False
        a, name = self.a, device_name(self.device)
        if self.operation and self.operation.obstacle:
            return True  # Such as a `q` of CuPy's.
        if name == "cpu" or not core.has_kernel(a.dtype):
            return True
        if self.writes == CONSTANT:  # CuPy's own is quicker, and JAX's arrays are read-only.
            return traits_of(a).has_own_functions
        others = [it for it in (self.out, *(self.carried or ())) if it is not None]
        if any(type(it) is not DeviceArray and cuda_ordinal_of(it) is None for it in others):
            return True
        try:
            twin = vulkan_twin(self.ordinal)
        except DeviceError:
            return True
        return name != "auto" and find_device(name) != twin

    def _read(self, x: Any) -> Any:
        if cuda_ordinal_of(x) is None:
            return x  # Resident says whether it may be where it is.
        copy, source = self._stand_in_for(x)
        copy._buffer.copy_with_cuda(source.tensor, False)
        return copy

    def _stand_in_for(self, x: Any, role: str = "") -> tuple[DeviceArray, dlpack.Borrowed]:
        """An empty DeviceArray like `x`, and the memory of `x`, ready for a copy either way."""
        if (ordinal := cuda_ordinal_of(x)) != self.ordinal:
            raise ValueError(f"the arrays are on two CUDA devices, {self.ordinal} and {ordinal}")
        device = open_device(vulkan_twin(self.ordinal).id)
        borrowed = self._borrow(x, device, role)
        return DeviceArray(device, borrowed.shape, borrowed.dtype), borrowed

    def _borrow(self, x: Any, device: OpenDevice, role: str = "") -> dlpack.Borrowed:
        check_memory(x)
        borrowed = dlpack.borrow(x, device.handle.cuda_stream(), role)
        if not core.has_kernel(borrowed.dtype):
            raise TypeError(f"gpusort has no kernel for {borrowed.dtype} on a CUDA device")
        if role:
            note_write(x)
        return borrowed
