"""The kernels that sort a DeviceArray, and their times."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .._arrays.checks import INTP, along_axis
from .._arrays.device_array import DeviceArray
from .._arrays.resident import PROFILES
from .._extension import core


class ProfileStep(NamedTuple):
    """The fields of the core's gs_profile_step: one kernel of a sort."""

    kernel: str
    threads: int
    items: int
    ways: int
    bytes: int
    seconds: float


def profile(
    a: DeviceArray, axis: int = -1, op: str = "sort", *, dry_run: bool = False
) -> list[ProfileStep]:
    """List the kernels of "sort" or "argsort". Unless `dry_run`, run them once and time each."""
    a, axis = along_axis(a, axis)
    output = DeviceArray(a._device, a.shape, a.dtype if op == "sort" else INTP)._operand
    values, indices = (output, None) if op == "sort" else (None, output)
    request = a._operand, values, indices, (), (), axis, False, False, None, None
    steps = core.execute(a._device.handle, core.GS_SORT, *request, dry_run)
    return [ProfileStep(*step) for step in steps]


def profile_operations(call: Callable[[], Any]) -> list[ProfileStep]:
    """Make a call, and list and time the kernels of its operations on resident arrays."""
    profiles: list[Any] = []
    token = PROFILES.set(profiles)
    try:
        call()
    finally:
        PROFILES.reset(token)
    return [ProfileStep(*step) for steps in profiles for step in steps]
