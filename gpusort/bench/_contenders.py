"""The things that are timed: their common form, gpusort and NumPy."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, TypeAlias

import numpy as np

import gpusort

from .._devices.listing import DeviceLike, device_name
from .._devices.opening import open_device
from .._functions.explain import STATISTICS
from .._testing.inputs import Array
from ._cases import FILL_VALUE, Case

Function: TypeAlias = Callable[[Any], Any]


class Contender:
    """One library, with its arrays either on the host or `resident` on a GPU."""

    name: str
    version = ""
    resident = False
    on_gpu = False  # Whether there are clocks to warm up.

    def function(self, case: Case) -> Function | None:
        """The operation on this library's arrays, which returns when done; None if it has none."""
        raise NotImplementedError

    def upload(self, a: Array) -> Any:
        """`a` as one of this library's arrays."""
        return a

    def download(self, array: Any) -> Array:
        """One of this library's arrays as a NumPy array."""
        return np.asarray(array)

    def prepare(self, cases: Sequence[Case]) -> None:
        """Do ahead of time whatever is quicker for all cases together."""

    def settings(self, case: Case) -> AbstractContextManager[Any]:
        """What has to hold while the case runs."""
        return nullcontext()

    def is_reference(self, case: Case) -> bool:
        """Whether its result is `case.expected()` by definition."""
        return False

    def bind(self, case: Case) -> Callable[[], Any] | None:
        """The call to time."""
        function = self.function(case)
        if function is None:
            return None
        return partial(
            function, self.upload(case.input().copy() if case.op == "fill" else case.input())
        )

    def fetch(self, result: Any) -> Any:
        """A result of one array or of several, on the host."""
        if isinstance(result, tuple | list):
            return tuple(map(self.download, result))
        return self.download(result)


def filling(fill: Callable[[Any], object]) -> Function:
    """Make a fill return its array, so that the result can be checked."""

    def function(array: Any) -> Any:
        fill(array)
        return array

    return function


class Gpusort(Contender):
    """gpusort on one device, with the process's thread count unless `threads` is given."""

    def __init__(
        self, device: DeviceLike, resident: bool = False, threads: int | None = None
    ) -> None:
        name = device_name(device)
        self.name = f"gpusort {name}"
        self.resident = resident
        self._device = device
        self._threads = threads
        if name.startswith("vulkan"):
            self.on_gpu = open_device(device).info.kind != "software"
            self.name += "" if self.on_gpu else " (software)"
        if threads:
            self.name += f" on {threads}"

    def function(self, case: Case) -> Function | None:
        device = None if self.resident else self._device
        function, axis = getattr(gpusort, case.op), case.axis
        if case.op == "fill":
            return filling(lambda a: function(a, FILL_VALUE, device=device))
        if case.op == "unique":
            return None if self.resident else partial(function, return_inverse=True, device=device)
        if case.op == "lexsort":
            primary = self.upload(case.primary_key())
            return lambda a: function((a, primary), axis, device=device)
        if case.op == "rankdata":
            function = partial(function, method="ordinal", nan_policy="omit")
        if case.offsets is not None:
            function = partial(function, offsets=self.upload(case.offsets))
        if arguments := (case.k,) if case.op == "top_k" else case.arguments:
            return lambda a: function(a, *arguments, axis=axis, device=device)
        return lambda a: function(a, axis=axis, device=device)

    def upload(self, a: Array) -> Any:
        return gpusort.to_device(a, self._device) if self.resident else a

    @contextmanager
    def settings(self, case: Case) -> Iterator[None]:
        before = gpusort.get_num_threads()
        gpusort.set_num_threads(self._threads or before)
        try:
            yield
        finally:
            gpusort.set_num_threads(before)


class Numpy(Contender):
    """NumPy with its default arguments; or with `stable`, only its stable argsort."""

    def __init__(self, stable: bool = False) -> None:
        self.name = "numpy stable" if stable else "numpy"
        self._stable = stable

    def function(self, case: Case) -> Function | None:
        if self._stable:
            return case.by_numpy(partial(np.argsort, stable=True)) if case.op == "argsort" else None
        if case.op == "fill":
            return filling(lambda a: a.fill(FILL_VALUE))
        if case.op == "sort_with_indices":
            return case.by_numpy(_sort_with_indices)
        if case.op == "top_k":
            return case.by_numpy(lambda a, axis: _top_k(a, min(case.k, a.shape[axis]), axis))
        if case.op == "rankdata":
            return case.by_numpy(_ordinal_ranks)
        if case.op in ("lexsort", "unique"):
            return lambda _: case.expected()
        function, arguments = getattr(np, case.op), case.arguments
        return case.by_numpy(
            (lambda a, axis: function(a, *arguments, axis)) if arguments else function
        )

    def is_reference(self, case: Case) -> bool:
        return self._stable or case.op in ("sort", "lexsort", "unique", *STATISTICS)


def _sort_with_indices(a: Array, axis: int) -> tuple[Array, Array]:
    indices = np.argsort(a, axis)
    return np.take_along_axis(a, indices, axis), indices


def _ordinal_ranks(a: Array, axis: int) -> Array:
    places = np.arange(1.0, a.shape[axis] + 1).reshape(-1, *[1] * (a.ndim - 1 - axis))
    ranks = np.empty(a.shape)
    np.put_along_axis(ranks, np.argsort(a, axis, stable=True), places, axis)
    ranks[a != a] = np.nan
    return ranks


def _top_k(a: Array, k: int, axis: int) -> tuple[Array, Array]:
    chosen = np.argpartition(a, -k, axis).take(np.arange(-k, 0), axis)
    values, order = _sort_with_indices(np.take_along_axis(a, chosen, axis), axis)
    return np.flip(values, axis), np.flip(np.take_along_axis(chosen, order, axis), axis)
