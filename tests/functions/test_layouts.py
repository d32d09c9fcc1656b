"""Axes, strides, byte order and the kinds of object that hold an array."""

import numpy as np
import pytest

import gpusort
from gpusort._testing.inputs import LAYOUTS, make
from gpusort._testing.oracle import assert_identical, check, stable_order

FUNCTIONS = [(gpusort.sort, np.sort), (gpusort.argsort, np.argsort)]


@pytest.mark.parametrize("axis", [0, 1, 2, -2, None])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "datetime64[ns]"])
def test_every_layout_and_axis(where, dtype, layout, axis):
    check(make((13, 70, 9), dtype, layout=layout), where, axis)


@pytest.mark.parametrize("shape", [(5000, 3), (3, 5000, 5), (300, 257), (9, 4099)], ids=str)
@pytest.mark.parametrize("dtype", ["int8", "float32", "float64"])
def test_columns(where, descending, dtype, shape):
    check(make(shape, dtype), where, -2, descending)


@pytest.mark.parametrize("axis", [0, 1, 2, None])
def test_zero_strides(where, axis):
    check(np.broadcast_to(make((30, 1)), (20, 30, 40)), where, axis)


@pytest.mark.parametrize(("axis", "squeezed_axis"), [(0, 0), (17, 1), (63, 2)])
def test_the_highest_rank(device, axis, squeezed_axis):
    a = make((5, *[1] * 16, 4, *[1] * 45, 3), "int32")
    want = np.sort(a.squeeze(), squeezed_axis).reshape(a.shape)
    assert_identical(gpusort.sort(a, axis, device=device), want)


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 3), (2, 0, 5), (1,), (1, 1)], ids=str)
def test_empty_and_single_element_arrays(where, shape):
    for axis in [*range(len(shape)), None]:
        check(make(shape), where, axis)


@pytest.mark.parametrize("shape", [(6, 7), (200, 70)], ids=str)
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("order", "CF")
def test_results_are_ordinary_arrays_laid_out_as_numpys(device, order, axis, shape):
    a = make(shape).copy(order)
    values = gpusort.sort(a, axis, device=device)
    indices = gpusort.argsort(a, axis, device=device)
    assert values.flags[f"{order}_CONTIGUOUS"]
    assert indices.flags.c_contiguous
    assert all(result.flags.owndata and result.flags.writeable for result in (values, indices))


def test_read_only_memory_map(device, tmp_path):
    a = make((50, 400))
    a.tofile(tmp_path / "keys")
    mapped = np.memmap(tmp_path / "keys", a.dtype, "r", shape=a.shape)
    check(mapped, device, axis=0)
    for ours, numpys in FUNCTIONS:
        assert type(ours(mapped, device=device)) is type(numpys(mapped))


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("axis", [0, -1, None])
@pytest.mark.parametrize(("ours", "numpys"), FUNCTIONS)
def test_matrix_stays_a_matrix(device, ours, numpys, axis):
    a = np.matrix([[3, 1, 2], [0, 5, 4]])
    got = ours(a, axis, device=device)
    assert type(got) is np.matrix
    assert_identical(got, numpys(a, axis))


def test_a_subclass_keeps_its_attributes(device):
    class Labelled(np.ndarray):
        def __array_finalize__(self, source):
            self.label = getattr(source, "label", None)

    a = np.array([2, 1]).view(Labelled)
    a.label = "metres"
    assert gpusort.sort(a, device=device).label == "metres"


@pytest.mark.parametrize(
    "a", [[3, 1, 2], ((2.5, 1), (0, -1)), range(9, 0, -2), [], bytearray(b"sort")], ids=repr
)
@pytest.mark.parametrize(("ours", "numpys"), FUNCTIONS)
def test_array_likes(device, ours, numpys, a):
    assert_identical(ours(a, device=device), numpys(a))


@pytest.mark.parametrize("dtype", ["l", "q", "L", "Q", "M8[3D]", "m8[us]"])
def test_the_exact_dtype_comes_back(device, dtype):
    a = np.array([3, 1, 2]).astype(dtype)
    got = gpusort.sort(a, device=device)
    assert got.dtype.char == a.dtype.char
    assert_identical(got, a[stable_order(a)])
