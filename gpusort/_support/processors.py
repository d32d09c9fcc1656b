"""What the operating system says of the processors."""

import contextlib
import ctypes
import math
import os
import platform
import re
import sys
from collections.abc import Iterator
from pathlib import Path


def processor_name() -> str:
    """The model, or else the architecture."""
    name = ""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            import winreg

            first = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"
            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, first) as key:
                name = winreg.QueryValueEx(key, "ProcessorNameString")[0]
        elif sys.platform == "darwin":
            text = ctypes.create_string_buffer(256)
            size = ctypes.byref(ctypes.c_size_t(len(text)))
            ctypes.CDLL(None).sysctlbyname(
                b"machdep.cpu.brand_string", text, size, None, ctypes.c_size_t(0)
            )
            name = text.value.decode()
        elif model := re.search(r"model name\s*: (.+)", _text(Path("/proc/cpuinfo"))):
            name = model[1]
    return name.strip() or platform.machine()


def usable_processors() -> int:
    """How many processors this process can keep busy."""
    limits = [os.cpu_count() or 1]  # On Windows this counts every group of 64.
    if sys.platform == "win32":
        own, system = ctypes.c_size_t(), ctypes.c_size_t()
        this_process = ctypes.c_void_p(-1)
        ctypes.WinDLL("kernel32").GetProcessAffinityMask(
            this_process, ctypes.byref(own), ctypes.byref(system)
        )
        # The masks cover one group, so they tell something only if the user has narrowed one.
        if own.value != system.value:
            limits.append(own.value.bit_count())
    elif sys.platform == "linux":
        limits += [len(os.sched_getaffinity(0)), *cgroup_quotas()]
    return min(limits)


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def cgroup_quotas(root: Path = Path("/")) -> Iterator[int]:
    """The processors' worth of time allowed by each cgroup, v1 or v2, that holds this process."""
    top = root / "sys/fs/cgroup"
    for controllers, path in re.findall(r"(?m)^\d+:(.*?):/(.*)$", _text(root / "proc/self/cgroup")):
        if not controllers:
            mount, files = top, ["cpu.max"]
        elif _has_cpu(controllers):
            # Version 1 names the mount for its controllers, in any order.
            mount = next((it for it in top.glob("*cpu*") if _has_cpu(it.name)), top)
            files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        for group in (Path(path), *Path(path).parents):
            limit = [word for name in files for word in _text(mount / group / name).split()]
            if len(limit) == 2 and limit[0].isdecimal():
                yield math.ceil(int(limit[0]) / int(limit[1]))


def _has_cpu(controllers: str) -> bool:
    return "cpu" in controllers.split(",")
