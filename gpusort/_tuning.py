"""Chooses each device's tuning."""

from ._vulkan import OpenDevice


def apply_tuning(device: OpenDevice) -> None:
    """Tune a device that has just opened, before any call runs on it."""
