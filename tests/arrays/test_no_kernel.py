"""What has no kernel goes to NumPy, unless a Vulkan device was named."""

import numpy as np
import pytest

import gpusort

NO_KERNEL = {
    "complex128": np.array([2 + 1j, 1j, 2, 1j]),
    "U4": np.array(["pear", "fig", "kiwi", "fig"]),
    "StringDType": np.array(["pear", "fig", "kiwi", "fig"], "T"),
    "object": np.array([3, 1.5, 2, 1.5], object),
    "height": np.array([(2, 1.0), (1, 9.0), (2, 0.5)], [("age", "i4"), ("height", "f8")]),
    np.dtype(np.longdouble).name: np.array([3, 1, 2, 1], np.longdouble),
    "masked": np.ma.array([3, 1, 2, 1], mask=[0, 0, 1, 0]),
}
each_cause = pytest.mark.parametrize("cause", NO_KERNEL)


class OwnSort(np.ndarray):
    def sort(self, *args, **options):
        self[...] = 42


class OwnFunctions:
    def __array_function__(self, function, types, args, options):
        return function.__name__, options


@each_cause
@pytest.mark.parametrize("device", [None, "auto", "cpu"])
def test_numpy_does_the_work(device, cause):
    a = NO_KERNEL[cause]
    got, want = gpusort.sort(a, device=device), np.sort(a)
    assert (type(got), got.dtype, got.tolist()) == (type(want), want.dtype, want.tolist())
    assert gpusort.argsort(a, device=device).tolist() == np.argsort(a, kind="stable").tolist()

    got, want = a.copy(), a.copy()
    gpusort.fill(got, a[0], device=device)
    want.fill(a[0])
    assert got.tolist() == want.tolist()


@each_cause
def test_vulkan_names_the_cause(cause):
    a = NO_KERNEL[cause]
    for attempt in (
        lambda: gpusort.sort(a, device="vulkan"),
        lambda: gpusort.argsort(a, device="vulkan"),
        lambda: gpusort.fill(a.copy(), a[0], device="vulkan"),
        lambda: gpusort.to_device(a),
    ):
        with pytest.raises(TypeError, match=cause):
            attempt()


def test_order_selects_fields():
    a = NO_KERNEL["height"]
    assert gpusort.sort(a, order="height")["height"].tolist() == [0.5, 1.0, 9.0]
    assert gpusort.argsort(a, order="height").tolist() == [2, 0, 1]


def test_out_and_dtype_still_apply():
    a = NO_KERNEL["U4"].copy()
    indices = np.empty(4, np.int32)
    assert gpusort.argsort(a, dtype=np.int32, out=indices) is indices
    assert indices.tolist() == [1, 3, 2, 0]
    assert gpusort.sort(a, out=a) is a
    assert a.tolist() == ["fig", "fig", "kiwi", "pear"]


def test_numpys_errors_propagate():
    with pytest.raises(TypeError, match="not supported between"):
        gpusort.sort(np.array([1, "one"], object))


def test_a_subclass_with_its_own_sort():
    a = np.arange(3).view(OwnSort)
    assert gpusort.sort(a).tolist() == [42, 42, 42]
    with pytest.raises(TypeError, match="OwnSort"):
        gpusort.sort(a, device="vulkan")


def test_argsort_calls_any_objects_own_method():
    class OwnArgsort:
        def argsort(self, **options):
            return options["kind"]

    assert gpusort.argsort(OwnArgsort()) == "stable"


def test_descending_is_passed_on_only_when_true():
    name, options = gpusort.sort(OwnFunctions(), descending=False)
    assert name == "sort"
    assert "descending" not in options
    with pytest.raises(TypeError, match="__array_function__"):
        gpusort.sort(OwnFunctions(), device="vulkan")


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.5.0", reason="needs descending=")
def test_descending_reaches_numpy():
    a = NO_KERNEL["U4"]
    assert gpusort.sort(a, descending=True).tolist() == ["pear", "kiwi", "fig", "fig"]
    assert gpusort.argsort(a, descending=True).tolist() == [0, 2, 1, 3]
