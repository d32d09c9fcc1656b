"""explain names the device that a call would use, and refuses what the call would."""

import numpy as np
import pytest

import gpusort


@pytest.mark.parametrize("op", ["rankdata", "lexsort", "unique"])
def test_explain_and_a_missing_device(device, op):
    assert gpusort.explain([[1, 2]], op=op, device=device).device.startswith(device)
    with pytest.raises(gpusort.DeviceError):
        getattr(gpusort, op)(np.ones((2, 0)), device="vulkan:77")


def test_masked_arrays_are_served_by_the_kernels():
    a = np.ma.masked_less([3, 1, 2], 2)
    for op in "sort", "lexsort", "rankdata", "unique":
        assert gpusort.explain(a, op=op, device="auto").reason == "the array is small"


@pytest.mark.vulkan
def test_explain_refuses_what_the_call_would():
    with pytest.raises(TypeError, match="takes host arrays"):
        gpusort.explain(gpusort.full(3, 1), op="unique")
    with pytest.raises(TypeError, match="rankdata has no kernel"):
        gpusort.explain(["a"], op="rankdata", device="auto")
