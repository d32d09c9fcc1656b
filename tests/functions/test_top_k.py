"""top_k: its values, its indices and its arguments."""

import numpy as np
import pytest

import gpusort
from gpusort._testing.inputs import LAYOUTS, PATTERNS, make
from gpusort._testing.oracle import assert_identical, call, stable_order

each_mode = pytest.mark.parametrize("mode", ["largest", "smallest"])


def check_top_k(a, k, where, axis=-1, mode="largest"):
    values, indices = call(gpusort.top_k, where, a, k, axis=axis, mode=mode)
    order = stable_order(a, axis, mode == "largest").take(np.arange(k), axis)
    assert_identical(indices, order)
    assert_identical(values, np.take_along_axis(a, order, axis))


@each_mode
@pytest.mark.parametrize("k", [0, 1, 10, 100, 2049, 20_011])
@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64"])
def test_top_k_of_long_rows(where, dtype, k, mode):
    check_top_k(make((2, 20_011), dtype), k, where, mode=mode)


@each_mode
@pytest.mark.parametrize("pattern", PATTERNS)
def test_top_k_of_every_pattern(device, pattern, mode):
    check_top_k(make(30_000, pattern=pattern), 37, device, mode=mode)


@pytest.mark.parametrize("axis", [0, 1, 2, None])
@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "swapped"])
def test_top_k_along_any_axis(where, layout, axis):
    check_top_k(make((13, 300, 9), "float16", layout=layout), 5, where, axis)


@each_mode
def test_top_k_takes_nan_last(where, mode):
    a = np.array([np.nan, 1, np.nan, 1], "float32")
    assert call(gpusort.top_k, where, a, 3, mode=mode)[1].tolist() == [1, 3, 0]


def test_unsorted_top_k_holds_the_same_elements(where):
    _, indices = call(gpusort.top_k, where, np.array([3, 9, 1, 9, 5]), 3, sorted=False)
    assert set(indices) == {1, 3, 4}


@pytest.mark.parametrize(
    ("k", "mode", "error", "message"),
    [
        (-1, "largest", ValueError, "not -1"),
        (4, "largest", ValueError, "length, 3, not 4"),
        (1.5, "largest", TypeError, "not 1.5"),
        (None, "largest", TypeError, "not None"),
        (1, "max", ValueError, "not 'max'"),
    ],
)
def test_top_k_names_a_bad_argument(where, k, mode, error, message):
    with pytest.raises(error, match=message):
        call(gpusort.top_k, where, np.arange(3), k, mode=mode)


@pytest.mark.parametrize("shape", [(0,), (0, 4), (3, 0)], ids=str)
def test_top_k_of_empty_arrays(where, shape):
    check_top_k(make(shape), 0, where)
