"""`out=` on NumPy arrays: any strides, and any overlap with the input."""

import numpy as np
import pytest

import gpusort
from gpusort._testing.inputs import LAYOUTS, make
from gpusort._testing.oracle import assert_identical, stable_order

each_function = pytest.mark.parametrize("function", [gpusort.sort, gpusort.argsort])
each_length = pytest.mark.parametrize("length", [11, 9001])


def expected(function, a, axis=-1):
    order = stable_order(a, axis)
    return order if function is gpusort.argsort else np.take_along_axis(a, order, axis)


@each_function
@pytest.mark.parametrize("axis", [0, 1, None])
@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "swapped"])
def test_any_layout(device, function, layout, axis):
    a = make((70, 130))
    want = expected(function, a, axis)
    out = LAYOUTS[layout](np.zeros_like(want))
    assert function(a, axis, stable=True, out=out, device=device) is out
    assert_identical(out, want)


@each_function
@each_length
@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_the_gaps_are_left_alone(device, function, dtype, length):
    a = make(length, dtype)
    result = expected(function, a)
    whole = np.full(3 * length, 77, result.dtype)
    want = whole.copy()
    want[1::3] = result
    function(a, stable=True, out=whole[1::3], device=device)
    assert_identical(whole, want)


@each_length
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_in_place(device, layout, axis, length):
    a = make((length, 5), layout=layout)
    want = expected(gpusort.sort, a, axis)
    assert gpusort.sort(a, axis, stable=True, out=a, device=device) is a
    assert_identical(a, want)


@each_function
@pytest.mark.parametrize(
    "split",
    [
        pytest.param(lambda whole: (whole, whole[...]), id="same"),
        pytest.param(lambda whole: (whole[1:], whole[:-1]), id="row-earlier"),
        pytest.param(lambda whole: (whole[:, :-1], whole[:, 1:]), id="element-later"),
        pytest.param(lambda whole: (whole, whole[::-1, ::-1]), id="backwards"),
        pytest.param(lambda whole: (whole, whole.T), id="transposed"),
        pytest.param(lambda whole: (np.broadcast_to(whole[0], whole.shape), whole), id="broadcast"),
    ],
)
def test_overlap_acts_as_if_the_input_were_read_first(device, function, split):
    a, out = split(make((300, 300), np.intp))
    want = expected(function, a)
    assert function(a, out=out, device=device) is out
    assert_identical(out, want)


@each_function
@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (np.zeros(4, np.intp), ValueError, r"shape \(4,\)"),
        (np.zeros((1, 3), np.intp), ValueError, r"shape \(1, 3\)"),
        (np.zeros(3, np.float32), ValueError, "dtype float32"),
        (np.broadcast_to(np.intp(0), 3), ValueError, "read-only"),
        ([0, 0, 0], TypeError, "not list"),
    ],
)
def test_a_bad_out_is_refused_untouched(device, function, out, error, message):
    with pytest.raises(error, match=message):
        function(np.array([3, 1, 2], np.intp), out=out, device=device)
    assert not np.any(out)
