"""The keys of a tuning file, which say what devices an entry is for."""

import json
import re
from typing import NamedTuple, Self

from ..vulkan import DeviceInfo

TIERS = ("global", "vendor", "architecture", "device")

_HEX = "([0-9a-fA-F]+)"
_KEY = re.compile(rf"\*|{_HEX}(?::{_HEX}(?:-{_HEX})?)?(?:/([0-9]{{1,9}})(?:/(.+))?)?")


class Target(NamedTuple):
    """The parts of "vendor:first-last/driver/name". Those that are None match any device."""

    vendor: int | None
    first: int | None
    last: int | None
    driver: int | None
    name: str | None

    @classmethod
    def parse(cls, key: str) -> Self:
        """Raises a ValueError that quotes a malformed key."""
        if not (match := _KEY.fullmatch(key)):
            expected = 'like "10de:2335" or "*"'
            raise ValueError(f"each key of entries must be {expected}, not {json.dumps(key):.60}")
        vendor, first, last = (int(it, 16) if it else None for it in match.groups()[:3])
        return cls(vendor, first, last, int(match[4]) if match[4] else None, match[5])

    @property
    def tier(self) -> str:
        """One of `TIERS`."""
        if self.vendor is None:
            return "global"
        if self.name is None and self.first is None:
            return "vendor"
        return "architecture" if self.name is None and self.last is not None else "device"

    @property
    def rank(self) -> tuple[int, bool, bool]:
        """Higher for a more specific target."""
        return TIERS.index(self.tier), self.name is not None, self.driver is not None

    @property
    def is_backward(self) -> bool:
        """Whether its range of device ids ends before it starts."""
        return self.first is not None and self.last is not None and self.last < self.first

    def covers(self, device: "Target") -> bool:
        """Whether it takes in the one device that `device` stands for."""
        if self.first is not None:
            last = self.first if self.last is None else self.last
            if device.first is None or not self.first <= device.first <= last:
                return False
        return (
            self.vendor in (None, device.vendor)
            and self.driver in (None, device.driver)
            and self.name in (None, device.name)
        )


def target_of(info: DeviceInfo) -> Target:
    """All that is known of the device."""
    return Target(info.vendor_id, info.device_id, None, info.driver_id, info.name)


def key_of(info: DeviceInfo) -> str:
    """The key for this model of device alone, under this driver."""
    if info.ids_name_model:
        return f"{info.vendor_id:04x}:{info.device_id:04x}/{info.driver_id}"
    return f"{info.vendor_id:04x}/{info.driver_id}/{info.name}"
