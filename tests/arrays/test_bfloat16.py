"""bfloat16 is sorted as the float32 whose upper half it is."""

import numpy as np
import pytest
from plain_dlpack import Producer

import gpusort
from gpusort._testing.oracle import assert_identical, call, stable_order

BFLOAT16 = np.dtype(pytest.importorskip("ml_dtypes").bfloat16)
EVERY_PATTERN = np.random.default_rng(0).permutation(2**16).astype(np.uint16)
ZEROS_AND_NANS = np.tile(np.uint16([0x8000, 0, 0x7F81, 0xFFC0, 0x7F80, 0x7C01, 0xFF80, 0]), 40)


def order_of(bits, descending):
    return stable_order((bits.astype(np.uint32) << 16).view(np.float32), -1, descending)


@pytest.mark.parametrize("bits", [EVERY_PATTERN, ZEROS_AND_NANS.reshape(2, -1)])
def test_order_and_bits(where, descending, bits):
    a, order = bits.view(BFLOAT16), order_of(bits, descending)
    want = np.take_along_axis(a, order, -1)
    values, indices = call(gpusort.sort_with_indices, where, a, descending=descending)
    assert_identical(indices, order)
    assert_identical(values, want)
    assert_identical(call(gpusort.sort, where, a, descending=descending, stable=True), want)


def test_other_functions_and_byte_orders():
    a = EVERY_PATTERN.view(BFLOAT16)
    assert_identical(gpusort.top_k(a, 9)[1], order_of(EVERY_PATTERN, True)[:9])
    swapped = EVERY_PATTERN.byteswap().view(BFLOAT16.newbyteorder())
    assert_identical(gpusort.argsort(swapped), order_of(EVERY_PATTERN, False))
    for size in 3, 10**6:
        gpusort.fill(target := np.empty(size, BFLOAT16), 1.5)
        assert (target.view(np.uint16) == 0x3FC0).all()


def test_ranks_and_statistics_are_float32s(where):
    a = np.float32([[3, -0.0, np.nan, 1e30, 0, 3], [1, 2, 4, 8, -np.inf, 1e-30]]).astype(BFLOAT16)
    wide = a.astype(np.float32)
    options = {"axis": 1, "nan_policy": "omit"}
    ranks = call(gpusort.rankdata, where, a, **options)
    np.testing.assert_array_equal(ranks, gpusort.rankdata(wide, **options))
    assert_identical(call(gpusort.nanmedian, where, a, 1), np.array([3, 1.5], BFLOAT16))


def test_unique_and_lexsort():
    a = np.tile(EVERY_PATTERN, 2).view(BFLOAT16)
    wide = (a.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    assert_identical(gpusort.unique(a, True)[1], gpusort.unique(wide, True)[1])
    assert_identical(gpusort.lexsort([a[::-1], a]), gpusort.lexsort([wide[::-1], wide]))


@pytest.mark.vulkan
def test_through_dlpack_and_back():
    a = ZEROS_AND_NANS.view(BFLOAT16)
    d = gpusort.to_device(Producer(a))
    assert_identical(d.numpy(), a)
    exported = Producer(a)
    exported.__dlpack__ = lambda **options: d.__dlpack__(dl_device=(1, 0), **options)
    assert_identical(gpusort.sort(exported, stable=True), a[order_of(ZEROS_AND_NANS, False)])
    assert gpusort.full(2, 1.5, BFLOAT16).numpy().tolist() == [1.5, 1.5]
