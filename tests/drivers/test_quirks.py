"""What other vendors' drivers need, as csrc/vulkan/driver/quirks.c and their limits say."""

import pytest

pytestmark = pytest.mark.vulkan

GPU = {"device_type": 1, "vendor_id": 0x1002, "driver_id": 3}  # Integrated, and with no quirk.
MOLTENVK = GPU | {"driver_id": 14, "driver_version": 10300, "takes_no_subgroup_size": 1}
APPLE = MOLTENVK | {"vendor_id": 0x106B, "least_lanes": 4}
V3DV = GPU | {"driver_id": 19}


def test_moltenvk_before_1_3_is_unusable(run_posing):
    code = "print(gpusort.devices()[1].reason)"
    assert "MoltenVK 1.3.0" in run_posing(MOLTENVK | {"driver_version": 10211}, code)
    assert run_posing(MOLTENVK, code) == ""


@pytest.mark.parametrize(("pose", "is_careful"), [(GPU, False), (MOLTENVK, True)])
def test_moltenvk_compiles_serially_and_frees_when_idle(run_posing, pose, is_careful):
    code = """
        open_with_small_tiles()
        for shape in [(41, 1000), (83, 700), (67, 900)]:
            check_sort(*shape)
        print(mock.overlapping_compilations == 0, mock.busy_frees == 0)
    """
    assert run_posing(pose, code, GPUSORT_MEMORY_LIMIT=600_000) == f"{is_careful} {is_careful}"


def test_pinned_buffers_are_not_addressable(run_posing):
    code = """
        open_with_small_tiles(map_memory=0)
        gpusort.to_device(shuffled(100)).numpy()
        print(mock.addressable_buffers)
    """
    assert run_posing(GPU, code) == "1"


@pytest.mark.parametrize(("pose", "replays"), [(GPU, 2), (V3DV, 0)])
def test_v3dv_is_given_no_recording_twice(run_posing, pose, replays):
    code = """
        d = gpusort.empty(100)
        for _ in range(3):
            gpusort.fill(d, 1)
            gpusort.empty(7)
        print(mock.replays)
    """
    assert run_posing(pose, code) == str(replays)


@pytest.mark.parametrize(
    ("pose", "shuffles"),
    [
        (GPU | {"takes_no_subgroup_size": 1}, True),  # One size, as on Asahi.
        (APPLE, True),
        (MOLTENVK | {"vendor_id": 0x8086, "least_lanes": 2}, False),
    ],
)
def test_fast_kernels_where_no_subgroup_size_can_be_asked_for(run_posing, pose, shuffles):
    code = """
        open_with_small_tiles()
        check_sort(3, 1000)
        print(mock.shuffling_pipelines > 0, mock.lanes_asked_for, mock.wide_integer_shaders > 0)
    """
    assert run_posing(pose, code) == f"{shuffles} 0 True"


@pytest.mark.parametrize(("vendor", "default"), [(0x8086, 16), (0x1002, 32)])
def test_lanes_are_a_setting(run_posing, vendor, default):
    code = """
        for settings in [{}, {"lanes": 8}, {"lanes": 128}]:
            open_with_small_tiles(**settings)
            gpusort.sort(shuffled(50), device="vulkan")
            print(mock.lanes_asked_for)
    """
    pose = GPU | {"vendor_id": vendor, "least_lanes": 8, "most_lanes": 64, "drops_dispatches": 1}
    assert run_posing(pose, code).split() == [str(default), "8", "64"]


@pytest.mark.parametrize("map_memory", [0, 1])
def test_cached_memory_is_used_though_it_is_not_coherent(run_posing, map_memory):
    code = f"""
        open_with_small_tiles(map_memory={map_memory}, slot_bytes=4000)
        check_sort(7, 333)
        check_sort(1, 5)
        assert mock.flushes and mock.invalidations
        print(mock.uncached_allocations, mock.misaligned_ranges)
    """
    assert run_posing(GPU | {"is_cached_or_coherent": 1}, code) == "0 0"


def test_submissions_follow_the_speed_of_an_untuned_gpu(run_posing):
    code = """
        open_with_small_tiles()
        d = gpusort.empty((2**15, 256), "int32")  # A workgroup for each row.

        def sort(nanoseconds_per_group):
            mock.nanoseconds_per_group = nanoseconds_per_group
            mock.most_groups = mock.submissions = 0
            gpusort.sort(d, out=d)

        sort(25_000)
        assert mock.most_groups <= 2**12, mock.most_groups
        sort(25_000)
        assert mock.most_groups * 25_000 <= 50e6, mock.most_groups
        for _ in range(5):
            sort(0)
        assert mock.submissions <= 2, mock.submissions
    """
    run_posing(GPU | {"drops_dispatches": 1}, code)


def test_no_buffer_is_above_max_buffer_size(run_posing):
    code = """
        open_with_small_tiles()
        check_sort(300, 200)
        try:
            gpusort.empty(2**16 + 1, "uint8")
        except MemoryError:
            print(mock.largest_buffer <= 2**16)
    """
    assert run_posing(GPU | {"max_buffer_size": 2**16}, code) == "True"


def test_a_median_is_selected_in_the_smallest_workgroup_that_vulkan_allows(run_posing):
    code = """
        device = open_with_small_tiles()
        a = shuffled(8, 6000)
        assert (gpusort.median(gpusort.to_device(a), 1).numpy() == np.median(a, 1)).all()
        assert device.usage().peak_bytes < 2 * a.nbytes  # Only a sort copies the keys.
    """
    run_posing(GPU | {"max_workgroup_size": 128}, code)


def test_a_filter_keeps_to_the_least_limits_that_vulkan_allows(run_posing):
    code = """
        from gpusort._tuner.profile import profile
        device = open_with_small_tiles()
        tuning = {"fast_kernels": 0, "window.specialized_outputs": 0}
        for name, threads, items in ("tile0", 128, 15), ("tile1", 128, 16), ("tile2", 256, 7):
            tuning |= {f"window.{name}.threads": threads, f"window.{name}.items": items}
        device.set_tuning(tuning)
        a, results = shuffled(60, 60), []
        resident = gpusort.to_device(a)
        [step] = profile(lambda: results.append(gpusort.median_filter(resident, 15)))
        assert (results[0].numpy() == gpusort.median_filter(a, 15, device="cpu")).all()
        print(step.kernel, step.threads, step.items)
    """
    limits = {"max_workgroup_size": 128, "shared_memory_size": 16384}
    assert run_posing(GPU | limits, code) == "window_bitsets 128 15"


def test_batches_and_the_pool_stay_within_the_heap_budget(run_posing):
    code = """
        device = open_with_small_tiles()
        gpusort.sort(shuffled(10_000, 200), device="vulkan")
        assert 0 < device.usage().peak_bytes <= mock.heap_budget
        gpusort.empty(3 * mock.heap_budget, "uint8")  # The budget is advice, and no limit.
        assert device.usage().pooled_bytes <= mock.heap_budget
    """
    run_posing(GPU | {"heap_budget": 4 << 20, "drops_dispatches": 1}, code)
