"""NumPy's function for each operation, or the few lines that its users write in place of one."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from .._testing.inputs import Array
from ._contenders import Peer, takes
from ._jobs import Function, Job

_GIVE_INDICES = {"argsort": 0, "sort_with_indices": 1, "top_k": 1}  # Which result holds them.
_KEEP_THE_AXIS = ("sort", "sort_by_key", "rankdata", *_GIVE_INDICES)


class Numpy(Peer):
    """NumPy with its default arguments. It takes ragged rows one at a time, in a loop."""

    name = package = "numpy"

    def function(self, job: Job) -> Function | None:
        function = self._find(job.op)
        options = {name: it for name, it in job.options.items() if name != "offsets"}
        if not function or not takes(function, job.args, options):
            return None
        return partial(_loop, job.op, function) if "offsets" in job.options else function

    def _find(self, op: str) -> Function | None:
        return getattr(self, op, None) or getattr(np, op, None)

    def fill(self, a: Array, value: Any) -> None:
        a.fill(value)

    def sort_with_indices(self, a: Array, axis: int = -1) -> tuple[Array, Array]:
        indices = np.argsort(a, axis)
        return np.take_along_axis(a, indices, axis), indices

    def sort_by_key(self, keys: Array, *values: Array, axis: int = -1) -> tuple[Array, ...]:
        order = np.argsort(keys, axis)
        return tuple(np.take_along_axis(it, order, axis) for it in (keys, *values))

    def top_k(self, a: Array, k: int, axis: int = -1) -> tuple[Array, Array]:
        k = min(k, a.shape[axis])
        chosen = np.argpartition(a, -k, axis).take(np.arange(-k, 0), axis)
        values, order = self.sort_with_indices(np.take_along_axis(a, chosen, axis), axis)
        return np.flip(values, axis), np.flip(np.take_along_axis(chosen, order, axis), axis)

    def rankdata(self, a: Array, *, axis: int = -1, nan_policy: str = "omit") -> Array:
        values, order = self.sort_with_indices(np.moveaxis(a, axis, -1))
        starts_run = np.ones(values.shape, bool)
        starts_run[..., 1:] = values[..., 1:] != values[..., :-1]
        starts = np.flatnonzero(starts_run)
        counts = np.diff(starts, append=values.size)
        means = starts % values.shape[-1] + (counts + 1) / 2
        ranks = np.empty(values.shape)
        np.put_along_axis(ranks, order, np.repeat(means, counts).reshape(values.shape), -1)
        return np.where(a == a, np.moveaxis(ranks, -1, axis), np.nan)

    def median_abs_deviation(self, x: Array, axis: int | None = 0) -> Any:
        return np.median(abs(x - np.median(x, axis, keepdims=True)), axis)

    def groups(self, labels: Array) -> Array:
        return np.unique(labels, return_inverse=True, return_counts=True)[1]


class StableNumpy(Numpy):
    """NumPy's stable argsort, which keeps ties in order as gpusort's does."""

    name = "numpy stable"

    def _find(self, op: str) -> Function | None:
        return partial(np.argsort, stable=True) if op == "argsort" else None


def _loop(op: str, function: Function, *args: Any, offsets: Array, **options: Any) -> Any:
    """Call the function on each row that has elements, and join the results as gpusort does."""
    bounds = [(start, end) for start, end in pairwise(offsets.tolist()) if start < end]
    results = [
        function(*(it[start:end] if isinstance(it, np.ndarray) else it for it in args), **options)
        for start, end in bounds
    ]
    is_several = isinstance(results[0], tuple)
    outputs: list[Any] = list(zip(*results, strict=True)) if is_several else [results]
    if op in _GIVE_INDICES:
        pairs = zip(outputs[_GIVE_INDICES[op]], bounds, strict=True)
        outputs[_GIVE_INDICES[op]] = [indices + start for indices, (start, _) in pairs]
    if op in _KEEP_THE_AXIS:
        return tuple(map(np.concatenate, outputs))
    dtype, filled = args[0].dtype, np.diff(offsets) > 0
    missing = np.array("NaT", dtype) if dtype.kind in "mM" else np.float16("nan")
    return np.where(filled, np.stack(results, -1)[..., filled.cumsum() - 1], missing)
