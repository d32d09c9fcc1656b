"""The command line."""

import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest

import gpusort
from gpusort import _selftest
from gpusort._catalog import OPERATIONS
from gpusort._cli import main
from gpusort._testing.inputs import make


def test_the_info_command(capsys):
    assert main(["info"]) == 0
    output = capsys.readouterr().out
    assert all(device.name in output for device in gpusort.devices())


@pytest.mark.vulkan
def test_the_info_command_gives_the_drivers_version(capsys):
    assert main(["info"]) == 0
    assert re.search(r"; driver [^;]*[0-9]", capsys.readouterr().out)


def test_the_bench_command(capsys, tmp_path):
    saved = tmp_path / "times.json"
    assert main(f"bench --shapes 5x9 --devices cpu --peers --json {saved}".split()) == 0
    assert "| sort float32 5x9 axis 1 |" in capsys.readouterr().out
    assert len(json.loads(saved.read_text())["measurements"]) == 2


def test_the_bench_command_takes_saved_arrays(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("keys.npy", make(50, ">i2", "random"))
    np.save("offsets.npy", [0, 20, 50])
    flags = "--arrays keys.npy --offsets offsets.npy --ops all --devices cpu --peers"
    assert main(["bench", *flags.split()]) == 0
    assert "| rankdata int16 50 in 2 rows given " in capsys.readouterr().out


@pytest.mark.parametrize("kind", ["empty", "text", "archive", "objects", "cut short", "missing"])
def test_a_file_that_holds_no_array_is_named(capsys, tmp_path, kind):
    path, content = tmp_path / "mine.npy", io.BytesIO()
    save = np.savez if kind == "archive" else np.save
    save(content, np.arange(99, dtype=object if kind == "objects" else int))
    data = {"empty": b"", "text": b"1,2,3\n" * 9, "cut short": content.getvalue()[:-8]}
    if kind != "missing":
        path.write_bytes(data.get(kind, content.getvalue()))
    assert main(["bench", "--arrays", str(path)]) == 1
    assert re.fullmatch(r"gpusort: .*mine\.npy.*\n", capsys.readouterr().err)


@pytest.mark.parametrize("flag", ["--arrays", "--offsets"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"(300,), }", b"(300,,  {"),
        (b"(300,), }" + b" " * 15, b"(300" + b"0" * 15 + b",), }"),
        (b"(300,), }" + b" " * 25, b"(300" + b"0" * 25 + b",), }"),
        (b"'<f8'", b"(1,2)"),
        (b"'descr'", b"[1,2,3]"),
        (b"NUMPY\x01", b"NUMPY\x09"),
    ],
    ids=["brackets", "huge", "overflowing", "dtype", "key", "version"],
)
def test_a_file_with_a_damaged_header_is_named(capsys, tmp_path, flag, old, new):
    np.save(path := tmp_path / "mine.npy", np.zeros(300))
    path.write_bytes(path.read_bytes().replace(old, new))
    assert main(["bench", flag, str(path)]) == 1
    assert re.fullmatch(r"gpusort: .*mine\.npy.*\n", capsys.readouterr().err)


def test_a_command_reports_bad_input_in_one_line(capsys):
    assert main(["bench", "--devices", "gpu"]) == 1
    assert capsys.readouterr().err.startswith("gpusort: unknown device 'gpu'")


def test_the_selftest_command(capsys, device):
    trials = 20 if device == "cpu" else 2  # Each compiles kernels for every function.
    assert main(f"selftest --device {device} --trials {trials} --elements 30000".split()) == 0
    assert capsys.readouterr().out.endswith(f"{trials} trials, 0 mismatches\n")


def test_the_selftest_reports_a_mismatch(capsys, monkeypatch):
    wrong = replace(OPERATIONS["sort"], function=lambda a, **options: np.zeros_like(a))
    monkeypatch.setitem(OPERATIONS, "sort", wrong)
    assert main(["selftest", "--device", "cpu", "--trials", "3", "--elements", "1000"]) == 1
    listed, report = capsys.readouterr().out.split("To paste into a bug report:")
    assert "Mismatch: Trial(shape=" in listed
    assert "first mismatch  Trial(shape=" in report
    assert "gpusort selftest --device cpu --trials 3 --elements 1000 --seed 0" in report


@pytest.mark.vulkan
def test_the_selftest_reports_a_device_that_fails(capsys, monkeypatch):
    def fail(trial, device):
        raise gpusort.DeviceError("on fire")

    monkeypatch.setattr(_selftest.Trial, "run", fail)
    assert main(["selftest"]) == 1
    report = capsys.readouterr().out.split("To paste into a bug report:")[1]
    for part in ("on fire, in Trial(", "tuning key", "driver", gpusort.__version__, " 0 trials"):
        assert part in report
