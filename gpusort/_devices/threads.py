"""How many threads a call may use."""

import contextlib
import math
import operator
import os
from collections.abc import Iterator
from pathlib import Path

from .._extension import __version__, core
from .._support import environment


def get_num_threads() -> int:
    """Return the most CPU threads that one call may use, the caller's included."""
    return core.get_thread_count()


def set_num_threads(n: int) -> None:
    """Set the most CPU threads that one call may use, for the whole process.

    Parameters
    ----------
    n : int
        At least 1. The default is ``GPUSORT_NUM_THREADS``, or else the least of the processors
        that the process may run on, its cgroup's quota and ``OMP_NUM_THREADS``.
    """
    if not 1 <= operator.index(n) <= core.MAX_THREADS:
        raise ValueError(f"the thread count must be from 1 to {core.MAX_THREADS}, not {n}")
    core.set_thread_count(operator.index(n))


def _words(path: Path) -> list[str]:
    try:
        return path.read_text(errors="replace").split()
    except OSError:
        return []


def cgroup_quotas(root: Path = Path("/")) -> Iterator[int]:
    """The processors' worth of time allowed by each cgroup, v1 or v2, that holds this process."""
    mount = root / "sys/fs/cgroup"
    for membership in _words(root / "proc/self/cgroup"):
        controllers, _, path = membership.partition(":")[2].partition(":")
        group = Path(path.lstrip("/"))
        for ancestor in (group, *group.parents):
            folder = mount / controllers / ancestor
            limit = _words(folder / "cpu.max") or (
                _words(folder / "cpu.cfs_quota_us") + _words(folder / "cpu.cfs_period_us")
            )
            if len(limit) == 2 and limit[0].isdecimal():
                yield math.ceil(int(limit[0]) / int(limit[1]))


def _default_thread_count() -> int:
    limits = [core.MAX_THREADS, os.cpu_count() or 1, *cgroup_quotas()]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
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
