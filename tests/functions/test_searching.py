"""searchsorted, digitize and isin: their arguments, their shapes, and what is missing."""

import numpy as np
import pytest

import gpusort
from gpusort._catalog import verify
from gpusort._testing.inputs import DTYPES, make
from gpusort._testing.oracle import Resident, assert_identical, call

SIDES = ["left", "right"]


def positions(*values):
    return np.array(values, np.intp)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_with_its_extremes(where, dtype, side):
    v = make(5000, dtype)
    for length in (1, 40, 3000):
        verify(gpusort.searchsorted, where, gpusort.sort(v[:length], device="cpu"), v, side)


def test_bfloat16(where):
    v = make(500, "uint16").view(pytest.importorskip("ml_dtypes").bfloat16)
    verify(gpusort.searchsorted, where, gpusort.sort(v[:99], device="cpu"), v, "right")
    verify(gpusort.isin, "cpu", v, v[:99])


@pytest.mark.parametrize("side", SIDES)
def test_nan_is_last_and_the_zeros_are_equal(where, side):
    a = np.array([-np.inf, 0.0, -0.0, np.inf, np.nan, -np.nan])
    v = np.array([-np.nan, np.nan, -0.0, 0.0, np.inf])
    expected = positions(4, 4, 1, 1, 3) if side == "left" else positions(6, 6, 3, 3, 4)
    assert_identical(call(gpusort.searchsorted, where, a, v, side), expected)


@pytest.mark.parametrize(
    ("keys", "queries", "axis"),
    [
        ((50,), (3, 4, 5), 0),
        ((70, 9), (70, 1), 1),
        ((9, 70), (300, 70), 0),
        ((1, 9), (4, 6), -1),
        ((4, 9), (1, 6), -1),
        ((2, 1, 9, 3, 1), (1, 4, 6, 3, 5), 2),
        ((3, 700), (3, 5000), 1),
        ((3, 1, 700), (1, 2, 5000), 2),
        ((4, 0), (4, 3), 1),
        ((4, 3), (4, 0), 1),
        ((0, 3), (1, 2), 1),
    ],
    ids=str,
)
def test_many_rows_broadcast(where, keys, queries, axis):
    a, v = make(keys, "int16", "few_values"), make(queries, "int16", "few_values")
    verify(gpusort.searchsorted, where, np.sort(a, axis), v, "right", axis=axis)
    verify(gpusort.searchsorted, where, a, v, "left", np.argsort(a, axis), axis=axis)


@pytest.mark.vulkan
@pytest.mark.parametrize("dtype", ["int16", "float32", "uint64"])
@pytest.mark.parametrize("length", [1023, 1024, 5 * 512, 9 * 512 - 1, 40_000])
def test_enough_queries_for_a_gpu_to_build_trees(dtype, length):
    a, v = make((2, length), dtype), make((1, 33_000), dtype)
    verify(gpusort.searchsorted, Resident(), gpusort.sort(a, device="cpu"), v, "left")
    verify(gpusort.searchsorted, Resident(), a, v, "right", gpusort.argsort(a, device="cpu"))


@pytest.mark.vulkan
@pytest.mark.parametrize("side", SIDES)
def test_a_tree_holds_only_the_keys_within_the_queries_dtype(side):
    a, v = np.arange(-40_000, 40_000, 7), make(70_000, "int16")
    assert_identical(call(gpusort.searchsorted, Resident(), a, v, side), a.searchsorted(v, side))


def test_a_scalar_gives_a_scalar():
    for found in (gpusort.searchsorted([1, 2, 3], 2.5), gpusort.digitize(2.5, [1, 2, 3])):
        assert (type(found), found) == (np.intp, 2)
    assert_identical(gpusort.isin(2, [1, 2]), np.array(True))


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_subclasses_and_none_are_converted_as_by_numpy():
    matrix = np.matrix([[1, 2]])
    assert_identical(gpusort.isin(matrix, matrix[:, 1:]), np.array([[False, True]]))
    assert_identical(gpusort.digitize(matrix, [2]), positions([0, 1]))
    assert not gpusort.isin([1, 2], None).any()


def test_an_empty_list_can_be_compared_with_times():
    days = np.arange(3).astype("M8[D]")
    assert gpusort.searchsorted(days, []).shape == (0,)
    assert not gpusort.digitize(days, []).any()
    assert not gpusort.isin(days, []).any()


@pytest.mark.parametrize("dtype", ["int8", "uint16", ">i4", "uint64"])
def test_a_sorter_of_any_integers(where, dtype):
    a = make(100, "float32")
    verify(gpusort.searchsorted, where, a, a, "right", gpusort.argsort(a).astype(dtype))


@pytest.mark.parametrize("index", [np.int8(-1), np.int16(1000), np.int64(-(2**62)), 2**63], ids=str)
@pytest.mark.parametrize("queries", [1, 5000])
def test_a_sorter_out_of_range_is_an_error(device, index, queries):
    with pytest.raises(ValueError, match="Sorter index out of range"):
        gpusort.searchsorted(
            np.arange(1000), np.ones(queries, int), sorter=np.full(1000, index), device=device
        )


@pytest.mark.parametrize("queries", [3, 10_000])
def test_keys_out_of_order_give_positions_within_the_row(where, queries):
    a, v = make(7001, "float32", "random"), make(queries, "float32")
    for side in SIDES:
        for some in (v, np.sort(v)):
            found = call(gpusort.searchsorted, where, a, some, side)
            assert 0 <= found.min() <= found.max() <= a.size


@pytest.mark.vulkan
def test_a_resident_sorter_out_of_range_gives_positions_within_the_row():
    a = gpusort.to_device(np.arange(1000), "vulkan")
    found = gpusort.searchsorted(a, np.arange(5000), sorter=make(1000, "int64")).numpy()
    assert 0 <= found.min() <= found.max() <= 1000


@pytest.mark.vulkan
def test_a_host_operand_joins_a_resident_one():
    a, v = np.arange(0, 100, 10.0), make(300, "int8")
    for arguments in [(gpusort.to_device(a, "vulkan"), v), (a, gpusort.to_device(v, "vulkan"))]:
        assert_identical(gpusort.searchsorted(*arguments).numpy(), np.searchsorted(a, v))
    with pytest.raises(TypeError, match="host arrays"):
        gpusort.isin(v, gpusort.to_device(a, "vulkan"))


@pytest.mark.parametrize("dtype", ["int64", ">f4"])
def test_few_queries_never_read_all_of_a_huge_array(dtype):
    a = np.broadcast_to(np.ones(1, dtype), 2**50)  # To read or copy it would never end.
    assert_identical(gpusort.searchsorted(a, [0.5, 1, 1.5]), positions(0, 0, 2**50))
    sorter = np.broadcast_to(np.int8(0), a.shape)
    assert gpusort.searchsorted(a, 1, "right", sorter) == 2**50


@pytest.mark.parametrize("dtype", ["U3", "object", "complex64", "longdouble"])
@pytest.mark.parametrize("side", SIDES)
def test_dtypes_with_no_kernel_go_to_numpy(dtype, side):
    a, v = make((4, 9), "int8").astype(dtype), make((1, 30), "int8").astype(dtype)
    verify(gpusort.searchsorted, "cpu", np.sort(a), v, side)
    verify(gpusort.searchsorted, "cpu", a[0], v, side, np.argsort(a[0]))
    verify(gpusort.isin, "cpu", a, v)


def test_only_the_queries_may_lack_a_kernel():
    assert_identical(gpusort.searchsorted([1, 2], [-(2**70), 2, 2**70]), positions(0, 1, 2))
    assert gpusort.isin([1, 2], [2, 2**70]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("error", "match", "arguments", "options"),
    [
        (ValueError, "side", ([1], 1, "middle"), {}),
        (TypeError, "side", ([1], 1, 0), {}),
        (ValueError, "at least one axis", (1, 1), {}),
        (ValueError, "needs as many", ([[1]], [1]), {}),
        (ValueError, "broadcast", (np.ones((2, 3)), np.ones((4, 3))), {}),
        (np.exceptions.AxisError, "axis 1", ([1], [1]), {"axis": 1}),
        (TypeError, "only contain integers", ([1], 1), {"sorter": [0.0]}),
        (ValueError, "sorter has shape", ([1], 1), {"sorter": [0, 1]}),
        (TypeError, "floats", (np.ones(1, "M8[s]"), 1.0), {}),
        (TypeError, "floats", ([1.0], np.ones(1, "m8[s]")), {}),
        (TypeError, "months", (np.ones(1, "m8[M]"), np.ones(1, "m8[D]")), {}),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_bad_arguments(error, match, arguments, options):
    with pytest.raises(error, match=match):
        gpusort.searchsorted(*arguments, **options)


@pytest.mark.parametrize("right", [False, True])
@pytest.mark.parametrize("bins", [[0, 1, 1, 5], [5, 1, 1, 0], [2, 2], [3], [], [-np.inf, np.inf]])
def test_digitize_is_numpys(where, bins, right):
    x = np.arange(-1, 7, dtype=np.int8).reshape(2, 4)
    found = call(gpusort.digitize, where, x, np.array(bins, float), right)
    assert_identical(found, np.digitize(x, bins, right))


def test_nan_is_the_greatest_edge():
    x = [0.0, 2.0, np.nan]
    assert_identical(gpusort.digitize(x, [1, np.nan]), positions(0, 1, 2))
    assert_identical(gpusort.digitize(x, [np.nan, 1]), positions(2, 1, 0))


@pytest.mark.parametrize(
    ("error", "x", "bins"),
    [
        (ValueError, [1], [1, 3, 2]),
        (ValueError, [1], [1, np.nan, 2]),
        (ValueError, [1], [2**60, 2**60 + 1, 2**60]),
        (ValueError, [1], np.ma.array([1, 2, 3], mask=[0, 1, 0])),
        (ValueError, [1], [[1, 2]]),
        (TypeError, [1j], [1, 2]),
        (TypeError, [1], [1j]),
    ],
)
def test_bad_bins(error, x, bins):
    with pytest.raises(error, match="bins"):
        gpusort.digitize(x, bins)


@pytest.mark.parametrize("dtype", ["float64", "int64", "U3"])
@pytest.mark.parametrize("query_dtype", [None, "uint8"])
@pytest.mark.parametrize("queries", [2, 200])
@pytest.mark.parametrize("side", SIDES)
def test_what_is_missing_is_last_and_ties_with_its_like(dtype, query_dtype, queries, side):
    rng = np.random.default_rng(0)
    a, v = rng.integers(-3, 9, (20, 120)), rng.integers(9, size=(20, queries))
    if dtype == "U3":
        a, query_dtype = abs(a), None
    a_mask, v_mask = rng.random(a.shape) < 0.3, rng.random(v.shape) < 0.3
    a_mask[3], a_mask[5, 9:] = True, True  # Rows with no values, and with few.
    a_filled, v_filled = np.where(a_mask, 99, a), np.where(v_mask, 99, v)
    order = np.argsort(a_filled)
    expected = gpusort.searchsorted(a_filled, v_filled, side, order)
    a = np.ma.array(a.astype(dtype), mask=a_mask)
    v = np.ma.array(v.astype(query_dtype or dtype), mask=v_mask)
    assert_identical(gpusort.searchsorted(a, v, side, order), expected)
    assert_identical(gpusort.searchsorted(np.take_along_axis(a, order, 1), v, side), expected)


def test_what_is_missing_follows_nan():
    a = np.ma.array([1, np.nan, 0], mask=[0, 0, 1])
    assert_identical(gpusort.searchsorted(a, a), positions(0, 1, 2))
    assert_identical(gpusort.digitize(a, a), positions(1, 2, 3))
    assert_identical(gpusort.digitize(a, a[::-1]), positions(2, 1, 0))


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "m8[s]"])
def test_nan_and_what_is_missing_are_in_no_set(dtype, invert):
    values = np.array([0, 1, 2, 3, "nan" if dtype == "float32" else "NaT"], dtype)
    elements = np.ma.array(values, mask=[0, 1, 0, 0, 0])
    members = np.ma.array(values, mask=[0, 0, 1, 0, 0])
    expected = np.array([True, False, False, True, False]) ^ invert
    assert_identical(gpusort.isin(elements, members, invert=invert), expected)


def test_both_zeros_are_in_a_set_of_either():
    assert gpusort.isin([0.0, -0.0], [-0.0]).all()
    assert gpusort.isin([0.0, -0.0], [0.0, 1e300]).all()


def test_any_byte_but_zero_is_true():
    flags = np.array([0, 1, 2, 255], np.uint8).view(bool)
    assert gpusort.isin(flags, flags[2:3]).tolist() == [False, True, True, True]
    assert_identical(gpusort.searchsorted(flags, flags), positions(0, 1, 1, 1))


def test_isin_checks_its_kind_and_is_not_changed_by_it():
    for kind in (None, "sort", "table"):
        assert gpusort.isin([1, 1, 2], [1, 1, 2**62], True, kind=kind).tolist() == [1, 1, 0]
    with pytest.raises(ValueError, match="kind"):
        gpusort.isin([1], [1], kind="hash")
    with pytest.raises(ValueError, match="'table' method"):
        gpusort.isin([1.0], [1], kind="table")


@pytest.mark.parametrize("small", [5, np.int8(5), -5, 0.5])
def test_large_integers_in_a_list_are_not_rounded(small):
    ids, listed = np.array([2**63, 2**63 + 1], np.uint64), [small, 2**63 + 1]
    assert gpusort.isin(ids, listed).tolist() == [False, True]
    assert gpusort.isin(listed, ids[:1]).tolist() == [False, False]
    assert gpusort.searchsorted(ids, listed).tolist() == [0, 1]
    assert gpusort.digitize(ids, listed).tolist() == [1, 2]
    assert gpusort.groups([*listed, 2**63]).inverse.tolist() == [0, 2, 1]


@pytest.mark.parametrize(("side", "expected"), [("left", [2, 0, 2]), ("right", [2, 1, 4])])
@pytest.mark.parametrize("dtype", [float, object])
def test_nan_is_last_among_objects_too(dtype, side, expected):
    a, v = np.array([1, 2, np.nan, np.nan], dtype), [2**70, 1, np.nan]
    assert gpusort.searchsorted(a, v, side).tolist() == expected
    assert gpusort.searchsorted(a[::-1], v, side, sorter=[3, 2, 1, 0]).tolist() == expected
