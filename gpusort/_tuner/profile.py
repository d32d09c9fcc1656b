"""The kernels that a call runs on DeviceArrays, and their times."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .._arrays.resident import PROFILING


class ProfileStep(NamedTuple):
    """The fields of the core's gs_profile_step: one dispatch of a kernel."""

    kernel: str
    threads: int
    items: int
    ways: int
    bytes: int
    seconds: float


def profile(call: Callable[[], object], *, dry_run: bool = False) -> list[ProfileStep]:
    """Make the call, and list and time its kernels. A dry run lists them, but runs none."""
    profiles: list[Any] = []
    token = PROFILING.set((profiles, dry_run))
    try:
        call()
    finally:
        PROFILING.reset(token)
    return [ProfileStep(*step) for steps in profiles for step in steps]
