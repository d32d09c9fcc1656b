"""Ragged rows on Vulkan, with tiles and batches small enough to reach every boundary."""

import numpy as np
import pytest
from steering import shapes

import gpusort
from gpusort._devices.listing import find_device
from gpusort._devices.vulkan import OpenDevice
from gpusort._testing.inputs import lengths_around, make, make_offsets
from gpusort._testing.oracle import Resident, assert_identical, check_ragged, ragged_order

pytestmark = pytest.mark.vulkan


def offsets_of(lengths):
    return np.cumsum([0, *np.random.default_rng(0).permutation(lengths)])


@pytest.mark.parametrize(
    ("dtype", "items"), [("float32", 3), ("float32", 4), ("float16", 3), ("float64", 4)]
)
def test_every_size_class_and_number_of_passes(tuned, dtype, items):
    tile = 64 * items
    offsets = offsets_of(
        [*range(70), *lengths_around(128, *(tile * runs for runs in (1, 2, 4, 5, 17)))]
    )
    check_ragged(make(int(offsets[-1]), dtype), offsets, Resident(tuned(shapes(64, items))), k=200)


def test_keys_that_equal_the_padding(tuned):
    offsets = offsets_of([1, 5, 100, 1001])
    a = np.full(offsets[-1], 2**31 - 1, np.int32)
    a[::7] = 5
    check_ragged(a, offsets, Resident(tuned(shapes(64, 3))))


def test_work_that_is_cut_into_many_submissions(tuned):
    device = tuned(shapes(64, 4) | {"submission_items": 1024})
    check_ragged(make(30_000), make_offsets(30_000), Resident(device))


@pytest.mark.parametrize("lengths", ["lognormal", "mostly_empty"])
def test_a_host_array_streams_in_batches_and_its_long_rows_in_pieces(lengths):
    device = OpenDevice(find_device("vulkan"), memory_limit=200_000)
    short = make_offsets(15_000, lengths, 3)
    a, offsets = make(90_000), np.concatenate([short, short + 75_000])
    check_ragged(a, offsets, device, k=4)
    want = a[ragged_order(a, offsets)]
    assert_identical(gpusort.sort(a, stable=True, out=a, offsets=offsets, device=device), want)
    assert device.usage().live_bytes == 0
