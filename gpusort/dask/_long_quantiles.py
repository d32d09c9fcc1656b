"""Exact quantiles of rows that are too long for one task, by selection across sorted chunks.

1. Each chunk sorts the elements of a row that count.
2. One task reads a regular sample of every run. It learns how many elements the row has, and so
   which ranks are wanted, and brackets each of those in each run.
3. Each run is cut down to its brackets.
4. One task merges those pieces, which hold the wanted ranks at known places.

The last three are the merge path of a long sort, for a few short spans of the sorted row.
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import gpusort

from .._arrays.locality import OrderStatistic, Reduction
from ._chunk_call import ChunkCall, zeros_like
from ._graph import Graph, Rows, chunk_keys
from ._library import chunk_limit, dask
from ._merge_path import MergePath, cut
from ._runs import Order, Run


class _SortedPart(NamedTuple):
    run: Run  # What is neither masked nor NaN.
    nan: NDArray[Any]  # One of its NaNs, or empty.


class _Summary(NamedTuple):
    sample: Run
    length: int  # Of the whole run.
    nan: NDArray[Any]


class _Plan(NamedTuple):
    length: int  # Of the row, counting only what is in its runs.
    nan: NDArray[Any]
    path: MergePath  # It has no spans if the row has no quantiles.
    brackets: Any


def select_in_long_rows(
    call: ChunkCall,
    a: Any,
    axes: tuple[int, ...],
    reduction: Reduction,
    own_axes: tuple[int, ...],
    meta: Any,
) -> Any:
    """The lazy statistic of the rows along `axes`. The result has `own_axes` first, and `meta`."""
    assert reduction.order_statistic
    kept = [axis for axis in range(a.ndim) if axis not in axes]
    chunks = [(length,) for length in own_axes]
    chunks += [
        (1,) if axis in axes else a.chunks[axis]
        for axis in range(a.ndim)
        if reduction.keepdims or axis in kept
    ]
    selection = _Selection(
        call, reduction.order_statistic, a._meta, meta, _stride(a, axes, math.prod(own_axes))
    )
    graph = Graph(dask.base.tokenize(a, call))
    sort_chunk = partial(selection.sort_chunk, axes)
    make_chunk = partial(_make_chunk, meta, own_axes, axes if reduction.keepdims else ())
    keys, chunk_tasks = chunk_keys(a).transpose(*kept, *axes), []
    for rows in np.ndindex(keys.shape[: len(kept)]):
        parts = [graph.add("sort", sort_chunk, key) for key in keys[*rows, ...].flat]
        summaries = [graph.add_for_rows("sample", selection.summarize, it) for it in parts]
        plan = graph.add_for_rows("bracket", selection.plan, *summaries)
        pieces = [
            graph.add_for_rows("cut", partial(_cut, i), it, plan) for i, it in enumerate(parts)
        ]
        quantiles = graph.add_for_rows("select", selection.finish, plan, *pieces)
        chunk_tasks.append(graph.add("chunk", make_chunk, quantiles))
    return graph.as_array(chunk_tasks, a, tuple(chunks), meta)


def _stride(a: Any, axes: tuple[int, ...], quantile_count: int) -> int:
    """The stride that makes the samples about as many as the elements of all the pieces."""
    longest = math.prod(max(a.chunks[axis]) for axis in axes)
    if math.isnan(longest):
        longest = chunk_limit() // a.dtype.itemsize
    return max(1, math.isqrt(longest // (2 * max(quantile_count, 1))))


@dataclass(frozen=True)
class _Selection:
    """The steps for one row."""

    call: ChunkCall
    statistic: OrderStatistic
    input_meta: Any
    output_meta: Any
    stride: int

    def sort_chunk(self, axes: tuple[int, ...], chunk: Any) -> Rows:
        rows = np.moveaxis(chunk, axes, range(-len(axes), 0))
        shape = rows.shape[: -len(axes)]
        return Rows(shape, [self._sort_row(rows[index]) for index in np.ndindex(shape)])

    def _sort_row(self, row: Any) -> _SortedPart:
        present = row.compressed() if isinstance(row, np.ma.MaskedArray) else row
        keys = gpusort.sort(present, None, device=self.call.device)
        ends_in_nan = keys.size and keys[-1] != keys[-1]
        count = keys.size - (np.count_nonzero(keys != keys) if ends_in_nan else 0)
        return _SortedPart(Run(keys[:count], None), keys[count : count + 1].copy())

    def summarize(self, part: _SortedPart) -> _Summary:
        return _Summary(self._path(1, []).sample(part.run), len(part.run.keys), part.nan)

    def plan(self, *summaries: _Summary) -> _Plan:
        count = sum(it.length for it in summaries)
        nan = max((it.nan for it in summaries), key=len)
        has_quantiles = count and (self.call.operation.skips_nan or not nan.size)
        ranks = self.statistic.ranks_in(count).tolist() if has_quantiles else []
        path = self._path(len(summaries), [range(low, high + 1) for low, high in ranks])
        return _Plan(
            count, nan, path, path.bracket(*(it.sample for it in summaries)) if ranks else None
        )

    def finish(self, plan: _Plan, *pieces: list[Run]) -> Any:
        if not plan.path.spans:  # A row of just a NaN, or of nothing that counts, gives the same.
            return self._of_short_row(plan.nan)
        by_span = enumerate(zip(*pieces, strict=True))
        spans = (plan.path.merge(number, *its_pieces) for number, its_pieces in by_span)
        pairs = np.array([span.keys[[0, -1]] for span in spans])
        if self.call.operation.picks:
            for element in np.unique(pairs):  # This refuses one that the result would round.
                self._of_short_row(np.array([element]))
        return self.statistic.from_pairs(plan.length, pairs, self.output_meta.dtype)

    def _path(self, run_count: int, spans: list[range]) -> MergePath:
        return MergePath(Order("keys", False, False, "cpu"), run_count, self.stride, spans)

    def _of_short_row(self, row: NDArray[Any]) -> Any:
        if isinstance(self.input_meta, np.ma.MaskedArray):
            row = np.ma.MaskedArray(row) if row.size else np.ma.masked_all(1, row.dtype)
        found = replace(self.call, axis=1, device="cpu")(row[np.newaxis])
        return found.ravel()


def _cut(run_number: int, part: _SortedPart, plan: _Plan) -> list[Run]:
    return [cut(run_number, span, part.run, plan.brackets) for span in range(len(plan.path.spans))]


def _make_chunk(
    meta: Any, own_axes: tuple[int, ...], unit_axes: tuple[int, ...], rows: Rows
) -> Any:
    chunk = zeros_like(meta, (math.prod(own_axes), len(rows.items)))
    if any(map(np.ma.is_masked, rows.items)):  # The meta of a lone number is never masked.
        chunk = np.ma.asarray(chunk)
    for number, quantiles in enumerate(rows.items):
        chunk[:, number] = quantiles
    shape = np.expand_dims(np.empty(rows.shape, []), unit_axes).shape
    return chunk.reshape(own_axes + shape)
