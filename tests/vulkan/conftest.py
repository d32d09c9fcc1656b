"""A device of the tests' own, which they may retune."""

import pytest

from gpusort._devices.listing import find_device
from gpusort._devices.vulkan import OpenDevice


@pytest.fixture(scope="module")
def opened():
    device = OpenDevice(find_device("vulkan"))
    return device, device.get_tuning()


@pytest.fixture(params=[1, 0], ids=["fast", "baseline"])
def tuned(request, opened):
    """Returns the device with the default tuning, changed as given."""
    device, defaults = opened

    def tune(changes):
        device.set_tuning(defaults | {"fast_kernels": request.param} | changes)
        return device

    return tune
