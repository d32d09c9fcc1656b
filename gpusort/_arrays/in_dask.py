"""Dask arrays, on which an operation is done lazily, a chunk at a time."""

import sys
from importlib import import_module
from typing import Any, NoReturn

import numpy as np

from .._devices.vulkan import ListedDevice
from .array_kind import ArrayKind
from .locality import Locality


def is_dask_array(x: object) -> bool:
    """Whether `x` is a Dask array whose chunks are NumPy's. This never imports Dask."""
    dask_class = getattr(sys.modules.get("dask.array"), "Array", ())
    return isinstance(x, dask_class) and isinstance(getattr(x, "_meta", None), np.ndarray)


class InDask(ArrayKind):
    """A request with an operation that has declared its locality."""

    locality: Locality

    def serve(self) -> tuple[Any, ...]:
        # The tasks call back into gpusort, so the code that builds them lies above this layer.
        tasks = import_module("gpusort.dask._operations")
        return (tasks.serve_lazily(self),)

    def explain(self) -> tuple[ListedDevice | None, str]:
        return None, "the array is Dask's, so each task chooses a device for its own chunk"

    def fill(self) -> NoReturn:
        raise NotImplementedError("only an operation makes a request of this kind")

    to_device = fill
