"""`fill` against `ndarray.fill`."""

import numpy as np
import pytest

import gpusort
from gpusort._testing.inputs import DTYPES, LAYOUTS, make
from gpusort._testing.oracle import Resident, assert_identical


def filled(a, value, where):
    if not isinstance(where, Resident):
        assert gpusort.fill(a, value, device=where) is None
        return a
    resident = gpusort.to_device(a)
    assert gpusort.fill(resident, value) is None
    return resident.numpy()


def check_fill(a, value, where):
    want = a.copy()
    want.fill(value)
    assert_identical(filled(a, value, where), want)


@pytest.mark.parametrize("length", [0, 1, 3, 17, 1001, 1_100_003])
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(where, dtype, length):
    check_fill(np.zeros(length, dtype), make(1, dtype, "random")[0], where)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["int8", "int16", "float32", "int64"])
def test_every_layout(device, dtype, layout):
    check_fill(make((13, 70, 9), dtype, layout=layout), -6, device)


@pytest.mark.parametrize(
    "part", [np.s_[:, 2], np.s_[1::2], np.s_[3:9, 5:-5], np.s_[::-3, ::-2], np.s_[4, 1:-1]], ids=str
)
@pytest.mark.parametrize("dtype", ["int8", "int16", "float64"])
def test_only_the_view_changes(device, dtype, part):
    whole = make((31, 67), dtype)
    want = whole.copy()
    want[part] = 5
    gpusort.fill(whole[part], 5, device=device)
    assert_identical(whole, want)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("int64", 2**53 + 1),
        ("int64", -(2**63)),
        ("uint64", 2**64 - 1),
        ("int32", -2.9),
        ("bool", 7),
        ("float32", -0.0),
        ("float16", np.nan),
        ("float64", np.array(2.5)),
        ("float64", "1.5"),
        ("datetime64[s]", "2001-02-03"),
        ("timedelta64[ms]", np.timedelta64(3, "s")),
    ],
)
def test_values_convert_as_in_numpy(where, dtype, value):
    check_fill(np.ones(9, dtype), value, where)


@pytest.mark.parametrize(
    ("value", "error"),
    [(300, OverflowError), (np.nan, ValueError), ("x", ValueError), (None, TypeError)],
)
@pytest.mark.parametrize("length", [0, 9])
def test_bad_values_raise_as_in_numpy(where, length, value, error):
    a = np.ones(length, "int8")
    with pytest.raises(error):
        a.fill(value)
    with pytest.raises(error):
        filled(a, value, where)


def test_no_axes(where):
    check_fill(np.array(1.0), 4, where)


def test_a_read_only_array_is_refused(device):
    a = np.zeros(300)
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        gpusort.fill(a, 8, device=device)
    assert not a.any()


def test_a_memory_map_is_filled_in_its_file(device, tmp_path):
    mapped = np.memmap(tmp_path / "data", "uint8", "w+", shape=5)
    gpusort.fill(mapped, 65, device=device)
    mapped.flush()
    assert (tmp_path / "data").read_bytes() == b"AAAAA"


def test_a_list_is_refused():
    with pytest.raises(TypeError, match="needs an array, not list"):
        gpusort.fill([1, 2], 0)
