"""The GPUSORT_* environment variables, read once, on import."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from .._extension import core

T = TypeVar("T")

_DEVICE_NAME = re.compile(r"auto|cpu|vulkan(:(0|[1-9][0-9]*))?")


def check_device_name(name: object) -> str:
    """Return `name` if it is well formed; the device itself may still be missing."""
    if not isinstance(name, str) or not _DEVICE_NAME.fullmatch(name):
        raise ValueError(f"unknown device {name!r}: expected 'auto', 'cpu', 'vulkan' or 'vulkan:N'")
    return name


def _count_up_to(highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= highest:
            raise ValueError(f"expected a whole number from 1 to {highest}")
        return int(text)

    return parse


def _read(variable: str, parse: Callable[[str], T]) -> T | None:
    text = os.environ.get(variable, "").strip()
    try:
        return parse(text) if text else None
    except ValueError as error:
        raise ValueError(f"{variable}={text!r} is not valid: {error}") from None


DEVICE = _read("GPUSORT_DEVICE", check_device_name) or "auto"
NUM_THREADS = _read("GPUSORT_NUM_THREADS", _count_up_to(core.MAX_THREADS))
MEMORY_LIMIT = _read("GPUSORT_MEMORY_LIMIT", _count_up_to(2**63))
TUNING = _read("GPUSORT_TUNING", lambda text: Path(text).absolute())
_read("GPUSORT_CPU_ISA", core.set_cpu_isa)
