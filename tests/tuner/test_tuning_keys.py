"""Which devices a tuning file's keys cover, and what is said about doubtful ones."""

import json
import re

import pytest

from gpusort._devices.tuning import file, lookup
from gpusort._devices.tuning.file import Entry
from gpusort._devices.tuning.target import key_of
from gpusort._devices.vulkan import DeviceInfo, ListedDevice


def device(vendor, model, driver, name="A GPU", ids_name_model=True):
    known = {"driver_id": driver, "ids_name_model": ids_name_model}
    return DeviceInfo(0, name, "", "integrated", "", vendor, model, b"", 32, 1, **known)


LAVAPIPE = device(0x10005, 0, 13, "llvmpipe")
ASAHI = device(0x10005, 0, 26, "Apple M1 (G13G B1)", ids_name_model=False)
HOPPER = device(0x10DE, 0x233A, 4)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "edited.json"


def write(path, *keys, version=1):
    entries = ", ".join(f'"{key}": {{"name": "number {n}"}}' for n, key in enumerate(keys))
    path.write_text(f'{{"version": {version}, "entries": {{{entries}}}}}', "utf-8")


def entry_for(info, path):
    listed = ListedDevice(info)
    lookup.apply_file(listed, path)
    found = re.search('"(.*)"', listed.tuning_source)
    return found and found[1]


def test_asahi_is_not_given_lavapipes_shipped_entry():
    assert "llvmpipe" in entry_for(LAVAPIPE, file.SHIPPED)
    assert entry_for(ASAHI, file.SHIPPED) == "any device"


def test_a_key_survives_a_macos_update_and_tells_models_apart(path):
    file.write(path, {key_of(device(0x106B, 0x0E000207, 14, "Apple M2", False)): Entry("mine")})
    assert entry_for(device(0x106B, 0x0F010208, 14, "Apple M2", False), path) == "mine"
    assert entry_for(device(0x106B, 0x0E000207, 14, "Apple M2 Max", False), path) is None


def test_a_version_1_key_keeps_its_meaning_when_the_file_becomes_version_2(path):
    write(path, "10005:0000")
    assert entry_for(ASAHI, path) == entry_for(LAVAPIPE, path) == "number 0"
    file.write(path, file.read(path))
    file.write(path, {key_of(ASAHI): Entry("new")} | file.read(path))
    assert json.loads(path.read_bytes())["version"] == 2
    assert (entry_for(ASAHI, path), entry_for(LAVAPIPE, path)) == ("new", "number 0")


def test_a_key_with_a_driver_is_more_specific_and_for_that_driver_alone(path):
    write(path, "10de:233a/4", "10de:233a", "10de:233a/24", version=2)
    assert entry_for(HOPPER, path) == "number 0"
    assert entry_for(device(0x10DE, 0x233A, 5), path) == "number 1"


@pytest.mark.parametrize("key", ["10DE", "10De:233A", "10de:2300-23FF"])
def test_ids_may_be_in_either_case(path, key):
    write(path, key)
    assert entry_for(HOPPER, path) == "number 0"


@pytest.mark.parametrize(
    ("keys", "applied"),
    [
        (["*", "*"], "number 1"),
        (["10de", "10DE"], "number 1"),
        (["*", "10de:23ff-2300"], "number 0"),
    ],
)
def test_a_doubtful_key_is_named_and_the_file_opens(path, keys, applied):
    write(path, *keys)
    with pytest.warns(UserWarning, match=f"{re.escape(str(path))}.*{re.escape(keys[1])}"):
        assert entry_for(HOPPER, path) == applied


def test_a_repeated_setting_is_named(path):
    text = '{"version": 1, "entries": {"*": {"settings": {"cores": 3, "cores": 4}}}}'
    path.write_text(text, "utf-8")
    with pytest.warns(UserWarning, match="'cores' is repeated"):
        assert file.read(path)["*"].settings == {"cores": 4}


def test_an_oversize_file_is_refused_unread(path, monkeypatch):
    with path.open("wb") as big:
        big.truncate((64 << 20) + 1)
    monkeypatch.setattr(file, "read_shared", None)
    with pytest.raises(ValueError, match=f"{re.escape(str(path))}.*64 MiB"):
        file.read(path)
