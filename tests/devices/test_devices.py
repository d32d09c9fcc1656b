"""Listing and naming devices, with and without a Vulkan driver."""

from types import SimpleNamespace

import numpy as np
import pytest

import gpusort
from gpusort._devices import cuda, listing
from gpusort._devices.vulkan import DeviceInfo, OpenDevice
from gpusort._testing.oracle import check

NO_DRIVER = {"VK_DRIVER_FILES": "/nonexistent.json", "VK_ICD_FILENAMES": "/nonexistent.json"}


def test_the_cpu_comes_first():
    cpu = gpusort.devices()[0]
    assert (cpu.id, cpu.kind, cpu.usable, cpu.reason) == ("cpu", "cpu", True, "")
    assert cpu.name


def test_every_usable_device_sorts_by_object_and_by_id():
    for device in gpusort.devices():
        assert device.usable != bool(device.reason)
        if device.usable:
            check(np.array([3, 1, 2], "int32"), device)
            check(np.array([3, 1, 2], "int32"), device.id)


@pytest.mark.vulkan
def test_a_missing_device_is_not_replaced():
    with pytest.raises(gpusort.DeviceError, match="no vulkan:99, only vulkan:0"):
        gpusort.sort([2, 1], device="vulkan:99")


def test_the_best_device_is_usable_and_not_software(monkeypatch):
    found = [
        SimpleNamespace(id=f"vulkan:{index}", name="GPU", kind=kind, unusable_reason=reason)
        for index, (kind, reason) in enumerate(
            [("software", ""), ("discrete", "too old"), ("integrated", "")]
        )
    ]
    monkeypatch.setattr(listing, "list_devices", lambda: found)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert listing.find_device("vulkan").id == "vulkan:2"
    with pytest.raises(gpusort.DeviceError, match=r"vulkan:1 .* too old"):
        listing.find_device("vulkan:1")


@pytest.mark.parametrize(
    ("setting", "ordinals", "expected"),
    [
        (None, None, "vulkan:0"),
        ("1", {1: 0}, "vulkan:1"),
        ("2,0,1", {2: 0, 0: 1, 1: 2}, "vulkan:2"),
        ("7", {}, "vulkan:3"),
        ("", None, "vulkan:3"),
        ("-1", None, "vulkan:3"),
    ],
)
def test_the_best_device_is_one_that_cuda_may_see(monkeypatch, setting, ordinals, expected):
    """Three GPUs of NVIDIA's, and an integrated one. Without `ordinals`, CUDA must not be asked."""
    kinds = [("discrete", 0x10DE)] * 3 + [("integrated", 0x8086)]
    found = [
        DeviceInfo(index, "GPU", "", kind, "", vendor, 0, b"", 32, 2**30)
        for index, (kind, vendor) in enumerate(kinds)
    ]
    monkeypatch.setattr(listing, "list_devices", lambda: found)
    monkeypatch.setattr(cuda, "cuda_ordinal", None if ordinals is None else ordinals.get)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if setting is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", setting)
    assert listing.find_device("vulkan").id == expected
    assert listing.find_device("vulkan:0").id == "vulkan:0"


def test_a_lone_gpu_is_known_to_be_number_0_without_starting_cuda(monkeypatch):
    found = [DeviceInfo(0, "GPU", "", "discrete", "", 0x10DE, 0, b"", 32, 2**30)]
    monkeypatch.setattr(cuda, "cuda_ordinal", None)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert cuda.visible_devices(found) == found


def test_without_a_driver_the_cpu_works_and_vulkan_says_what_to_install(run_python):
    output = run_python(
        """
        cpu, vulkan = gpusort.devices()
        assert not vulkan.usable
        assert gpusort.sort(np.arange(10**6)[::-1])[0] == 0
        try:
            gpusort.sort([2, 1], device="vulkan")
        except gpusort.DeviceError as error:
            assert str(error) == vulkan.reason
            print(error)
        """,
        **NO_DRIVER,
    )
    assert "install" in output.lower()


@pytest.mark.vulkan
@pytest.mark.parametrize("changes", [{"bogus": 1}, {0: -1}, {0: 2**32}, {0: 1.0}], ids=str)
def test_bad_tuning_is_named_and_changes_nothing(changes):
    device = OpenDevice(listing.find_device("vulkan"))
    before = device.get_tuning()
    [(name, value)] = changes.items()
    name = name or next(iter(before))
    with pytest.raises(ValueError, match=name):
        device.set_tuning({name: value})
    assert device.get_tuning() == before
