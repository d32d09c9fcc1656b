"""The tasks that merge sorted chunks into chunks of the result. See docs/internals/dask.md."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ._graph import Graph, Key
from ._merge_path import MergePath, cut
from ._runs import Order, Run

# Up to here, a task for each pair of chunks makes hardly more tasks than three exchanges do.
_MOST_RUNS_IN_ONE_EXCHANGE = 16


class LazyRun(NamedTuple):
    """A task that gives a sorted run of a known length."""

    key: Key
    length: int


def merge(
    graph: Graph, runs: Sequence[LazyRun], spans: Sequence[range], order: Order
) -> list[LazyRun]:
    """The given spans of the merged runs. They are consecutive, and none is longer than a run."""
    if len(runs) <= _MOST_RUNS_IN_ONE_EXCHANGE:
        return _exchange(graph, "result", runs, spans, order)

    # Two exchanges span the columns and one the groups, so this width makes the fewest tasks.
    width = round(math.sqrt(len(runs) / 2))
    groups = [spans[first : first + width] for first in range(0, len(spans), width)]
    shares, columns = [], []
    for number, column in enumerate(_deal(graph, runs, width, order)):
        length = sum(run.length for run in column)
        shares.append([_share(group, number, width, len(runs), length) for group in groups])
        columns.append(_exchange(graph, "column", column, shares[-1], order))

    merged = []
    for number, group in enumerate(groups):
        skipped = sum(column[number].start for column in shares)
        within = [range(span.start - skipped, span.stop - skipped) for span in group]
        merged += _exchange(graph, "result", [column[number] for column in columns], within, order)
    return merged


def _deal(graph: Graph, runs: Sequence[LazyRun], width: int, order: Order) -> list[list[LazyRun]]:
    """Deal each run's elements in turn to `width` columns, which merge `width` hands at a time.

    Every column is then an even sample of the row, so no order of the input can crowd one task.
    """
    hands = [slice(number, None, width) for number in range(width)]
    cutters = [partial(Run.piece, part=hand) for hand in hands]
    columns: list[list[LazyRun]] = [[] for _ in hands]
    for first in range(0, len(runs), width):
        group = runs[first : first + width]
        pieces = [[graph.add_for_rows("deal-cut", it, run.key) for it in cutters] for run in group]
        merged = _merge_pieces(graph, "deal", pieces, [order.merge] * width)
        for column, hand, key in zip(columns, hands, merged, strict=True):
            column.append(LazyRun(key, sum(len(range(run.length)[hand]) for run in group)))
    return columns


def _share(group: Sequence[range], column: int, width: int, run_count: int, length: int) -> range:
    """The places in a merged column of `length` elements that can hold any of a group's spans.

    Of a run's first n elements, the column was dealt ``ceil((n - column) / width)``.
    """
    start = (group[0].start - run_count * column) // width
    stop = (group[-1].stop + run_count * (width - 1 - column)) // width
    return range(max(start, 0), min(stop, length))


def _exchange(
    graph: Graph, stage: str, runs: Sequence[LazyRun], spans: Sequence[range], order: Order
) -> list[LazyRun]:
    """The given spans of the merged runs, with a task for each pair of a run and a span."""
    path = MergePath.across([run.length for run in runs], spans, order)
    samples = [graph.add_for_rows(f"{stage}-sample", path.sample, run.key) for run in runs]
    brackets = graph.add_for_rows(f"{stage}-bracket", path.bracket, *samples)
    pieces = [
        [
            graph.add_for_rows(f"{stage}-cut", partial(cut, i, j), run.key, brackets)
            for j in range(len(spans))
        ]
        for i, run in enumerate(runs)
    ]
    mergers = [partial(path.merge, j) for j in range(len(spans))]
    return list(map(LazyRun, _merge_pieces(graph, stage, pieces, mergers), map(len, spans)))


def _merge_pieces(
    graph: Graph, stage: str, pieces: list[list[Key]], mergers: Sequence[Callable[..., Run]]
) -> list[Key]:
    """A task for each merger j, on ``pieces[i][j]`` of every run i.

    Dask works depth first, so it would cut one piece from each run for the first merge, and a
    spilled run would be read again for every merge. Waiting for whole runs has each cut at once.
    """
    runs_cut = [graph.add_barrier(f"{stage}-run-done", of_run) for of_run in pieces]
    all_cut = graph.add_barrier(f"{stage}-done", runs_cut)
    return [
        graph.add_for_rows(f"{stage}-merge", merger, *its_pieces, after=all_cut)
        for merger, its_pieces in zip(mergers, zip(*pieces, strict=True), strict=True)
    ]
