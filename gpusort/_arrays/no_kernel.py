"""Dtypes and types that gpusort has no kernel for. NumPy does the work."""

from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from .._containers.strings import strings_of
from .._devices.listing import device_name
from .._devices.opening import open_device
from .._support import numpys
from .array_kind import ArrayKind
from .checks import check_host_out, index_dtype, rows_of, shortened
from .numpys_order import needs_stable_order, stable_order
from .operation import WithFallback
from .request import INDICES, VALUES


def _has_own_ways(a: Any) -> bool:
    """Whether it is first offered `descending`, which NumPy has from 2.5 for some dtypes."""
    return type(a) is not np.ndarray and not isinstance(a, np.ma.MaskedArray)


class NoKernel(ArrayKind):
    obstacle: str  # What has no kernel.

    def serve(self) -> tuple[Any, ...]:
        self._check()
        if isinstance(self.operation, WithFallback):
            return self.operation.without_kernel(self)
        if self.writes == INDICES:
            return (self._deliver(self._argsort()),)
        if self.writes == VALUES and self.carried is None:
            return (self._deliver(self._sort()),)
        return self._sort_by_indices()

    def fill(self) -> None:
        self._check()
        if not hasattr(self.a, "fill"):
            raise TypeError(f"fill works in place, which a {type(self.a).__name__} does not allow")
        self.a.fill(self.constant)

    def explain(self) -> tuple[None, str]:
        self._check()
        return None, f"NumPy does the work: no kernel for {self.obstacle}"

    def to_device(self) -> NoReturn:
        raise TypeError(f"a DeviceArray cannot hold {self.obstacle}")

    def _check(self) -> None:
        name = device_name(self.device)
        if name.startswith("vulkan"):
            if not strings_of(self.a) or not self.operation:
                raise TypeError(f"device {name!r} has no kernel for {self.obstacle}")
            open_device(self.device, for_work=False)  # It has to exist, as for a sort of strings.
        if self.operation and not isinstance(self.operation, WithFallback):
            raise TypeError(f"{self.operation.name} has no kernel for {self.obstacle}")

    def _options(self, kind: str | None) -> Any:
        """Only what is set, as CuPy takes no `order`. Neither it nor np.ma takes `stable`."""
        given = {"kind": kind, "order": self.order}
        return {"axis": self.axis} | {name: it for name, it in given.items() if it is not None}

    def _sort(self) -> Any:
        if not self.descending and not needs_stable_order(self.a):
            return numpys.sort(
                self.a, **self._options(self.kind or ("stable" if self.stable else None))
            )
        if _has_own_ways(self.a):
            with suppress(TypeError):
                return numpys.sort(
                    self.a, **self._options(None) | {"stable": self.stable, "descending": True}
                )
        return self._sort_by_indices()[0]

    def _argsort(self) -> Any:
        if self.descending or needs_stable_order(self.a):
            indices = self._own_argsort()
        else:
            indices = numpys.argsort(self.a, **self._options("stable"))
        if self.dtype is None:
            return indices
        length = indices.shape[-1 if self.axis is None else self.axis]
        return indices.astype(index_dtype(self.dtype, length))

    def _own_argsort(self) -> Any:
        a = self.a
        if _has_own_ways(a):
            with suppress(TypeError):
                return numpys.argsort(
                    a, **self._options(None) | {"stable": True, "descending": True}
                )
        self.a = np.asanyarray(a)
        return stable_order(*rows_of(self)[:2], bool(self.descending), self.order)

    def _sort_by_indices(self) -> tuple[Any, ...]:
        self.a = np.asanyarray(self.a)
        a, axis, carried = rows_of(self)
        kept = shortened(a.shape, axis, self.k)[axis]
        self.a, self.axis, self.carried = a, axis, None
        indices = self._argsort().take(np.arange(kept), axis)
        values, *reordered = (np.take_along_axis(it, indices, axis) for it in (a, *carried))
        return (values, indices) if self.writes & INDICES else (values, *reordered)

    def _deliver(self, result: Any) -> Any:
        out = self.out
        if out is None:
            return result
        check_host_out(out, result.shape, result.dtype)
        out[...] = result
        return out
