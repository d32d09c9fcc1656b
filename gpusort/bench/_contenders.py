"""The libraries that are timed: their common form, and gpusort itself."""

import importlib
import inspect
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np

import gpusort

from .._devices.listing import DeviceLike, device_name
from .._devices.opening import open_device
from .._testing.inputs import Array
from ._jobs import Call, Function, Job


class Contender:
    """One library, with its arrays either on the host or `resident` on a GPU."""

    name: str
    version = ""
    gpu_name = ""
    resident = False
    on_gpu = False  # A GPU has clocks that must be warmed up.
    compiles = False  # If so, its first call is slower than the later ones.
    is_checked = True

    def function(self, job: Job) -> Function | None:
        """What takes the job's arguments in this library, if anything does."""
        raise NotImplementedError

    def upload(self, a: Array) -> Any:
        """`a` as one of this library's arrays."""
        return a

    def settings(self, job: Job) -> AbstractContextManager[Any]:
        """What has to hold while the job runs."""
        return nullcontext()

    def bind(self, job: Job) -> Call | None:
        """The call to time, which returns when its work is done."""
        function = self.function(job)
        if function is None:
            return None
        options = dict(job.options)
        if options.get("offsets") is not None:
            options["offsets"] = self.upload(options["offsets"])
        if not job.in_place:
            return partial(function, *self._uploaded(job.args), **options)
        # Each library gets a copy to overwrite, and that copy is its result.
        target = self.upload(job.args[0].copy())
        return lambda: (function(target, *job.args[1:], **options), target)[1]

    def _uploaded(self, argument: Any) -> Any:
        if isinstance(argument, tuple | list):
            return tuple(map(self._uploaded, argument))
        return self.upload(argument) if isinstance(argument, np.ndarray) else argument


class Gpusort(Contender):
    """gpusort on one device, with the process's thread count unless `threads` is given."""

    compiles = True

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

    def function(self, job: Job) -> Function | None:
        if self.resident:
            return job.function if job.takes_resident else None
        return partial(job.function, device=self._device) if self._device else job.function

    def upload(self, a: Array) -> Any:
        return gpusort.to_device(a, self._device) if self.resident else a

    @contextmanager
    def settings(self, job: Job) -> Iterator[None]:
        before = gpusort.get_num_threads()
        gpusort.set_num_threads(self._threads or before)
        try:
            yield
        finally:
            gpusort.set_num_threads(before)


class Peer(Contender):
    """Another library, which uses as many threads as it does by default.

    gpusort's functions have the names and arguments of those that they replace. So a job goes
    to the function of the same name in one of the peer's `modules`. Where the library spells a
    job otherwise, the peer has a method with the name and arguments of gpusort's function. A
    method leaves out the parameters that the library lacks, and raises NotImplementedError for
    inputs that it cannot take; the peer then has no time for that job.
    """

    package = ""  # What is imported, if that differs from the name.
    modules: tuple[str, ...] = ()
    homonyms: tuple[str, ...] = ()  # Functions in `modules` that only share a name with ours.

    def __init__(self) -> None:
        self.library: Any = importlib.import_module(self.package or self.name)
        self.version = str(self.library.__version__)

    def function(self, job: Job) -> Function | None:
        function = getattr(self, job.op, None) or self._namesake(job)
        return function if function and takes(function, job.args, job.options) else None

    def _namesake(self, job: Job) -> Function | None:
        if job.op in self.homonyms or job.options.keys() & {"offsets", "by"}:
            return None
        found = (getattr(importlib.import_module(it), job.op, None) for it in self.modules)
        return next(filter(None, found), None)


class GivenCall(Contender):
    """One of the rivals that a script has attached to a job."""

    def __init__(self, job: Job, name: str, beside: Contender) -> None:
        self.name = name
        self.resident = beside.resident
        self.compiles = beside.resident
        self.is_checked = job.rivals[name].is_checked
        self._beside = beside

    def bind(self, job: Job) -> Call:
        return job.rivals[self.name].call

    def settings(self, job: Job) -> AbstractContextManager[Any]:
        # A yardstick may be another call of gpusort, which then gets the same thread count.
        return self._beside.settings(job)


def takes(function: Function, args: tuple[Any, ...], options: dict[str, Any]) -> bool:
    """Whether the function's signature allows these arguments."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # A compiled function may publish none.
        return True
    try:
        signature.bind(*args, **options)
    except TypeError:
        return False
    return True


def only_if(condition: object) -> None:
    """In a peer's method, decline the job unless the condition holds."""
    if not condition:
        raise NotImplementedError
