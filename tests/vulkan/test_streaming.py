"""Host arrays through small slots, small batches and small memory limits."""

import numpy as np
import pytest

import gpusort
from gpusort._devices.listing import find_device
from gpusort._devices.vulkan import OpenDevice
from gpusort._testing.inputs import LAYOUTS, make
from gpusort._testing.oracle import assert_identical, check, in_native_order

pytestmark = pytest.mark.vulkan

LIMIT = 200_000
SMALL_PIECES = {"slot_bytes": 1024, "batch_bytes": 8192}


@pytest.fixture(scope="module")
def limited():
    return OpenDevice(find_device("vulkan"), memory_limit=LIMIT)


@pytest.fixture(params=[0, 1], ids=["staged", "mapped"])
def small(request, limited, set_threads):
    set_threads(3)
    limited.set_tuning(SMALL_PIECES | {"map_memory": request.param})
    yield limited
    usage = limited.usage()
    assert usage.live_bytes == 0
    assert usage.peak_bytes <= LIMIT
    assert usage.pooled_bytes <= LIMIT


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_batches(small, layout, axis):
    check(make((13, 70, 29), layout=layout), small, axis)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_broadcast_input(small, axis):
    check(np.broadcast_to(make((40, 1, 30)), (40, 25, 30)), small, axis)


@pytest.mark.parametrize("dtype", ["int8", "float32", "float64"])
@pytest.mark.parametrize("layout", ["c", "fortran", "swapped"])
def test_rows_past_the_memory_limit(small, dtype, layout, descending):
    check(make((2, 20_011), dtype, layout=layout), small, descending=descending)


@pytest.mark.parametrize("shape", [(300, 100), (2, 30_001)])
def test_in_place(small, shape):
    a = make(shape, "int32")
    want = np.sort(a)
    assert_identical(gpusort.sort(a, out=a, device=small), want)


def test_memory_that_other_arrays_hold_is_left_alone(small):
    held = gpusort.full(LIMIT * 3 // 4, 9, "uint8", device=small)
    check(make((20, 3000)), small)
    assert (held.numpy() == 9).all()


@pytest.mark.parametrize("layout", ["c", "stepped", "swapped"])
def test_fill_past_the_memory_limit(small, layout):
    a = make((301, 299), "int32", layout=layout)
    gpusort.fill(a, 258, device=small)
    assert (a == 258).all()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_round_trip(small, layout):
    a = make((37, 211), "int16", layout=layout)
    want = in_native_order(a)
    assert_identical(gpusort.to_device(a, small).numpy(out=np.zeros_like(want)), want)


def test_a_limit_too_small_for_any_work_is_named():
    device = OpenDevice(find_device("vulkan"), memory_limit=100)
    with pytest.raises(MemoryError, match="GPUSORT_MEMORY_LIMIT"):
        gpusort.sort(make(5000), device=device)
