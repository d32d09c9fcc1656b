"""A task graph under construction, whose steps are written for one row and run on many."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._library import dask, dask_array

Key: TypeAlias = tuple[str, int]


class Rows(NamedTuple):
    """One item for each row that passes through a chunk.

    Attributes
    ----------
    shape : tuple of int
        The chunk's shape without the sorted axis, which Dask may not know in advance.
    items : list
        In C order.
    """

    shape: tuple[int, ...]
    items: list[Any]


class Graph:
    """Tasks, named for their step so that Dask's dashboard groups them."""

    def __init__(self, token: str) -> None:
        self.tasks: dict[Any, Any] = {}
        self._token = token

    def name(self, step: str) -> str:
        """The name that the tasks of a step share."""
        return f"gpusort-{step}-{self._token}"

    def add(self, step: str, function: Callable[..., Any], *arguments: Any) -> Key:
        """Add a task that calls `function`. Dask replaces each key with its task's result."""
        key = (self.name(step), len(self.tasks))
        self.tasks[key] = (function, *arguments)
        return key

    def add_for_rows(
        self, step: str, function: Callable[..., Any], *inputs: Key, after: Key | None = None
    ) -> Key:
        """Add a task that makes `Rows` from `Rows`, by calling `function` for each row."""
        return self.add(step, _for_each_row, function, after, *inputs)

    def add_barrier(self, step: str, tasks: list[Key]) -> Key:
        """Add a task that only waits for others."""
        return self.add(step, _do_nothing, *tasks)

    def as_array(self, chunk_tasks: list[Key], source: Any, chunks: Any, meta: Any) -> Any:
        """The Dask array whose chunks, in C order, those tasks make from `source`.

        Dask's two classes of array have no constructor in common, but either can be rebuilt around
        another graph, as ``persist`` does. So this starts from a template that is never computed.
        """
        template = dask_array.map_blocks(
            _do_nothing, name=self.name("chunk"), chunks=chunks, meta=meta
        )
        for key, task in zip(chunk_keys(template).flat, chunk_tasks, strict=True):
            self.tasks[key] = self.tasks.pop(task)
        name = chunk_keys(template).flat[0][0]
        layers = dask.highlevelgraph.HighLevelGraph.from_collections(name, self.tasks, [source])
        rebuild, arguments = template.__dask_postpersist__()
        return rebuild(layers, *arguments)


def chunk_keys(a: Any) -> Any:
    """The keys of a Dask array's tasks, in an ndarray with one element for each chunk."""
    return np.fromiter(dask.core.flatten(a.__dask_keys__()), object).reshape(a.numblocks)


def _for_each_row(function: Callable[..., Any], _barrier: None, *inputs: Rows) -> Rows:
    return Rows(inputs[0].shape, list(map(function, *(rows.items for rows in inputs))))


def _do_nothing(*_results: object) -> None:
    pass
