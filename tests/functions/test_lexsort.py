"""lexsort follows NumPy's."""

import numpy as np
import pytest
from checks import check_lexsort

import gpusort
from gpusort._extension import core
from gpusort._testing.inputs import DTYPES, make
from gpusort._testing.oracle import assert_identical, call


@pytest.mark.parametrize("shape", [(3, 50), (70, 9), (3, 4, 5), (1, 6), (2, 0, 3), (4,)], ids=str)
def test_one_array_of_keys(where, shape):
    keys = make(shape, "uint8", "random") % 2
    for axis in range(-1, len(shape) - 1):
        got = call(gpusort.lexsort, where, keys, axis)
        assert_identical(np.asarray(got), np.asarray(np.lexsort(keys, axis)))


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_dtype_in_any_place(where, dtype):
    own, ties = make(300, dtype), make(300, "int16", "few_values")
    for keys in [own, ties], [ties, own]:
        for descending in [False, True], [True, False]:
            check_lexsort(keys, where, 0, descending)


@pytest.mark.parametrize(
    ("spans", "outcome"),
    [
        ((32, 32), (2, 8)),
        ((32, 33), (1, 4)),
        ((64, 0, 1), (2, 8)),
        ((33, 32), (0, 8)),
        ((4, 4), (2, 1)),
        ((8, 1), (2, 2)),
    ],
)
def test_keys_are_packed_up_to_the_last_bit(spans, outcome):
    keys = [np.array([2**bits - 1, 0, 2**bits - 1, 0], "u8") for bits in spans]
    keys[1] = np.sort(keys[1])
    assert core.pack(tuple(keys), 0, np.empty(4, "u8")) == outcome
    check_lexsort(keys, "cpu", 0, [True] * len(keys))


def test_threads_share_the_packing(set_threads):
    set_threads(3)
    rng = np.random.default_rng(0)
    keys = [rng.integers(-most, most, 270_000) for most in (9, 2**40, 5, 3)]
    keys[1][-1] = 2**57
    check_lexsort(keys, "cpu", 0, [False, True, False, True])


def test_keys_with_no_kernel():
    names, ages = np.array(["b", "a", "b", "a"]), np.array([1, 2, 0, 2])
    assert gpusort.lexsort((ages, ages, names)).tolist() == [1, 3, 2, 0]
    assert gpusort.lexsort((names, ages), descending=True).tolist() == [1, 3, 0, 2]
    assert gpusort.lexsort((names, np.ma.masked_less(ages, 1))).tolist() == [0, 1, 3, 2]


@pytest.mark.parametrize(
    ("keys", "options", "error", "message"),
    [
        ((), {}, TypeError, "at least one key"),
        (5, {}, TypeError, "not int"),
        (np.array(5), {}, TypeError, "0-d array"),
        ({"age": [1]}, {}, TypeError, "not dict"),
        (([1, 2], [1]), {}, ValueError, r"same shape, not \(2,\) and \(1,\)"),
        (([1], [1]), {"descending": [True]}, ValueError, "each of the 2 keys"),
        (([1], [1]), {"axis": 1}, ValueError, "axis 1"),
    ],
)
def test_a_bad_argument_is_named(keys, options, error, message):
    with pytest.raises(error, match=message):
        gpusort.lexsort(keys, **options)


@pytest.mark.vulkan
def test_keys_in_two_places():
    d = gpusort.full(2, 1)
    for keys in (d, [1, 2]), ([1, 2], d):
        with pytest.raises(ValueError, match="all on the host, or all DeviceArrays"):
            gpusort.lexsort(keys)
    with pytest.raises(ValueError, match="conflicts"):
        gpusort.lexsort((d, d), device="cpu")
    with pytest.raises(TypeError, match="no kernel"):
        gpusort.lexsort(([1j], [1]), device="vulkan")
