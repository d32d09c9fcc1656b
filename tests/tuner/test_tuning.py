"""The tuning file, the lookup and the tuner."""

import importlib.util
import json
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

import gpusort
from gpusort._devices.costs import Costs
from gpusort._devices.listing import find_device
from gpusort._devices.tuning import file, lookup
from gpusort._devices.tuning.file import Entry
from gpusort._devices.tuning.target import key_of
from gpusort._devices.vulkan import OpenDevice
from gpusort._extension import core
from gpusort._support import environment
from gpusort._testing.inputs import make
from gpusort._testing.oracle import check
from gpusort._tuner import search, space, stopwatch, trials

SPEC = importlib.util.spec_from_file_location(
    "merge_tuning", Path(__file__).parents[2] / "tools" / "merge_tuning.py"
)
merge_tuning = importlib.util.module_from_spec(SPEC)
SPEC.loader.exec_module(merge_tuning)

VERSION_1 = """{
  "version": 1,
  "entries": {
    "10de:2335": {
      "name": "A GPU",
      "settings": {"key32.merge": "128x15", "cores": 64},
      "costs": {"gpu_per_call": 8e-05},
      "times": {"cores": {"64": 1.0, "16": 1.2}}
    }
  }
}
"""


@pytest.fixture(autouse=True)
def _no_other_tuning(monkeypatch, tmp_path):
    monkeypatch.setattr(environment, "TUNING", None)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "edited.json"


@pytest.fixture
def fresh():
    return OpenDevice(find_device("vulkan"), cached=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_version_1_reads_however_it_was_saved(path, encoding, newline):
    path.write_text(VERSION_1, encoding, newline=newline)
    settings, times = {"key32.merge": "128x15", "cores": 64}, {"cores": {"64": 1.0, "16": 1.2}}
    assert file.read(path) == {"10de:2335": Entry("A GPU", settings, {"gpu_per_call": 8e-5}, times)}


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('"version": 1', '"version": 3', "its version is 3"),
        ('"version": 1', '"version": "1"', "version must be"),
        ('"entries"', '"entry"', "'entry'"),
        ("10de:2335", "nvidia", '"nvidia"'),
        ("10de:2335", "10de:2335/4", "needs version 2"),
        ('"name"', '"nmae"', "'nmae'"),
        ("key32.merge", "key33.merge", "'key33.merge'"),
        ('"128x15"', "128", "settings.key32.merge must be a shape"),
        ('"cores": 64', '"cores": -1', "settings.cores must be"),
        ('"cores": 64', '"cores": true', "settings.cores must be"),
        ("8e-05", "NaN", "costs.gpu_per_call must be"),
        ("1.2", '"slow"', "times.cores.16 must be"),
        ('"A GPU",', '"A GPU"', "line 6"),
        (VERSION_1, "[]", "must be an object"),
    ],
)
def test_a_damaged_file_is_named_with_its_field(path, old, new, named):
    path.write_text(VERSION_1.replace(old, new))
    with pytest.raises(ValueError, match=f"{re.escape(str(path))}.*{re.escape(named)}"):
        file.read(path)


@pytest.mark.vulkan
@pytest.mark.parametrize(
    ("setting", "value", "named"),
    [
        ("key32.merge", "100x15", "key32.merge.threads is 100"),
        ("key32.merge", "128x12", "key32.merge.items is 12"),
        ("key64_index.tile2", "1024x47", "key64_index.tile2"),
        ("key64.merge_ways", 3, "key64.merge_ways is 3"),
        ("cores", 0, "cores is 0"),
    ],
)
def test_values_past_the_limits_are_refused_whole(fresh, path, setting, value, named):
    before = fresh.get_tuning()
    file.write(path, {"*": Entry(settings={"memory_cost": 77, setting: value})})
    with pytest.raises(ValueError, match=f"{re.escape(str(path))}.*{named}"):
        lookup.apply_file(fresh, path)
    assert fresh.get_tuning() == before


TIERS = ["global", "vendor", "architecture", "device", "own", "variable"]


@pytest.mark.vulkan
@pytest.mark.parametrize("highest", TIERS)
def test_the_most_specific_tier_wins(fresh, monkeypatch, tmp_path, highest):
    fresh.info = replace(fresh.info, vendor_id=0xABC, device_id=0x20)
    shipped, own, variable = tmp_path / "shipped.json", file.user_file(), tmp_path / "given.json"
    places = [(shipped, it) for it in ("*", "abc", "abc:10-2f", "abc:20")]
    places += [(own, "abc"), (variable, "*")]
    others = {it: Entry(settings={"cores": 99}) for it in ("abd", "abc:21", "abc:21-2f", "abd:20")}
    files = {shipped: dict(others), own: dict(others), variable: {}}
    for number, tier in reversed(list(enumerate(TIERS[: TIERS.index(highest) + 1]))):
        place, target = places[number]
        files[place][target] = Entry(tier, {"cores": number + 1}, {"start_up": number + 1})
    files[shipped]["*"].settings["memory_cost"] = 77
    for place, entries in files.items():
        file.write(place, entries)
    monkeypatch.setattr(file, "SHIPPED", shipped)
    monkeypatch.setattr(environment, "TUNING", variable)

    lookup.apply_tuning(fresh)
    assert fresh.get_tuning()["cores"] == fresh.costs.start_up == TIERS.index(highest) + 1
    assert fresh.get_tuning()["memory_cost"] == 77
    assert f'"{highest}"' in fresh.tuning_source


@pytest.mark.vulkan
def test_a_shipped_entry_that_does_not_fit_is_passed_over(fresh, monkeypatch, path):
    too_large = Entry("large", {"key64_index.merge": "1024x47"})
    file.write(path, {"*": Entry("small"), f"{fresh.info.vendor_id:x}": too_large})
    monkeypatch.setattr(file, "SHIPPED", path)
    lookup.apply_tuning(fresh)
    assert '"small"' in fresh.tuning_source


@pytest.mark.vulkan
def test_a_missing_file_names_the_variable(run_python, path):
    error = run_python("gpusort.empty(1)", status=1, GPUSORT_TUNING=path)
    assert f"ValueError: GPUSORT_TUNING is not valid: the tuning file {path}" in error


def test_the_global_default_fits_what_vulkan_guarantees():
    for name, value in file.read(file.SHIPPED)["*"].settings.items():
        if isinstance(value, str):
            threads, items = map(int, value.split("x"))
            words = 1 + name.startswith(("key64", "transpose")) + ("_index" in name)
            assert threads <= 128
            assert 4 * words * threads * items * 33 / 32 <= 16384


def test_the_shipped_file_follows_from_the_results():
    shipped = file.read(file.SHIPPED)
    assert shipped == merge_tuning.shipped_entries(shipped["*"], file.read(merge_tuning.RESULTS))


def test_wider_entries_take_the_lowest_summed_time():
    results = {
        "10de:2301": Entry("a", {"cores": 1}, {}, {"cores": {"1": 1, "2": 1.1, "4": 3, "8": 1}}),
        "10de:1000": Entry("b", {"cores": 4}, {}, {"cores": {"1": 2, "2": 1.2, "4": 1}}),
    }
    entries = merge_tuning.shipped_entries(Entry(), results)
    assert entries["10de"].settings == {"cores": 2}
    assert entries["10de:2300-237f"].settings == {"cores": 1}
    assert "1002" not in entries


@pytest.mark.parametrize("step", [1, -1])
def test_wider_entries_repeat_no_tile_in_any_order_of_results(step):
    def result(first, second):
        times = {
            "key32.tile0": {first: 1, second: 1.1},
            "key32.tile1": {second: 1, first: 1.1},
        }
        return Entry("", {"key32.tile0": first, "key32.tile1": second}, {}, times)

    results = [("10de:1", result("64x4", "64x8")), ("10de:2", result("64x8", "64x4"))]
    entries = merge_tuning.shipped_entries(Entry(), dict(results[::step]))
    assert entries["10de"].settings == {"key32.tile0": "64x4", "key32.tile1": "64x8"}


def test_a_vendors_entry_has_no_costs_and_no_submission_size():
    times = {"submission_items": {"4096": 1}}
    fast = Entry("fast", {"submission_items": 4096}, {"gpu_per_call": 1e-5}, times)
    entries = merge_tuning.shipped_entries(Entry(), {"10de:2301": fast})
    assert entries["10de"] == Entry("NVIDIA")
    assert entries["10de:2300-237f"] == replace(fast, name="NVIDIA Hopper", times={})


@pytest.mark.vulkan
@pytest.mark.parametrize("seed", range(4))
def test_any_legal_tuning_sorts_rightly(fresh, seed):
    rng = random.Random(seed)
    for choice in space.choices(1e7):
        trials.fits(fresh, {choice.setting: rng.choice(choice.candidates)})
    fresh.set_tuning({"fast_kernels": seed % 2, "map_memory": seed // 2 % 2})
    dtype = ("int32", "int64", "uint8")[seed % 3]
    check(make((2, rng.randint(30_000, 60_000)), dtype, seed=seed), fresh)
    check(make((2, rng.randint(2, 300), 19), dtype, seed=seed), fresh, axis=1)


@pytest.mark.vulkan
def test_settings_with_the_same_kernels_share_one_measurement(fresh, monkeypatch):
    readings = iter([5.0, 7.0, 6.0, 3.0, 9.0])
    monkeypatch.setattr(stopwatch, "_least_seconds", lambda call: next(readings))
    watch = stopwatch.Stopwatch(fresh, 1000)
    jobs = [space.Job("sort", "float32", 100)]
    default = file.to_settings(fresh.get_tuning())
    other_merge = default | {"key32.merge": "64x11"}  # Such short rows are never merged.
    other_tile = default | {name: "64x4" for name in default if name.startswith("key32.tile")}
    rivals = [default, other_merge, other_tile]
    assert [watch.seconds(it, jobs) for it in rivals] == [[5], [5], [7]]
    watch.race(rivals, jobs)
    assert [watch.seconds(it, jobs) for it in rivals] == [[5], [5], [3]]
    assert watch.seconds(default | {"spin_microseconds": 1}, jobs) == [9]


def test_the_global_default_and_the_tuner_cover_every_size_class():
    tiles = {
        name
        for name in file.to_settings(dict.fromkeys(core.tuning_names(), 0))
        if name.startswith("key") and "tile" in name
    }
    assert tiles <= set(file.read(file.SHIPPED)["*"].settings)
    assert tiles <= {choice.setting for choice in space.choices(1e9)}


@pytest.fixture
def small_search(monkeypatch):
    """One choice with a candidate past the limits, on one small job."""
    jobs = [space.Job("sort", "float32", 100)]
    choice = space.Choice("key32.tile0", ["64x4", "64x7", "1024x47"], jobs)
    monkeypatch.setattr(space, "choices", lambda speed: [choice])
    monkeypatch.setattr(space, "ITEM_CLASSES", {"key32": ("sort", "float32")})
    monkeypatch.setattr(space, "every_kind_of_row", lambda item_class: jobs)
    monkeypatch.setattr(search, "retune", lambda info: None)


@pytest.mark.vulkan
@pytest.mark.usefixtures("small_search")
def test_the_tuner_saves_its_fastest_candidate_beside_other_devices(fresh, capsys):
    file.write(file.user_file(), {"abc:1": Entry("another")})
    entries = file.read(gpusort.tune())
    assert entries["abc:1"] == Entry("another")
    entry = entries[key_of(fresh.info)]
    times = entry.times["key32.tile0"]
    assert set(times) == {"128x4", "64x4", "64x7"}
    assert times[entry.settings["key32.tile0"]] == 1
    assert min(times.values()) > 0.99
    assert "global default" in capsys.readouterr().out
    lookup.apply_tuning(fresh)
    assert file.to_settings(fresh.get_tuning()) == entry.settings


@pytest.mark.vulkan
@pytest.mark.usefixtures("small_search")
@pytest.mark.parametrize(("slowed", "chosen"), [(1.1, "64x4"), (1.3, "128x4")])
def test_a_loss_on_one_job_outweighs_a_like_gain_on_another(fresh, monkeypatch, slowed, chosen):
    def seconds(self, settings, jobs):
        return [
            [0.6, slowed][i] if settings["key32.tile0"] == "64x4" else 1 for i in range(len(jobs))
        ]

    jobs = [space.Job("sort", "float32", length) for length in (100, 200)]
    choice = space.Choice("key32.tile0", ["64x4", "128x4"], jobs)
    monkeypatch.setattr(space, "choices", lambda speed: [choice])
    monkeypatch.setattr(stopwatch.Stopwatch, "seconds", seconds)
    assert file.read(gpusort.tune())[key_of(fresh.info)].settings["key32.tile0"] == chosen


@pytest.mark.vulkan
@pytest.mark.usefixtures("small_search")
def test_the_links_cost_leaves_out_the_hosts_copy(fresh, monkeypatch):
    monkeypatch.setattr(search, "_LARGEST_SIZE", 10_000)
    monkeypatch.setattr(search, "median_seconds", lambda call: 40_000 * 5e-9)
    monkeypatch.setattr(Costs, "host_copy_per_byte", lambda *arguments: 2e-9)
    assert file.read(gpusort.tune())[key_of(fresh.info)].costs["link_per_byte"] == 3e-9


@pytest.mark.vulkan
@pytest.mark.usefixtures("small_search")
def test_a_wrong_candidate_is_never_timed(fresh, monkeypatch):
    def check_candidate(device, settings, choice):
        assert settings[choice.setting] != "64x4"

    monkeypatch.setattr(trials, "check", check_candidate)
    with pytest.warns(UserWarning, match="64x4 gives wrong results"):
        saved = gpusort.tune()
    assert set(file.read(saved)[key_of(fresh.info)].times["key32.tile0"]) == {
        "128x4",
        "64x7",
    }


@pytest.mark.vulkan
@pytest.mark.usefixtures("small_search")
def test_ctrl_c_leaves_the_old_file(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    file.write(file.user_file(), {"abc:1": Entry("another")})
    before = file.user_file().read_bytes()
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        gpusort.tune()
    assert [it.read_bytes() for it in file.user_file().parent.iterdir()] == [before]


@pytest.mark.vulkan
def test_the_tuner_does_not_replace_a_file_it_cannot_read():
    text = json.dumps({"version": 3})
    file.user_file().parent.mkdir()
    file.user_file().write_text(text)
    with pytest.raises(ValueError, match="version is 3"):
        gpusort.tune()
    assert file.user_file().read_text() == text


@pytest.mark.parametrize(
    ("options", "named"), [({"seconds": 0}, "seconds"), ({"device": "cpu"}, "'cpu'")]
)
def test_bad_arguments_to_the_tuner(options, named):
    with pytest.raises(ValueError, match=named):
        gpusort.tune(**options)
