"""One call of an operation, in the form that a task makes it on a chunk."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._arrays.dispatch import submit
from .._arrays.operation import Operation
from .._arrays.request import VALUES


@dataclass(frozen=True)
class ChunkCall:
    """All of a request but its arrays. Each worker finds `device` on its own machine."""

    operation: Operation
    axis: Any
    device: str | None

    def __call__(self, chunk: Any, *operands: Any) -> Any:
        """The operation's output. Dask wraps each array in a list for every axis that it drops."""
        chunk, *others = map(_unwrapped, (chunk, *operands))
        fields = {"operands": tuple(others)} if others else {}
        operation = copy(self.operation)  # Tasks run side by side, and it may note a warning.
        return submit(VALUES, chunk, self.axis, operation=operation, device=self.device, **fields)[
            0
        ]

    def sample_for(self, a: Any, *operands: Any) -> Any:
        """The output for one element like those of `a`.

        That tells the output's type and its own axes, and refuses bad arguments at once.
        """
        ones = (np.ones((1,) * np.ndim(it)) for it in operands)
        return np.asanyarray(replace(self, device="cpu")(zeros_like(a._meta, (1,) * a.ndim), *ones))

    def meta_for(self, a: Any) -> Any:
        """An empty array that describes the output's chunks to Dask."""
        sample = self.sample_for(a)
        return zeros_like(sample, (0,) * sample.ndim)


def zeros_like(example: Any, shape: tuple[int, ...]) -> Any:
    """Zeros of the example's type and dtype, none of them masked."""
    if isinstance(example, np.ma.MaskedArray):
        return np.ma.MaskedArray(np.zeros(shape, example.dtype))
    return np.zeros_like(example, shape=shape)


def _unwrapped(chunk: Any) -> Any:
    while isinstance(chunk, list):
        [chunk] = chunk
    return chunk
