"""Other libraries' arrays on a CUDA device. Each is copied to a DeviceArray on the same GPU."""

from collections.abc import Callable
from typing import Any

from .._devices.cuda import vulkan_twin
from .._devices.listing import device_name, find_device
from .._devices.opening import open_device
from .._extension import DeviceError, core
from . import dlpack
from .device_array import DeviceArray
from .kind import Kind
from .libraries import cuda_ordinal_of, traits_of, wrapper_for
from .request import CONSTANT, INDICES, VALUES
from .resident import Resident


class InCuda(Resident):
    """Nothing is copied until the work is asked for.

    CuPy can sort by itself, and NumPy can read JAX's arrays. What cannot be done here with those
    is done that way, `by_host`.
    """

    ordinal: int
    by_host: Callable[[], Kind]

    def sort(self) -> tuple[Any, ...]:
        if self._declines():
            return self.by_host().sort()
        a, out, target = self.a, self.out, None
        try:
            self.a, self.offsets = self._read(a), self._read(self.offsets)
            self.carried = self.carried and tuple(map(self._read, self.carried))
            if cuda_ordinal_of(out) is not None:
                self.out, target = self._stand_in_for(out, "out")
            results = super().sort()
        except (BufferError, DeviceError, MemoryError):
            if not self._may_decline(a):
                raise
            return self.by_host().sort()
        if target:
            self.out._buffer.copy_with_cuda(target.tensor, True)
        wrap = wrapper_for(a)
        return tuple(map(wrap, results)) if wrap and out is None else results

    def fill(self) -> None:
        if self._declines():
            self.by_host().fill()
            return
        self.a, target = self._stand_in_for(self.a, "the array")
        super().fill()
        self.a._buffer.copy_with_cuda(target.tensor, True)

    def explain(self) -> tuple[Any, str]:
        if self._declines():
            return self.by_host().explain()
        if type(self.a) is not DeviceArray:
            device = open_device(vulkan_twin(self.ordinal).id, for_work=False)
            self.a = DeviceArray(device, (0,), self._borrow(self.a).dtype)
        return super().explain()

    def to_device(self) -> DeviceArray:
        if not traits_of(self.a).has_own_functions and self._declines():
            return self.by_host().to_device()
        self.a = self._read(self.a)
        return super().to_device()

    def _may_decline(self, a: Any) -> bool:
        traits = traits_of(a)
        if not traits.has_own_functions:
            return traits.converts
        beyond_cupy = self.carried is not None or self.out is not None or self.offsets is not None
        if beyond_cupy or self.descending or self.writes == VALUES | INDICES:
            return False
        return not device_name(self.device).startswith("vulkan")

    def _declines(self) -> bool:
        a, name = self.a, device_name(self.device)
        if not self._may_decline(a):
            return False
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
        borrowed = self._borrow(x, role)
        device = open_device(vulkan_twin(self.ordinal).id)
        return DeviceArray(device, borrowed.shape, borrowed.dtype), borrowed

    def _borrow(self, x: Any, role: str = "") -> dlpack.Borrowed:
        borrowed = dlpack.borrow(x, in_cuda=True, role=role)
        _, ordinal = borrowed.tensor[1]
        if ordinal != self.ordinal:
            raise ValueError(f"the arrays are on two CUDA devices, {self.ordinal} and {ordinal}")
        if not core.has_kernel(borrowed.dtype):
            raise TypeError(f"gpusort has no kernel for {borrowed.dtype} on a CUDA device")
        return borrowed
