"""torch, CuPy and JAX, each called in its usual way and then waited for."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any

import numpy as np

from .._catalog.quantiles import STATISTICS
from .._testing.inputs import Array
from ._cases import FILL_VALUE, QUANTILES, Case
from ._contenders import Function, Peer, filling


class Torch(Peer):
    name = "torch"

    def __init__(self) -> None:
        import torch

        self._torch = torch
        self.version = str(torch.__version__)
        self.on_gpu = torch.cuda.is_available()
        self.gpu_name = torch.cuda.get_device_name() if self.on_gpu else ""

    def operations(self, case: Case) -> dict[str, Function]:
        torch, axis = self._torch, case.axis
        labels = cache(lambda: self.upload(case.labels()))

        def sort_by_key(x: Any) -> Any:
            keys, order = torch.sort(x, dim=axis, stable=True)
            return keys, labels().gather(axis, order)

        # torch.median takes the lower of the two middle elements, which is another answer.
        def quantile(x: Any) -> Any:
            function = torch.nanquantile if case.op.startswith("nan") else torch.quantile
            return function(x, x.new_tensor(QUANTILES) if case.arguments else 0.5, dim=axis)

        return dict.fromkeys(STATISTICS, quantile) | {
            "sort": lambda x: torch.sort(x, dim=axis)[0],
            "argsort": lambda x: torch.argsort(x, dim=axis, stable=True),
            "sort_with_indices": lambda x: torch.sort(x, dim=axis, stable=True),
            "sort_by_key": sort_by_key,
            "top_k": lambda x: torch.topk(x, case.k, dim=axis),
            "unique": partial(torch.unique, return_inverse=True),
            "fill": lambda x: x.fill_(FILL_VALUE),
        }

    def wait(self, result: Any) -> None:
        if self.on_gpu:
            self._torch.cuda.synchronize()

    def upload(self, a: Array) -> Any:
        return self._torch.as_tensor(a, device="cuda" if self.on_gpu else "cpu")

    def download(self, array: Any) -> Array:
        return np.asarray(array.cpu().numpy())


class Cupy(Peer):
    name = "cupy"
    on_gpu = True

    def __init__(self) -> None:
        import cupy

        self._cupy = cupy
        self._stream = cupy.cuda.get_current_stream()
        self.version = cupy.__version__
        properties = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)
        self.gpu_name = properties["name"].decode()

    def operations(self, case: Case) -> dict[str, Function]:
        cupy, axis = self._cupy, case.axis
        whole = axis if len(case.shape) > 1 else None  # With no axis, its median is far faster.
        labels = cache(lambda: self.upload(case.labels()))
        in_one_row: dict[str, Function] = {
            "lexsort": lambda x: cupy.lexsort(cupy.stack([x, labels()]))
        }
        return (in_one_row if whole is None else {}) | {
            "sort": lambda x: cupy.sort(x, axis=axis),
            "argsort": lambda x: cupy.argsort(x, axis=axis),
            "median": lambda x: cupy.median(x, axis=whole),
            "nanmedian": lambda x: cupy.nanmedian(x, axis=whole),
            "quantile": lambda x: cupy.quantile(x, *case.arguments, axis=whole),
            "percentile": lambda x: cupy.percentile(x, *case.arguments, axis=whole),
            "unique": partial(cupy.unique, return_inverse=True),
            "fill": filling(lambda x: x.fill(FILL_VALUE)),
        }

    def wait(self, result: Any) -> None:
        self._stream.synchronize()

    def upload(self, a: Array) -> Any:
        return self._cupy.asarray(a)

    def download(self, array: Any) -> Array:
        return np.asarray(self._cupy.asnumpy(array))


class Jax(Peer):
    name = "jax"

    def __init__(self) -> None:
        # By default JAX claims three quarters of the GPU's memory.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        import jax

        self._jax = jax
        self._compiled: dict[Case, Function] = {}
        self.version = jax.__version__
        self.on_gpu = jax.default_backend() != "cpu"
        self.gpu_name = jax.devices()[0].device_kind if self.on_gpu else ""

    def prepare(self, cases: Sequence[Case]) -> None:
        # Compiling takes longer than timing. A failure here recurs, and is reported, in its turn.
        with ThreadPoolExecutor() as pool:
            for case in cases:
                pool.submit(self.operations, case)

    def operations(self, case: Case) -> dict[str, Function]:
        if case.op not in ("sort", "argsort", *STATISTICS):
            return {}
        if case not in self._compiled:
            jax, function = self._jax, getattr(self._jax.numpy, case.op)
            with self.settings(case):
                argument = jax.ShapeDtypeStruct(case.shape, np.dtype(case.dtype))
                rest = list(map(np.asarray, case.arguments))
                lowered = jax.jit(lambda x: function(x, *rest, axis=case.axis)).lower(argument)
                self._compiled[case] = lowered.compile()
        return {case.op: self._compiled[case]}

    def settings(self, case: Case) -> AbstractContextManager[Any]:
        # Without this JAX narrows 64-bit input; with it, it widens its 32-bit indices.
        return self._jax.enable_x64(np.dtype(case.dtype).itemsize == 8)  # type: ignore[no-any-return]

    def wait(self, result: Any) -> None:
        result.block_until_ready()

    def upload(self, a: Array) -> Any:
        return self._jax.device_put(a)
