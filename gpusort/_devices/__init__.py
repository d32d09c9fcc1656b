"""Where work can run: listing, opening and tuning devices, and choosing among them."""

from .listing import Device, device_name

__all__ = ["Device", "device_name"]
