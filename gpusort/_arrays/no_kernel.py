"""Dtypes and types that gpusort has no kernel for. NumPy does the work."""

from typing import Any, NoReturn

import numpy as np

from .._devices.listing import device_name
from .checks import check_host_out, index_dtype, rows_of, shortened
from .kind import Kind
from .request import INDICES, VALUES


class NoKernel(Kind):
    """`descending` is passed only when true, as NumPy before 2.5 lacks it."""

    obstacle: str  # What has no kernel.

    def sort(self) -> tuple[Any, ...]:
        self._refuse_vulkan()
        if self.writes == INDICES:
            return (self._deliver(self._argsort(self.a, self.axis)),)
        if self.writes == VALUES and self.carried is None:
            options: Any = {"descending": True} if self.descending else {}
            stable = self.stable if self.kind is None else None
            options |= {"kind": self.kind, "order": self.order, "stable": stable}
            return (self._deliver(np.sort(self.a, axis=self.axis, **options)),)
        self.a = np.asanyarray(self.a)
        a, axis, carried = rows_of(self)
        kept = shortened(a.shape, axis, self.k)[axis]
        indices = self._argsort(a, axis).take(np.arange(kept), axis)
        values, *reordered = (np.take_along_axis(it, indices, axis) for it in (a, *carried))
        return (values, indices) if self.writes & INDICES else (values, *reordered)

    def fill(self) -> None:
        self._refuse_vulkan()
        self.a.fill(self.constant)

    def explain(self) -> tuple[None, str]:
        self._refuse_vulkan()
        return None, f"NumPy does the work: no kernel for {self.obstacle}"

    def to_device(self) -> NoReturn:
        raise TypeError(f"a DeviceArray cannot hold {self.obstacle}")

    def to_ndarray(self, caller: str) -> None:
        self._refuse_vulkan()

    def _refuse_vulkan(self) -> None:
        name = device_name(self.device)
        if name.startswith("vulkan"):
            raise TypeError(f"device {name!r} has no kernel for {self.obstacle}")

    def _argsort(self, a: Any, axis: Any) -> Any:
        descending, dtype = self.descending, self.dtype
        # Masked arrays take `kind` but not `stable`.
        options: Any = {"stable": True, "descending": True} if descending else {"kind": "stable"}
        indices = np.argsort(a, axis=axis, order=self.order, **options)
        if dtype is None:
            return indices
        return indices.astype(index_dtype(dtype, indices.shape[-1 if axis is None else axis]))

    def _deliver(self, result: Any) -> Any:
        out = self.out
        if out is None:
            return result
        check_host_out(out, result.shape, result.dtype)
        out[...] = result
        return out
