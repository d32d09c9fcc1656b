"""Odd and bad arguments behave as they do in NumPy."""

import numpy as np
import pytest

import gpusort
from gpusort._testing.oracle import assert_identical, call

ROWS = np.array([[3, 1, 2], [0, 5, 4]])
each_function = pytest.mark.parametrize("name", ["sort", "argsort"])


def assert_behaves_as_numpy(name, where, a, **options):
    try:
        want = getattr(np, name)(a, **options)
    except (TypeError, ValueError, OverflowError) as error:
        want = type(error)
    if isinstance(want, type):
        with pytest.raises(want):
            call(getattr(gpusort, name), where, a, **options)
    else:
        assert_identical(call(getattr(gpusort, name), where, a, **options), want)


@each_function
@pytest.mark.parametrize("axis", [2, -3, 2**70, 1.0, "0", (0,), True, np.int8(0)], ids=repr)
def test_axis(where, name, axis):
    assert_behaves_as_numpy(name, where, ROWS, axis=axis)


@each_function
@pytest.mark.parametrize("axis", [-1, 0, 1, None])
@pytest.mark.parametrize("a", [np.array(7), np.float32(7), 7], ids=repr)
def test_no_axes(device, name, a, axis):
    assert_behaves_as_numpy(name, device, a, axis=axis)


@each_function
@pytest.mark.parametrize("kind", ["quicksort", "heapsort", "mergesort", "stable", "bogus", "", 3])
def test_kind(where, name, kind):
    assert_behaves_as_numpy(name, where, ROWS, kind=kind)


@each_function
def test_order_needs_fields(where, name):
    assert_behaves_as_numpy(name, where, ROWS, order="x")


@each_function
def test_ragged_input(device, name):
    assert_behaves_as_numpy(name, device, [[1, 2], [3]])


@each_function
@pytest.mark.parametrize("value", [False, True])
@pytest.mark.parametrize("flag", ["stable", "descending"])
def test_kind_excludes_the_flags(where, name, flag, value):
    with pytest.raises(ValueError, match="at the same time"):
        call(getattr(gpusort, name), where, ROWS, kind="stable", **{flag: value})


@pytest.mark.parametrize("dtype", ["int16", "uint32", "float64", np.dtype("int32").newbyteorder()])
def test_unsupported_index_dtype(where, dtype):
    with pytest.raises(ValueError, match="intp or int32"):
        call(gpusort.argsort, where, ROWS, dtype=dtype)


def test_int32_indices_must_fit():
    with pytest.raises(ValueError, match="2147483649 elements do not fit int32"):
        gpusort.argsort(np.broadcast_to(np.int8(0), 2**31 + 1), dtype=np.int32)


@pytest.mark.parametrize("name", ["gpu", "cuda", "CPU", "vulkan:", "vulkan:-1", "", 0], ids=repr)
@pytest.mark.parametrize("a", [ROWS, ROWS[:0], ROWS * 1j], ids=["native", "empty", "complex"])
def test_unknown_device(a, name):
    for attempt in (
        gpusort.sort,
        gpusort.argsort,
        lambda a, device: gpusort.fill(a, 0, device=device),
    ):
        with pytest.raises(ValueError, match=f"unknown device {name!r}"):
            attempt(a.copy(), device=name)


@pytest.mark.parametrize(
    "bad_call",
    [
        lambda given: gpusort.searchsorted([1, 2], 1, sorter=given),
        lambda given: gpusort.rolling_quantile([1, 2], given, 1),
        lambda given: gpusort.median_filter([1, 2], footprint=given),
        lambda given: gpusort.median_filter([1, 2], 3, mode="constant", cval=given[1]),
    ],
)
def test_what_lies_beneath_the_mask_of_a_parameter_is_never_used(bad_call):
    with pytest.raises(ValueError, match="must have no masked"):
        bad_call(np.ma.MaskedArray([0, 1], [False, True]))


def test_a_number_is_no_constant_for_strings():
    with pytest.raises(ValueError, match="cannot hold cval"):
        gpusort.median_filter(np.array(["a", "b"]), 3, mode="constant", cval=1)
