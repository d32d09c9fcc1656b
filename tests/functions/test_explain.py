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


@pytest.mark.parametrize("function", [gpusort.searchsorted, gpusort.digitize, gpusort.isin])
@pytest.mark.parametrize("a", [[], ["a"]])
def test_a_named_device_must_exist_even_if_it_gets_no_work(device, function, a):
    assert function(a, a, device=device).shape == (len(a),)
    with pytest.raises(gpusort.DeviceError):
        function(a, a, device="vulkan:77")


def test_what_only_the_cpu_does_is_explained_so(device):
    assert gpusort.explain([1], op="isin", device=device).device == "cpu"
    masked = np.ma.masked_less([3, 1, 2], 2)
    assert gpusort.explain(masked, op="median_filter", device=device).device == "cpu"


def test_a_footprint_replaces_the_default_size_without_a_warning():
    assert gpusort.explain([1, 2], op="median_filter", footprint=[1, 0], device="cpu").reason
