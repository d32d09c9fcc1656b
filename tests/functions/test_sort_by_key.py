"""sort_by_key and sort_with_indices, which return more than the sorted keys."""

import numpy as np
import pytest

import gpusort
from gpusort._testing.inputs import DTYPES, make
from gpusort._testing.oracle import assert_identical, call, stable_order


@pytest.mark.parametrize(("shape", "axis"), [((9, 40), 1), ((9000, 2), 0), ((3, 5), None)], ids=str)
@pytest.mark.parametrize("dtype", DTYPES)
def test_values_are_the_elements_that_the_indices_name(where, descending, dtype, shape, axis):
    a = make(shape, dtype)
    values, indices = call(gpusort.sort_with_indices, where, a, axis, descending=descending)
    assert_identical(indices, stable_order(a, axis, descending))
    assert_identical(values, np.take_along_axis(a, indices, axis))


@pytest.mark.parametrize("axis", [0, 1, 2, None])
@pytest.mark.parametrize("layout", ["c", "fortran", "stepped"])
def test_sort_by_key_moves_every_value_array(where, descending, layout, axis):
    shape = (7, 3001, 5)
    arrays = [make(shape, "float32", layout=layout)]
    arrays += [make(shape, dtype, "random", layout, 1) for dtype in ("u1", "f2", "i4", "M8[s]")]
    order = stable_order(arrays[0], axis, descending)
    results = call(gpusort.sort_by_key, where, *arrays, axis=axis, descending=descending)
    for got, a in zip(results, arrays, strict=True):
        assert_identical(got, np.take_along_axis(a, order, axis))


def test_sort_by_key_takes_values_of_any_dtype(device):
    values = [
        ["c", "a", "b"],
        [3j, 1j, 2j],
        [{3}, {1}, {2}],
        np.ma.array([3, 1, 2], mask=[1, 0, 0]),
    ]
    _, *results = gpusort.sort_by_key([30, 10, 20], *values, device=device)
    want = [["a", "b", "c"], [1j, 2j, 3j], [{1}, {2}, {3}], [1, 2, None]]
    assert [result.tolist() for result in results] == want


@pytest.mark.parametrize("shape", [(0,), (4, 0), (0, 4)], ids=str)
def test_empty_arrays(where, shape):
    a = make(shape)
    assert [result.shape for result in call(gpusort.sort_by_key, where, a, a)] == [shape] * 2


def test_keys_alone(where):
    [keys] = call(gpusort.sort_by_key, where, np.array([2, 1]))
    assert keys.tolist() == [1, 2]


def test_mismatched_shapes_are_named(where):
    with pytest.raises(ValueError, match=r"shape \(3, 2\), but the keys have \(2, 3\)"):
        call(gpusort.sort_by_key, where, np.ones((2, 3)), np.ones((3, 2)), axis=None)


@pytest.mark.vulkan
def test_keys_and_values_live_together():
    host, resident = np.ones(3), gpusort.full(3, 1.0)
    for keys, values in [(host, resident), (resident, host)]:
        with pytest.raises(ValueError, match="values must be"):
            gpusort.sort_by_key(keys, values)


def test_keys_without_a_kernel_go_to_numpy():
    words = np.array(["pear", "fig", "kiwi", "fig"], "T")
    values, indices = gpusort.top_k(words, 3, mode="smallest")
    assert (values.tolist(), indices.tolist()) == (["fig", "fig", "kiwi"], [1, 3, 2])
    assert gpusort.sort_by_key(words, range(4))[1].tolist() == [1, 3, 2, 0]
    with pytest.raises(TypeError, match="StringDType"):
        gpusort.sort_with_indices(words, device="vulkan")
