"""Drivers that compute wrongly, and the check that finds them out."""

import pytest

pytestmark = pytest.mark.vulkan

GPU = {"device_type": 2, "vendor_id": 0x1002, "driver_id": 3}
APPLE = GPU | {"vendor_id": 0x106B, "driver_id": 14, "driver_version": 10300}


@pytest.mark.parametrize("is_wrong", [0, 1])
def test_auto_checks_a_gpu_before_it_trusts_it(run_posing, is_wrong):
    code = """
        import dataclasses, warnings
        device = open_with_small_tiles()
        device.costs = dataclasses.replace(device.costs, cpu_per_element=1.0)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for _ in range(3):
                check_sort(200, 200, device="auto")
        print([(it.filename == __file__, "gpusort selftest" in str(it.message)) for it in caught])
    """
    expected = "[(True, True)]" if is_wrong else "[]"
    assert run_posing(GPU | {"drops_dispatches": is_wrong}, code) == expected


def test_shuffles_that_rest_on_an_assumption_are_checked_on_opening(run_posing, tmp_path):
    tuning = tmp_path / "small.json"  # Small tiles compile quickly.
    tiles = ", ".join(f'"key32.tile{number}": "128x2"' for number in range(8))
    settings = f'{{"key32.merge": "128x2", {tiles}}}'
    tuning.write_text(f'{{"version": 1, "entries": {{"*": {{"settings": {settings}}}}}}}', "utf-8")
    code = """
        check_sort(3, 100)
        print(open_device().get_tuning()["fast_kernels"])
    """
    for is_wrong in (0, 1):
        pose = APPLE | {"drops_shuffling_dispatches": is_wrong}
        assert run_posing(pose, code, GPUSORT_TUNING=tuning) == str(1 - is_wrong)


def test_asahi_is_known_by_its_name(run_posing):
    code = """
        from gpusort._devices.tuning.target import key_of
        device = open_device()
        print(key_of(device.info) == f"10005/26/{device.info.name}", device.get_tuning()["cores"])
    """
    assert run_posing({"device_type": 1, "driver_id": 26}, code) == "True 16"


def test_explain_leaves_the_gpu_closed_to_auto(run_posing):
    code = """
        from gpusort._devices import opening
        huge = np.broadcast_to(np.float32(1), (10**4, 10**6))
        usual = np.empty(10**7, np.float32)
        before = gpusort.explain(usual)
        assert gpusort.explain(huge).device == "vulkan:0"
        assert not opening._instances
        assert gpusort.explain(usual, device="vulkan").device == "vulkan:0"
        assert gpusort.explain(usual) == before
        gpusort.empty(1)
        print(before.device, gpusort.explain(usual).device)
    """
    assert run_posing(GPU, code, GPUSORT_NUM_THREADS=1) == "cpu vulkan:0"
