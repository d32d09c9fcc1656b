"""What has no kernel goes to NumPy, unless a Vulkan device was named."""

import numpy as np
import pytest
from numpy.dtypes import StringDType

import gpusort

NO_KERNEL = {
    "complex128": np.array([2 + 1j, 1j, 2, 1j]),
    "StringDType": np.array(["pear", "fig", "kiwi", "fig"], "T"),
    "object": np.array([3, 1.5, 2, 1.5], object),
    "height": np.array([(2, 1.0), (1, 9.0), (2, 0.5)], [("age", "i4"), ("height", "f8")]),
    np.dtype(np.longdouble).name: np.array([3, 1, 2, 1], np.longdouble),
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
    a = NO_KERNEL["StringDType"].copy()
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


NAN = float("nan")
DESCENDING = {
    "longdouble": (np.array([1, NAN, 3, 1, NAN], np.longdouble), [2, 0, 3, 1, 4]),
    "complex": (np.array([complex(NAN, 1), 1j, complex(5, NAN), 2, 1j]), [3, 1, 4, 2, 0]),
    "str": (np.array(["pear", "fig", "kiwi", "fig"]), [0, 2, 1, 3]),
    "StringDType": (np.array(["a", NAN, "b", "a"], StringDType(na_object=NAN)), [2, 0, 3, 1]),
    "object": (NO_KERNEL["object"], [0, 2, 1, 3]),
    "NaN objects": (np.array([NAN, 1, 3, NAN, 2], object), [2, 4, 1, 0, 3]),
    "masked NaN objects": (np.ma.array([NAN, 1, None, 3], mask=[0, 0, 1, 0]), [3, 1, 0, 2]),
    "fields": (np.array([(2, NAN), (1, 9), (2, 0.5), (1, 9)], "i4,f8"), [2, 0, 1, 3]),
    "subarrays": (np.array([([1, 2],), ([1, 3],), ([0, 9],)], [("xy", "i4", 2)]), [1, 0, 2]),
    "masked": (np.ma.array([1, 3, NAN, 9, 3, 4], mask=[1, 0, 0, 1, 0, 0]), [5, 1, 4, 2, 0, 3]),
    "masked least": (np.ma.array([5, 0, 7], "u1", mask=[1, 0, 0]), [2, 1, 0]),
    "masked objects": (np.ma.array([None, "a", "b"], mask=[1, 0, 0]), [2, 1, 0]),
    "all masked": (np.ma.array([None, "a"], mask=True), [0, 1]),
}


@pytest.mark.parametrize(("a", "order"), DESCENDING.values(), ids=DESCENDING)
def test_descending_is_stable_with_nan_and_masked_last(a, order):
    assert gpusort.argsort(a, descending=True).tolist() == order
    columns = a[:, None].repeat(2, 1)
    assert gpusort.argsort(columns, 0, descending=True).T.tolist() == [order, order]
    assert gpusort.top_k(a, 2)[1].tolist() == order[:2]
    assert gpusort.sort_by_key(a, np.arange(len(a)), descending=True)[1].tolist() == order
    for got, want in [
        (gpusort.sort(a, None, descending=True), a[order]),
        (gpusort.top_k(a, 2)[0], a[order[:2]]),
        (gpusort.sort(a[:0], descending=True), a[:0]),
    ]:
        assert (type(got), got.dtype, str(got)) == (type(want), want.dtype, str(want))


def test_nan_among_objects_and_masked_fields_come_last():
    a = np.array([3, NAN, 1, NAN, 3, 2], object)
    assert gpusort.argsort(a).tolist() == [2, 5, 0, 4, 1, 3]
    assert str(gpusort.sort(a)) == "[1 2 3 3 nan nan]"
    assert gpusort.unique(a, return_counts=True)[1].tolist() == [1, 1, 2, 2]
    records = np.ma.array([(0, 1), (127, 2)], "i1,i1", mask=[(1, 0), (0, 0)])
    assert gpusort.argsort(records).tolist() == [1, 0]


def test_numpys_names_may_be_set_to_ours(monkeypatch):
    for name in "sort", "argsort", "unique", "nanmedian", "quantile":
        monkeypatch.setattr(np, name, getattr(gpusort, name))
    a = np.longdouble([3, 1, 2])
    assert np.sort(a).tolist() == np.unique(a).tolist() == a[np.argsort(a)].tolist() == [1, 2, 3]
    assert np.nanmedian(a) == np.quantile(a, 0.5) == np.nanmedian(np.uint16(a)) == 2


def test_descending_by_named_fields():
    a = NO_KERNEL["height"]
    assert gpusort.argsort(a, order="height", descending=True).tolist() == [1, 0, 2]
    with pytest.raises(ValueError, match="weight"):
        gpusort.sort(a, order="weight", descending=True)


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.5.0", reason="needs descending=")
def test_descending_complex_numbers_are_as_in_numpy():
    a = np.random.default_rng(0).choice([0.0, -0.0, 1, 2, np.inf, NAN], (200, 2)).view(complex)
    want = np.argsort(a, 0, stable=True, descending=True)
    np.testing.assert_array_equal(gpusort.argsort(a, 0, descending=True), want)


@pytest.mark.parametrize("keys", [[[3, 1], [2, 0]], [["d", "b"], ["c", "a"]]])
def test_matrix_values_are_flattened_with_their_keys(keys):
    values = np.array([[10, 20], [30, 40]]).view(np.matrix)
    assert gpusort.sort_by_key(keys, values, axis=None)[1].tolist() == [40, 20, 30, 10]


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize(("name", "want"), [("sort", [1, 2, 3]), ("argsort", [1, 2, 0])])
def test_a_masked_out_hides_no_result(name, want, dtype):
    out = np.ma.array(np.zeros(3, dtype if name == "sort" else np.intp), mask=[1, 0, 0])
    assert getattr(gpusort, name)(np.array([3, 1, 2], dtype), out=out) is out
    assert out.tolist() == want
