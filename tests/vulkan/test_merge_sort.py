"""Steers the plan onto each kernel and path, with tiles small enough to reach every boundary."""

import numpy as np
import pytest
from steering import kernels, shapes

import gpusort
from gpusort._devices.listing import find_device
from gpusort._devices.vulkan import OpenDevice
from gpusort._testing.inputs import lengths_around, make
from gpusort._testing.oracle import Resident, assert_identical, check, stable_order

pytestmark = pytest.mark.vulkan

BY_RANK = {"rank_work": 2**28}
TRANSPOSED = {"dispatch_cost": 0, "memory_cost": 0, "strided_cost": 1000}
STRIDED = {"memory_cost": 1000, "strided_cost": 0}


@pytest.mark.parametrize(("dtype", "items"), [("float32", 3), ("float32", 4), ("float64", 4)])
def test_every_length_within_a_tile(tuned, dtype, items):
    device = tuned(shapes(64, items))
    assert kernels(make((5, 64 * items), dtype), device) == ["tile"]
    for length in [*range(1, 41), *lengths_around(*range(48, 64 * items + 1, 16))]:
        check(make((67, length), dtype, seed=length), Resident(device))


@pytest.mark.parametrize(
    ("dtype", "items", "ways"),
    [("float32", 4, 2), ("float32", 3, 4), ("int32", 3, 16), ("float64", 4, 4), ("float16", 3, 4)],
)
def test_merge_passes(tuned, dtype, items, ways):
    device = tuned(shapes(64, items, ways))
    tile = 64 * items
    assert kernels(make(tile * ways, dtype), device) == ["tile", "partition", "merge"]
    for length in lengths_around(*(tile * runs for runs in (2, 3, 4, 5, 16, 17, 37))):
        check(make((3, length), dtype, seed=length), Resident(device), descending=length % 2 == 1)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_rank_passes(tuned, dtype):
    device = tuned(shapes(64, 4, **BY_RANK))
    assert kernels(make(256 * 17, dtype), device) == [
        "tile",
        "merge_by_counting",
        "merge_by_counting",
    ]
    for length in lengths_around(*(256 * runs for runs in (2, 3, 16, 17))):
        check(make((3, length), dtype, seed=length), Resident(device))


@pytest.mark.parametrize("method", [{}, BY_RANK], ids=["merge", "merge_by_counting"])
@pytest.mark.parametrize("pattern", ["constant", "sorted", "reversed", "few_values", "sawtooth"])
def test_lopsided_splits(tuned, method, pattern):
    check(make((2, 4001), "int32", pattern), Resident(tuned(shapes(64, 4, **method))))


@pytest.mark.parametrize("search_work", [0, 200, 400, 2**28])
def test_splits_found_with_any_number_of_probes(tuned, search_work):
    device = tuned(shapes(64, 4) | {"search_work": search_work})
    check(make(5000, "int32"), Resident(device))


def test_keys_that_equal_the_padding(tuned):
    a = np.full((3, 1001), 2**31 - 1, np.int32)
    a[1, ::7] = 5
    check(a, Resident(tuned(shapes(64, 3))))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("route", [STRIDED, TRANSPOSED], ids=["strided", "transposed"])
def test_other_axes(tuned, dtype, route):
    device = tuned(shapes(64, 4) | route)
    assert ("transpose" in kernels(make((700, 9), dtype), device, 0)) == (route is TRANSPOSED)
    for length in (2, 7, 33, 200, 700):
        for inner in (2, 3, 16, 37, 130):
            check(make((3, length, inner), dtype, seed=inner), Resident(device), axis=1)


@pytest.mark.parametrize("method", [{}, BY_RANK], ids=["merge", "merge_by_counting"])
@pytest.mark.parametrize("route", [STRIDED, TRANSPOSED], ids=["strided", "transposed"])
def test_top_k_is_cut_from_a_tile_or_merged_from_a_selection(tuned, method, route):
    device = tuned(shapes(64, 4, **method) | route)
    for shape in [(9, 30, 1), (2, 30, 5), (2, 5000, 1), (2, 1300, 3)]:
        a = make(shape)
        order = stable_order(a, axis=1)
        for k in [k for k in (1, 10, 255, 300, 1299) if k <= shape[1]]:
            d = gpusort.to_device(a, device)
            values, indices = gpusort.top_k(d, k, axis=1, mode="smallest")
            assert_identical(indices.numpy(), order[:, :k])
            assert_identical(values.numpy(), np.take_along_axis(a, order[:, :k], 1))


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("length", [100, 700, 3000])
@pytest.mark.parametrize("stable", [False, True])
def test_in_place_with_any_number_of_stages(tuned, dtype, length, stable):
    d = gpusort.to_device(make((5, length), dtype), tuned(shapes(64, 4)))
    want = gpusort.sort(d, stable=stable).numpy()
    assert_identical(gpusort.sort(d, stable=stable, out=d).numpy(), want)


def test_each_kernel_of_a_plan_is_compiled_once(set_threads):
    set_threads(4)
    device = OpenDevice(find_device("vulkan"))
    device.set_tuning(shapes(64, 4))
    a = make(256 * 16, "int32")
    assert kernels(a, device) == ["tile", *["partition", "merge"] * 2]
    assert device.usage().pipelines == 0
    for _ in range(2):
        assert_identical(gpusort.sort(a, device=device), np.sort(a))
        assert device.usage().pipelines == 3


def test_repeated_calls_see_new_data_and_arguments(tuned):
    # The pool hands out the same addresses each time, so the commands repeat too.
    device = tuned(shapes(64, 4))
    for seed in range(6):
        check(make((2, 1500), "int32", seed=seed), Resident(device), descending=seed % 3 == 2)


def test_more_dispatches_than_a_recording_keeps(tuned):
    device = tuned(shapes(32, 2, merge_ways=2) | {"submission_items": 2**31})
    a = make(64 * 2**9, "int32")
    assert len(kernels(a, device)) > 16
    check(a, Resident(device))


def test_dispatches_cut_across_submissions(tuned):
    device = tuned(shapes(64, 4) | TRANSPOSED | {"submission_items": 1024})
    check(make((3000, 5)), Resident(device), axis=0)
    assert (gpusort.full(100_001, 7, "int16", device=device).numpy() == 7).all()


def test_more_workgroups_than_one_dispatch_takes(opened):
    device, defaults = opened
    device.set_tuning(defaults | shapes(32, 2) | {"submission_items": 2**31})
    a = make((66_000, 33), "int32")
    assert_identical(gpusort.sort(gpusort.to_device(a, device)).numpy(), np.sort(a))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("function", [gpusort.sort, gpusort.argsort])
def test_scratch_is_one_copy_of_keys_and_indices(opened, dtype, axis, function):
    device, defaults = opened
    device.set_tuning(defaults | TRANSPOSED)
    d = gpusort.to_device(np.moveaxis(make((3, 100_000), dtype), 1, axis), device)
    device.handle.release_memory()
    result = function(d, axis=axis)
    usage = device.usage()
    one_copy = d.nbytes + (result.nbytes if function is gpusort.argsort else 0)
    assert 0 < usage.peak_bytes - usage.live_bytes <= 1.05 * one_copy


@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_lavapipe_subgroup_sizes(run_python, lanes):
    software = [d.id for d in gpusort.devices() if d.name.startswith("llvmpipe")]
    if not software:
        pytest.skip("lavapipe is not installed")
    code = f"""
        from gpusort._devices.listing import find_device
        from gpusort._testing.inputs import make
        from gpusort._testing.oracle import check
        from gpusort._devices.vulkan import OpenDevice

        device = OpenDevice(find_device({software[0]!r}))
        for fast in (0, 1):
            device.set_tuning({shapes(64, 4)} | {{"fast_kernels": fast}})
            for length in (7, 60, 256, 1500):
                check(make((9, length)), device)
        print(device.info.subgroup_size)
    """
    assert run_python(code, LP_NATIVE_VECTOR_WIDTH=32 * lanes) == str(lanes)
