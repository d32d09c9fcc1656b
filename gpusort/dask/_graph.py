"""A task graph under construction, whose steps are written for one row and run on many."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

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


def _for_each_row(function: Callable[..., Any], _barrier: None, *inputs: Rows) -> Rows:
    return Rows(inputs[0].shape, list(map(function, *(rows.items for rows in inputs))))


def _do_nothing(*_results: object) -> None:
    pass
