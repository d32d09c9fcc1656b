"""The on-disk pipeline cache saves time, and nothing that befalls it breaks a call."""

import sys

import numpy as np
import pytest

import gpusort
from gpusort._devices.listing import find_device
from gpusort._devices.pipeline_cache import PipelineCache
from gpusort._devices.vulkan import OpenDevice


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "gpusort"


def test_saved_bytes_come_back(folder):
    PipelineCache("gpu").save(b"pipelines")
    assert PipelineCache("gpu").data == b"pipelines"
    assert [path.name for path in folder.iterdir()] == ["pipelines-gpu.bin"]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"?"]
)
def test_a_damaged_file_is_ignored(damage):
    cache = PipelineCache("gpu")
    cache.save(b"pipelines")
    cache.path.write_bytes(damage(cache.path.read_bytes()))
    assert PipelineCache("gpu").data == b""


def test_a_file_that_another_program_keeps_open_breaks_nothing():
    cache = PipelineCache("gpu")
    cache.save(b"old")
    with cache.path.open("rb"):
        cache.save(b"new")
    assert PipelineCache("gpu").data == (b"old" if sys.platform == "win32" else b"new")


def test_another_devices_file_is_ignored():
    theirs = PipelineCache("other")
    theirs.save(b"pipelines")
    theirs.path.rename(PipelineCache("gpu").path)
    assert PipelineCache("gpu").data == b""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows guesses a home for any name")
def test_a_user_without_a_home_gets_no_stray_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", "~no-such-user/.cache")
    PipelineCache("gpu").save(b"pipelines")
    assert not list(tmp_path.iterdir())


def sort_on_a_new_device():
    device = OpenDevice(find_device("vulkan"))
    assert gpusort.sort(np.array([2, 1], "int32"), device=device).tolist() == [1, 2]


@pytest.mark.vulkan
def test_a_sort_saves_a_cache_that_the_next_device_accepts(folder):
    sort_on_a_new_device()
    assert len(list(folder.iterdir())) == 1
    sort_on_a_new_device()


@pytest.mark.vulkan
def test_an_unwritable_folder_breaks_nothing(folder):
    folder.write_text("a file where the folder should be")
    sort_on_a_new_device()
