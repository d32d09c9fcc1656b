"""torch, CuPy and JAX, each called in its usual way and then waited for."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from .._testing.inputs import Array
from ._contenders import Peer, only_if
from ._jobs import Call, Function, Job


class ArrayLibrary(Peer):
    """A library with arrays of its own. Unless `resident`, the copies to and fro are timed too."""

    compiles = True

    def wait(self, result: Any) -> None:
        """Return once `result` has been computed."""
        raise NotImplementedError

    def download(self, array: Any) -> Array:
        """One of this library's arrays as a NumPy array."""
        return np.asarray(array)

    def finished(self, start: Call) -> Call:
        """Make a call that only starts some work wait for its end."""

        def finish() -> Any:
            result = start()
            self.wait(result)
            return result

        return finish

    def bind(self, job: Job) -> Call | None:
        if self.resident:
            start = super().bind(job)
            return start and self.finished(start)
        function = self.function(job)
        if function is None or job.in_place:
            return None

        def round_trip() -> Any:
            result = function(*self._uploaded(job.args), **job.options)
            is_several = isinstance(result, tuple | list)
            return tuple(map(self.download, result)) if is_several else self.download(result)

        return round_trip


class Torch(ArrayLibrary):
    name = "torch"

    def __init__(self) -> None:
        super().__init__()
        self.on_gpu = self.library.cuda.is_available()
        self.gpu_name = self.library.cuda.get_device_name() if self.on_gpu else ""

    def wait(self, result: Any) -> None:
        if self.on_gpu:
            self.library.cuda.synchronize()

    def upload(self, a: Array) -> Any:
        return self.library.as_tensor(a, device="cuda" if self.on_gpu else "cpu")

    def download(self, array: Any) -> Array:
        return np.asarray(array.cpu().numpy())

    def fill(self, a: Any, value: Any) -> None:
        a.fill_(value)

    def sort(self, a: Any, axis: int = -1) -> Any:
        return a.sort(dim=axis)[0]

    def argsort(self, a: Any, axis: int = -1) -> Any:
        return a.argsort(dim=axis, stable=True)

    def sort_with_indices(self, a: Any, axis: int = -1) -> Any:
        return a.sort(dim=axis, stable=True)

    def sort_by_key(self, keys: Any, *values: Any, axis: int = -1) -> Any:
        keys, order = self.sort_with_indices(keys, axis)
        return keys, *(it.gather(axis, order) for it in values)

    def top_k(self, a: Any, k: int, axis: int = -1) -> Any:
        return a.topk(k, dim=axis)

    def quantile(self, a: Any, q: Any, axis: int | None = None) -> Any:
        return a.quantile(a.new_tensor(q), dim=axis)

    def nanquantile(self, a: Any, q: Any, axis: int | None = None) -> Any:
        return a.nanquantile(a.new_tensor(q), dim=axis)

    def percentile(self, a: Any, q: Any, axis: int | None = None) -> Any:
        return self.quantile(a, np.divide(q, 100), axis)

    def nanpercentile(self, a: Any, q: Any, axis: int | None = None) -> Any:
        return self.nanquantile(a, np.divide(q, 100), axis)

    # torch.median takes the lower of the two middle elements, which is another answer.
    def median(self, a: Any, axis: int | None = None) -> Any:
        return self.quantile(a, 0.5, axis)

    def nanmedian(self, a: Any, axis: int | None = None) -> Any:
        return self.nanquantile(a, 0.5, axis)

    def unique(self, a: Any, return_inverse: bool = False) -> Any:
        return a.unique(return_inverse=return_inverse)

    def searchsorted(self, a: Any, v: Any, side: str = "left", *, axis: int = -1) -> Any:
        only_if(axis in (-1, a.ndim - 1))
        return self.library.searchsorted(a, v, side=side)

    def digitize(self, x: Any, bins: Any, right: bool = False) -> Any:
        return self.library.bucketize(x, bins, right=not right)


class Cupy(ArrayLibrary):
    name = "cupy"
    modules = ("cupy", "cupyx.scipy.ndimage")
    on_gpu = True

    def __init__(self) -> None:
        super().__init__()
        cuda = self.library.cuda
        self._stream = cuda.get_current_stream()
        self.gpu_name = cuda.runtime.getDeviceProperties(cuda.Device().id)["name"].decode()

    def wait(self, result: Any) -> None:
        self._stream.synchronize()

    def upload(self, a: Array) -> Any:
        return self.library.asarray(a)

    def download(self, array: Any) -> Array:
        return np.asarray(self.library.asnumpy(array))

    def fill(self, a: Any, value: Any) -> None:
        a.fill(value)

    def median(self, a: Any, axis: int | None = None) -> Any:
        return self.library.median(a, axis if a.ndim > 1 else None)  # It is far faster with None.

    def nanmedian(self, a: Any, axis: int | None = None) -> Any:
        return self.library.nanmedian(a, axis if a.ndim > 1 else None)

    def lexsort(self, keys: Sequence[Any], axis: int = -1) -> Any:
        only_if(keys[0].ndim == 1)
        return self.library.lexsort(self.library.stack(keys))


class Jax(ArrayLibrary):
    name = "jax"
    modules = ("jax.numpy",)
    # A compiled unique must be told the size of its result, and isin compares every pair.
    homonyms = ("unique", "isin")

    def __init__(self) -> None:
        # By default JAX claims three quarters of the GPU's memory.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        super().__init__()
        self.on_gpu = self.library.default_backend() != "cpu"
        self.gpu_name = self.library.devices()[0].device_kind if self.on_gpu else ""

    def function(self, job: Job) -> Function | None:
        function = super().function(job)
        if function is None:
            return None

        def traced(*args: Any) -> Any:
            given = (it if type(it) is int else self.library.numpy.asarray(it) for it in args)
            return function(*given, **job.options)

        # An integer, such as top_k's k, may decide the result's shape, so it is compiled in.
        integers = [number for number, it in enumerate(job.args) if type(it) is int]
        compiled = self.library.jit(traced, static_argnums=integers)
        return lambda *args, **options: compiled(*args)

    def settings(self, job: Job) -> AbstractContextManager[Any]:
        # Without this JAX narrows 64-bit input; with it, it widens its 32-bit indices.
        return self.library.enable_x64("64" in job.case.dtype)  # type: ignore[no-any-return]

    def wait(self, result: Any) -> None:
        result.block_until_ready()

    def upload(self, a: Array) -> Any:
        return self.library.device_put(a)
