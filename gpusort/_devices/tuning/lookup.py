"""Finds a device's tuning. Each entry that covers it is laid over the more general ones."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..._support import environment
from ..vulkan import ListedDevice
from . import file
from .file import Entry
from .target import TIERS, Target, target_of


def apply_tuning(device: ListedDevice) -> None:
    """Apply the shipped entries, then the user's own, then those of GPUSORT_TUNING."""
    apply_shipped(device)
    if file.user_file().is_file():
        apply_file(device, file.user_file())
    if environment.TUNING:
        try:
            apply_file(device, environment.TUNING)
        except ValueError as error:
            raise ValueError(f"GPUSORT_TUNING is not valid: {error}") from None


def apply_shipped(device: ListedDevice, tiers: tuple[str, ...] = TIERS) -> None:
    """Apply the shipped entries of those tiers that fit the device's limits."""
    for target, entry in _covering(device, file.read(file.SHIPPED)):
        # What suits a vendor's other devices may be too large for this one.
        if Target.parse(target).tier in tiers:
            with contextlib.suppress(ValueError):
                _apply(device, target, entry, "shipped with gpusort")


def apply_file(device: ListedDevice, path: Path) -> None:
    """Apply a user's file, or raise a ValueError that names it and the field."""
    for target, entry in _covering(device, file.read(path)):
        try:
            _apply(device, target, entry, f"in {path}")
        except ValueError as error:
            raise ValueError(
                f'the tuning file {path} cannot be used: in entries["{target}"], {error}'
            ) from None


def _covering(device: ListedDevice, entries: Mapping[str, Entry]) -> list[tuple[str, Entry]]:
    targets = [it for it in entries if Target.parse(it).covers(target_of(device.info))]
    targets.sort(key=lambda it: Target.parse(it).rank)
    return [(target, entries[target]) for target in targets]


def _apply(device: ListedDevice, target: str, entry: Entry, origin: str) -> None:
    device.set_tuning(file.to_parameters(entry.settings))
    device.costs = replace(device.costs, **entry.costs)
    tier = Target.parse(target).tier
    device.tuning_source = f'the {tier} entry "{entry.name or target}" {origin}'
