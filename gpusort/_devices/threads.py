"""How many threads a call may use."""

import contextlib
import operator
import os

from .._extension import __version__, core
from .._support import environment
from .._support.processors import usable_processors


def get_num_threads() -> int:
    """Return the most CPU threads that one call may use, the caller's included.

    Examples
    --------
    >>> gpusort.get_num_threads() >= 1
    True
    """
    return core.get_thread_count()


def set_num_threads(n: int) -> None:
    """Set the most CPU threads that one call may use, for the whole process.

    Parameters
    ----------
    n : int
        At least 1. The default is ``GPUSORT_NUM_THREADS``, or else the least of the processors
        that the process may run on, its cgroup's quota and ``OMP_NUM_THREADS``.

    Examples
    --------
    >>> before = gpusort.get_num_threads()
    >>> gpusort.set_num_threads(1)
    >>> gpusort.get_num_threads()
    1
    >>> gpusort.set_num_threads(before)
    """
    if not 1 <= operator.index(n) <= core.MAX_THREADS:
        raise ValueError(f"the thread count must be from 1 to {core.MAX_THREADS}, not {n}")
    core.set_thread_count(operator.index(n))


def _default_thread_count() -> int:
    limits = [core.MAX_THREADS, usable_processors()]
    # OpenMP takes a list, outermost level first. A malformed one is not ours to reject.
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if outermost.isdecimal() and int(outermost) > 0:
        limits.append(int(outermost))
    return min(limits)


set_num_threads(environment.NUM_THREADS or _default_thread_count())

with contextlib.suppress(ImportError):
    from threadpoolctl import LibController, register

    class _Controller(LibController):  # type: ignore[misc]
        user_api = internal_api = "gpusort"
        filename_prefixes = ("_gpusort",)
        check_symbols = ("PyInit__gpusort",)

        def get_num_threads(self) -> int:
            return get_num_threads()

        def set_num_threads(self, num_threads: int) -> None:
            set_num_threads(min(max(num_threads, 1), core.MAX_THREADS))

        def get_version(self) -> str:
            return __version__

    register(_Controller)
