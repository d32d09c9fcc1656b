"""Rows that span many chunks: sort each chunk into runs, merge those, and make chunks again."""

import math
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gpusort

from ._exchange import LazyRun, merge
from ._graph import Graph, Rows, chunk_keys
from ._library import dask
from ._runs import Order, Run, concatenate


def sort_long_rows(a: Any, axis: int | None, order: Order, meta: Any) -> Any:
    """Sort along `axis`, or with None over all axes. `meta` describes the result's chunks."""
    # With the sorted axes last, the leading block numbers choose a set of whole rows.
    source = _swap_with_last(a, axis)
    leading = 0 if axis is None else a.ndim - 1
    row_shape = source.shape[leading:]
    boxes = _boxes(source.chunks[leading:])
    lengths = [math.prod(map(len, box)) for box in boxes.values()]
    length, longest = sum(lengths), max(lengths)
    spans = [range(start, min(start + longest, length)) for start in range(0, length, longest)]

    graph = Graph(dask.base.tokenize(a, axis, order, meta.dtype))
    source_keys, chunk_tasks = chunk_keys(source), []
    sort_chunk = partial(_sort_chunk, order, order.needs_indices(a._meta), row_shape)
    make_chunk = partial(_make_chunk, order, meta)
    for rows in np.ndindex(source.numblocks[:leading]):
        keys = [
            graph.add("sort", partial(sort_chunk, box), source_keys[*rows, *number])
            for number, box in boxes.items()
        ]
        merged = merge(graph, list(map(LazyRun, keys, lengths)), spans, order)
        chunk_tasks += [graph.add("chunk", partial(make_chunk, it.length), it.key) for it in merged]

    chunks = (*source.chunks[:leading], tuple(map(len, spans)))
    return _swap_with_last(graph.as_array(chunk_tasks, source, chunks, meta), axis)


def _swap_with_last(a: Any, axis: int | None) -> Any:
    if axis is None or axis == a.ndim - 1:
        return a
    axes = list(range(a.ndim))
    axes[axis], axes[-1] = axes[-1], axis
    return a.transpose(axes)


def _boxes(chunks: tuple[tuple[int, ...], ...]) -> dict[tuple[int, ...], list[range]]:
    """By block number, the range on each axis that a chunk covers. Empty chunks are left out."""
    edges = [[range(*it) for it in pairwise(accumulate(sizes, initial=0))] for sizes in chunks]
    boxes = {
        number: [ranges[n] for ranges, n in zip(edges, number, strict=True)]
        for number in np.ndindex(*map(len, chunks))
    }
    return {number: box for number, box in boxes.items() if all(box)}


def _sort_chunk(
    order: Order,
    with_indices: bool,
    row_shape: tuple[int, ...],
    box: list[range],
    chunk: NDArray[Any],
) -> Rows:
    """A sorted run for each row of a chunk, whose last axes cover `box` of `row_shape`."""
    if chunk.dtype == object and np.any(chunk != chunk):  # Merges would disagree, and lose some.
        raise ValueError("NaN among objects has no order, so a long row cannot be sorted")
    with_indices = with_indices or order.needs_indices(chunk)

    def sort_row(keys: NDArray[Any]) -> Run:
        if not with_indices:
            return order.sort(Run(keys, None))
        keys, places = gpusort.sort_with_indices(keys, **order.options)
        return Run(keys, _indices_in_row(places, box, row_shape))

    rows = chunk.reshape(-1, math.prod(map(len, box)))
    return Rows(chunk.shape[: -len(box)], list(map(sort_row, rows)))


def _indices_in_row(
    places: NDArray[np.intp], box: list[range], row_shape: tuple[int, ...]
) -> NDArray[Any]:
    """Flat indices into a box as flat indices into the row, in 32 bits where they fit."""
    corner = np.ravel_multi_index([side.start for side in box], row_shape)
    if len(box) > 1:
        places = np.ravel_multi_index(np.unravel_index(places, tuple(map(len, box))), row_shape)
    indices: NDArray[Any] = places + corner
    return indices.astype(np.int32) if math.prod(row_shape) < 2**31 else indices


def _make_chunk(order: Order, meta: Any, length: int, runs: Rows) -> NDArray[Any]:
    """A chunk of the result, from a run of `length` elements for each of its rows."""
    rows = [getattr(run, order.result) for run in runs.items]
    if not rows:
        rows = [meta.ravel()]  # Empty, and of the right type.
    flat = rows[0] if len(rows) == 1 else concatenate(rows)
    return flat.astype(meta.dtype, copy=False).reshape(*runs.shape, length)
