"""`offsets=`: rows of unequal length."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import gpusort
from gpusort._testing.inputs import DTYPES, INTEGERS, LAYOUTS, LENGTHS, make, make_offsets
from gpusort._testing.oracle import assert_identical, call, check_ragged, ragged_order

A = np.array([3, 1, 2, 9, 8], "float32")
FUNCTIONS = {
    "sort": gpusort.sort,
    "argsort": gpusort.argsort,
    "sort_with_indices": gpusort.sort_with_indices,
    "sort_by_key": gpusort.sort_by_key,
    "top_k": lambda a, **options: gpusort.top_k(a, 2, **options),
}
each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(where, descending, dtype):
    check_ragged(make(3000, dtype), make_offsets(3000, "poisson", 9), where, descending)


@pytest.mark.parametrize("mean", [2, 40, 900])
@pytest.mark.parametrize("lengths", LENGTHS)
def test_every_distribution_of_lengths(where, lengths, mean):
    check_ragged(make(40_000), make_offsets(40_000, lengths, mean), where, k=20)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("dtype", ["uint8", "float32", "int64"])
def test_a_row_that_holds_half_of_the_keys(set_threads, threads, dtype):
    set_threads(threads)
    short = make_offsets(100_000)
    offsets = np.concatenate([short, short + 300_000])
    check_ragged(make(400_000, dtype), offsets, "cpu", k=70)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout(device, layout):
    check_ragged(make(2000, layout=layout), make_offsets(2000, "poisson", 9), device)


@pytest.mark.parametrize("dtype", [*INTEGERS, ">i4"])
def test_offsets_of_any_integer_dtype(where, dtype):
    check_ragged(make(120), make_offsets(120, "poisson", 9).astype(dtype), where)


@pytest.mark.parametrize("offsets", [[0], [0, 0], [0, 0, 0]], ids=str)
def test_no_keys(where, offsets):
    check_ragged(make(0), np.array(offsets), where)


@pytest.mark.parametrize("k", [0, 1, 5, 2**70])
def test_top_k_takes_any_k(where, k):
    values, indices = call(gpusort.top_k, where, A, k, offsets=[0, 3, 3, 5])
    assert indices.tolist() == [0, 2, 1][:k] + [3, 4][:k]
    assert_identical(values, A[indices])


@pytest.mark.parametrize("axis", [0, -1, None])
def test_the_one_axis_by_any_name(where, axis):
    assert call(gpusort.argsort, where, A, axis, offsets=(0, 3, 5)).tolist() == [1, 2, 0, 4, 3]


def test_narrow_indices_and_values_of_any_dtype(device):
    options = {"offsets": [0, 3, 5], "device": device}
    assert_identical(gpusort.argsort(A, dtype="int32", **options), np.int32([1, 2, 0, 4, 3]))
    assert "".join(gpusort.sort_by_key(A, list("cabed"), **options)[1]) == "abcde"


@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_in_place_and_into_a_strided_out(device, dtype):
    a, offsets = make(9000, dtype), make_offsets(9000)
    order, out = ragged_order(a, offsets), np.zeros(18_000, np.intp)[::-2]
    assert_identical(gpusort.argsort(a, out=out, offsets=offsets, device=device), order)
    want = a[order]
    assert gpusort.sort(a, stable=True, out=a, offsets=offsets, device=device) is a
    assert_identical(a, want)


@pytest.mark.vulkan
@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_resident_in_place_with_host_offsets(dtype):
    a, offsets = make(9000, dtype), make_offsets(9000)
    d = gpusort.to_device(a)
    assert gpusort.sort(d, stable=True, out=d, offsets=offsets) is d
    assert_identical(d.numpy(), a[ragged_order(a, offsets)])


@each_function
@pytest.mark.parametrize(
    ("offsets", "error", "message"),
    [
        ([1, 5], ValueError, r"start at 0, but offsets\[0\] is 1"),
        ([0], ValueError, r"end at 5.*offsets\[0\] is 0"),
        ([0, 2, 4], ValueError, r"end at 5.*offsets\[2\] is 4"),
        ([0, 7, 5], ValueError, r"end at 5.*offsets\[1\] is 7"),
        ([0, 2**32 + 1, 5], ValueError, r"offsets\[1\] is 4294967297"),
        ([0, 3, 2, 5], ValueError, r"never fall, but offsets\[2\] is 2"),
        (np.int8([0, -1, 5]), ValueError, r"offsets\[1\] is -1"),
        (np.uint64([0, 2**64 - 1, 5]), ValueError, r"offsets\[1\] is 18446744073709551615"),
        ([], ValueError, "there are none"),
        ([[0, 5]], ValueError, r"1-D, not of shape \(1, 2\)"),
        (5, ValueError, "1-D"),
        ([0.0, 5.0], TypeError, "float64"),
        ([False, True], TypeError, "bool"),
    ],
    ids=str,
)
def test_bad_offsets_are_named(where, function, offsets, error, message):
    with pytest.raises(error, match=message):
        call(function, where, A, offsets=offsets)


@pytest.mark.parametrize(
    "place", [np.array, pytest.param(gpusort.to_device, marks=pytest.mark.vulkan)]
)
def test_nothing_is_written_before_a_bad_entry_is_found(place):
    a = make(5000, "int64")
    offsets, out = make_offsets(5000, "poisson", 9), place(a)
    offsets[-3] = 0
    with pytest.raises(ValueError, match="never fall"):
        gpusort.sort(out, out=out, offsets=place(offsets))
    assert_identical(np.asarray(out), a)

    offsets = place([0, 1, 3])
    with pytest.raises(ValueError, match="out overlaps offsets"):
        gpusort.argsort(place(A[:3]), out=offsets, offsets=offsets)


def test_other_bad_arguments(where):
    with pytest.raises(ValueError, match=r"array must be 1-D, not of shape \(5, 1\)"):
        call(gpusort.sort, where, A[:, None], offsets=[0, 5])
    with pytest.raises(ValueError, match="0, -1 or None, not 1"):
        call(gpusort.sort, where, A, 1, offsets=[0, 5])
    with pytest.raises(ValueError, match="negative, not -1"):
        call(gpusort.top_k, where, A, -1, offsets=[0, 5])


def test_int32_indices_must_fit():
    with pytest.raises(ValueError, match="do not fit int32"):
        gpusort.argsort(
            np.broadcast_to(np.int8(0), 2**31 + 1), dtype="int32", offsets=[0, 1, 2**31 + 1]
        )


@each_function
@pytest.mark.parametrize("keys", [A * 1j, A.astype(object)], ids=["complex", "object"])
def test_keys_need_a_kernel(function, keys):
    with pytest.raises(TypeError, match="ragged rows and groups need a kernel"):
        function(keys, offsets=[0, 5])


@pytest.mark.vulkan
def test_a_host_array_needs_host_offsets():
    with pytest.raises(ValueError, match="offsets must be on the host"):
        gpusort.sort(A, offsets=gpusort.to_device([0, 5]))


@pytest.mark.parametrize(
    "place", [np.array, pytest.param(gpusort.to_device, marks=pytest.mark.vulkan)]
)
def test_offsets_that_change_meanwhile_do_no_harm(place):
    a, good = make(20_000, "int32"), make_offsets(20_000, "poisson", 9)
    keys, offsets, original = place(a), place(good), place(good)
    done = threading.Event()

    def scribble():
        while not done.is_set():
            for value in (2**40, -7, 19_999):
                gpusort.fill(offsets, value)
                gpusort.sort(original, out=offsets)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(scribble)
        try:
            for function in list(FUNCTIONS.values()) * 6:
                with suppress(ValueError):
                    function(keys, offsets=offsets)
        finally:
            done.set()
    assert_identical(np.asarray(keys), a)
    assert_identical(np.asarray(gpusort.argsort(keys, offsets=offsets)), ragged_order(a, good))


def test_explain_checks_and_weighs_ragged_rows():
    assert gpusort.explain(A, offsets=[0, 3, 5], device="auto").reason == "the array is small"
    with pytest.raises(ValueError, match="end at 5"):
        gpusort.explain(A, offsets=[0, 3])
