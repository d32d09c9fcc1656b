"""torch, CuPy and JAX, each called in its usual way and then waited for."""

import importlib.util
import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from copy import copy
from typing import Any

import numpy as np

from .._testing.inputs import Array
from ._cases import FILL_VALUE, Case
from ._contenders import Contender, Function, filling


class Peer(Contender):
    """A library with arrays of its own. Unless `resident`, the copies in and out are timed too."""

    def operations(self, case: Case) -> dict[str, Function]:
        """What the library offers, by name; each may return before its work is done."""
        raise NotImplementedError

    def wait(self, result: Any) -> None:
        """Return once `result` has been computed."""
        raise NotImplementedError

    def function(self, case: Case) -> Function | None:
        start, wait = self.operations(case).get(case.op), self.wait
        if start is None or case.offsets is not None:
            return None

        def finish(array: Any) -> Any:
            result = start(array)
            wait(result)
            return result

        return finish

    def bind(self, case: Case) -> Callable[[], Any] | None:
        if self.resident:
            return super().bind(case)
        function, a = self.function(case), case.input()
        if function is None or case.op == "fill":
            return None
        return lambda: self.fetch(function(self.upload(a)))


class Torch(Peer):
    name = "torch"

    def __init__(self) -> None:
        import torch

        self._torch = torch
        self.version = str(torch.__version__)
        self.on_gpu = torch.cuda.is_available()

    def operations(self, case: Case) -> dict[str, Function]:
        torch, axis = self._torch, case.axis
        return {
            "sort": lambda x: torch.sort(x, dim=axis)[0],
            "argsort": lambda x: torch.argsort(x, dim=axis, stable=True),
            "sort_with_indices": lambda x: torch.sort(x, dim=axis, stable=True),
            "top_k": lambda x: torch.topk(x, case.k, dim=axis),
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

    def operations(self, case: Case) -> dict[str, Function]:
        cupy, axis = self._cupy, case.axis
        return {
            "sort": lambda x: cupy.sort(x, axis=axis),
            "argsort": lambda x: cupy.argsort(x, axis=axis),
            "median": lambda x: cupy.median(x, axis=axis if x.ndim > 1 else None),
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

    def prepare(self, cases: Sequence[Case]) -> None:
        # Compiling takes longer than timing. A failure here recurs, and is reported, in its turn.
        with ThreadPoolExecutor() as pool:
            for case in cases:
                pool.submit(self.operations, case)

    def operations(self, case: Case) -> dict[str, Function]:
        if case.op not in ("sort", "argsort"):
            return {}
        if case not in self._compiled:
            jax, function = self._jax, getattr(self._jax.numpy, case.op)
            with self.settings(case):
                argument = jax.ShapeDtypeStruct(case.shape, np.dtype(case.dtype))
                lowered = jax.jit(lambda x: function(x, axis=case.axis)).lower(argument)
                self._compiled[case] = lowered.compile()
        return {case.op: self._compiled[case]}

    def settings(self, case: Case) -> AbstractContextManager[Any]:
        # Without this JAX narrows 64-bit input; with it, it widens its 32-bit indices.
        return self._jax.enable_x64(np.dtype(case.dtype).itemsize == 8)  # type: ignore[no-any-return]

    def wait(self, result: Any) -> None:
        result.block_until_ready()

    def upload(self, a: Array) -> Any:
        return self._jax.device_put(a)


PEERS: dict[str, type[Peer]] = {"torch": Torch, "cupy": Cupy, "jax": Jax}


def load_peers(names: Sequence[str] | None) -> list[Peer]:
    """Each named library, or by default each that is installed: on the host, then resident."""
    for name in names or ():
        if name not in PEERS:
            raise ValueError(f"a peer must be one of {', '.join(PEERS)}, not {name!r}")
    peers = [PEERS[name]() for name in names] if names is not None else _installed()
    resident = [copy(peer) for peer in peers if peer.on_gpu]
    for peer in resident:
        peer.resident = True
    return peers + resident


def _installed() -> list[Peer]:
    peers = []
    for name in filter(importlib.util.find_spec, PEERS):
        try:
            peers.append(PEERS[name]())
        except Exception as error:  # Installed, but for a GPU or driver that is not here.
            warnings.warn(f"{name} is left out, as it does not start: {error}", stacklevel=2)
    return peers
