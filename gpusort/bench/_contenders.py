"""The things that are timed: their common form, and gpusort itself."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, TypeAlias

import numpy as np

import gpusort

from .._devices.listing import DeviceLike, device_name
from .._devices.opening import open_device
from .._testing.inputs import Array
from ._cases import FILL_VALUE, Case

Function: TypeAlias = Callable[[Any], Any]


class Contender:
    """One library, with its arrays either on the host or `resident` on a GPU."""

    name: str
    version = ""
    gpu_name = ""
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
        """Whether its result is the expected one by definition."""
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


class Peer(Contender):
    """Another library. Unless `resident`, any copies to and from its arrays are timed too."""

    def operations(self, case: Case) -> dict[str, Function]:
        """What the library offers, by name; each may return before its work is done."""
        raise NotImplementedError

    def ragged_operations(self, case: Case) -> dict[str, Function]:
        """The same, for ragged rows."""
        return {}

    def wait(self, result: Any) -> None:
        """Return once `result` has been computed."""

    def function(self, case: Case) -> Function | None:
        offered = self.operations if case.offsets is None else self.ragged_operations
        start, wait = offered(case).get(case.op), self.wait
        if start is None:
            return None

        def finish(array: Any) -> Any:
            result = start(array)
            wait(result)
            return result

        return finish

    def bind(self, case: Case) -> Callable[[], Any] | None:
        if self.resident:
            return super().bind(case)
        function, a = self.function(case), case.input()
        if function is None or case.op == "fill":
            return None
        return lambda: self.fetch(function(self.upload(a)))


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
            info = open_device(device).info
            self.gpu_name, self.on_gpu = info.name, info.kind != "software"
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
            labels = self.upload(case.labels())
            return lambda a: function((a, labels), axis, device=device)
        if case.op == "rankdata":
            function = partial(function, nan_policy="omit")
        if case.offsets is not None:
            function = partial(function, offsets=self.upload(case.offsets))
        arguments = (self.upload(case.labels()),) if case.op == "sort_by_key" else case.arguments
        if arguments := (case.k,) if case.op == "top_k" else arguments:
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
