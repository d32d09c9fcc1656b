"""Describes this machine as gpusort sees it."""

import platform

import numpy as np

from .._extension import DeviceError, __version__, core
from .._support import environment
from .listing import Device, devices
from .opening import open_device
from .tuning.target import key_of
from .vulkan import DeviceInfo


def describe_system() -> dict[str, str]:
    """Versions, settings and one entry for each device. This opens every usable device."""
    return {
        "gpusort": __version__,
        "numpy": np.__version__,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "default device": environment.DEVICE,
        **{device.id: _describe(device) for device in devices()},
    }


def _describe(device: Device) -> str:
    if not device.usable:
        return f"{device.name} is unusable: {device.reason}"
    if device.kind == "cpu":
        return f"{device.name}; {core.get_cpu_isa()}; threads: {core.get_thread_count()}"
    kind = "a software driver, not a GPU" if device.kind == "software" else device.kind
    try:
        opened = open_device(device)
    except DeviceError as error:
        return f"{device.name} fails to open: {error}"
    memory = f"{opened.info.memory_size / 2**30:.0f} GiB"
    driver = f"driver {opened.info.driver or opened.info.driver_name}"
    return f"{device.name}; {kind}; {memory}; {driver}; tuning: {opened.tuning_source}"


def describe_driver(info: DeviceInfo) -> dict[str, str]:
    """What tells a device and its driver from others, for a bug report."""
    return {
        "driver": f"{info.driver_name} {info.driver}".strip(),
        "tuning key": key_of(info),
        "subgroup size": str(info.subgroup_size),
    }


def as_lines(fields: dict[str, str]) -> str:
    """One aligned line for each field."""
    width = max(map(len, fields))
    return "\n".join(f"{name:{width}}  {text}" for name, text in fields.items())
