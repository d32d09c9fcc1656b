"""NumPy's function for each operation, or the few lines that its users write in place of one."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from .._catalog.quantiles import STATISTICS
from .._testing.inputs import Array
from ._cases import FILL_VALUE, Case
from ._contenders import Contender, Function, filling

AlongAxis: TypeAlias = Callable[[Array, int], Any]


class Numpy(Contender):
    """NumPy with its default arguments; or with `stable`, only its stable argsort."""

    def __init__(self, stable: bool = False) -> None:
        self.name = "numpy stable" if stable else "numpy"
        self._stable = stable

    def function(self, case: Case) -> Function | None:
        if self._stable:
            stably = partial(np.argsort, stable=True)
            return _by_rows(case, stably) if case.op == "argsort" else None
        if case.op == "fill":
            return filling(lambda a: a.fill(FILL_VALUE))
        if case.op == "unique":
            return partial(np.unique, return_inverse=True)
        if case.op == "lexsort":
            return lambda a: np.lexsort((a, case.labels()), case.axis)
        if case.op == "sort_by_key":
            argsort, take = _by_rows(case, np.argsort), partial(np.take_along_axis, axis=case.axis)
            return lambda a: (take(a, order := argsort(a)), take(case.labels(), order))
        if case.op == "top_k":
            return _by_rows(case, lambda a, axis: _top_k(a, min(case.k, a.shape[axis]), axis))
        by_hand = {"sort_with_indices": _sort_with_indices, "rankdata": _average_ranks}
        function: Any = by_hand.get(case.op) or getattr(np, case.op)
        if arguments := case.arguments:
            return _by_rows(case, lambda a, axis: function(a, *arguments, axis))
        return _by_rows(case, function)

    def is_reference(self, case: Case) -> bool:
        return self._stable or case.op in ("sort", "lexsort", "unique")


def _by_rows(case: Case, function: AlongAxis) -> Function:
    if case.offsets is None:
        return lambda a: function(a, case.axis)
    return partial(_loop, case.op, case.offsets, function)


def _loop(op: str, offsets: Array, function: AlongAxis, a: Array) -> Any:
    bounds = [it for it in pairwise(offsets.tolist()) if it[0] < it[1]]
    results = [function(a[start:end], 0) for start, end in bounds]
    if op in STATISTICS:
        missing = np.array("NaT", a.dtype) if a.dtype.kind in "mM" else np.float16("nan")
        filled = np.diff(offsets) > 0
        return np.where(filled, np.stack(results, -1)[..., filled.cumsum() - 1], missing)
    if op in ("sort", "rankdata"):
        return np.concatenate(results)
    values, indices = zip(*results, strict=True) if isinstance(results[0], tuple) else ([], results)
    order = np.concatenate([it + start for it, (start, _) in zip(indices, bounds, strict=True)])
    return (np.concatenate(values), order) if values else order


def _sort_with_indices(a: Array, axis: int) -> tuple[Array, Array]:
    indices = np.argsort(a, axis)
    return np.take_along_axis(a, indices, axis), indices


def _top_k(a: Array, k: int, axis: int) -> tuple[Array, Array]:
    chosen = np.argpartition(a, -k, axis).take(np.arange(-k, 0), axis)
    values, order = _sort_with_indices(np.take_along_axis(a, chosen, axis), axis)
    return np.flip(values, axis), np.flip(np.take_along_axis(chosen, order, axis), axis)


def _average_ranks(a: Array, axis: int) -> Array:
    values, order = _sort_with_indices(np.moveaxis(a, axis, -1), -1)
    starts_run = np.ones(values.shape, bool)
    starts_run[..., 1:] = values[..., 1:] != values[..., :-1]
    starts = np.flatnonzero(starts_run)
    counts = np.diff(starts, append=values.size)
    means = starts % values.shape[-1] + (counts + 1) / 2
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, np.repeat(means, counts).reshape(values.shape), -1)
    return np.where(a == a, np.moveaxis(ranks, -1, axis), np.nan)
