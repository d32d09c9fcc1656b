"""What version 0.1 offered still works. The files beside this one record it, and never change."""

import inspect
import json
import re
from dataclasses import fields, is_dataclass
from functools import reduce
from pathlib import Path

import pytest

import gpusort
from gpusort._cli import main
from gpusort._devices.tuning import file

HERE = Path(__file__).parent
API = json.loads((HERE / "api-0.1.json").read_bytes())
TUNING = HERE / "tuning-v1.json"


def find(name):
    if name.startswith("gpusort.dask"):
        pytest.importorskip("dask.array")
    *path, last = name.split(".")[1:]
    owner = reduce(getattr, path, gpusort)
    is_field = is_dataclass(owner) and last in {field.name for field in fields(owner)}
    return None if is_field else getattr(owner, last)


@pytest.mark.parametrize("name", [name for name in API if " " not in name])
def test_names_and_parameters(name):
    found = find(name)
    if not inspect.isfunction(found):
        assert not API[name]
        return
    parameters = inspect.signature(found).parameters.values()
    now = [[it.name, it.kind.name, repr(it.default)] for it in parameters]
    positional = [it for it in API[name] if it[1] != "KEYWORD_ONLY"]
    assert now[: len(positional)] == positional
    assert [it for it in API[name] if it not in now] == []
    assert [it for it in now if it not in API[name] and "_empty" in it[2]] == []


@pytest.mark.parametrize("usage", [name for name in API if " " in name])
def test_flags(capsys, usage):
    _, command, flag = usage.split()
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert flag in re.findall(r"--\w+", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("variable", "value", "code", "output"),
    [
        ("GPUSORT_DEVICE", "cpu", "print(gpusort.explain([1]).reason)", "GPUSORT_DEVICE is 'cpu'"),
        ("GPUSORT_NUM_THREADS", 5, "print(gpusort.get_num_threads())", "5"),
        ("GPUSORT_CPU_ISA", "scalar", "from gpusort._cli import main; main(['info'])", "; scalar;"),
        pytest.param(
            "GPUSORT_MEMORY_LIMIT",
            4096,
            "try: gpusort.empty(513)\nexcept MemoryError: print(gpusort.empty(512).nbytes)",
            "4096",
            marks=pytest.mark.vulkan,
        ),
    ],
)
def test_variables(run_python, variable, value, code, output):
    assert output in run_python(code, **{variable: value})


def test_every_setting_and_cost_of_a_version_1_tuning_file_is_accepted():
    [stored] = json.loads(TUNING.read_bytes())["entries"].values()
    [entry] = file.read(TUNING).values()
    assert vars(entry) == stored


@pytest.mark.vulkan
@pytest.mark.parametrize("as_variable", [False, True])
def test_a_version_1_tuning_file_applies(run_python, tmp_path, as_variable):
    path = tmp_path / "gpusort" / "tuning.json"
    path.parent.mkdir()
    on_llvmpipe = gpusort.explain([1], device="vulkan").device in (
        device.id for device in gpusort.devices() if "llvmpipe" in device.name
    )
    text = TUNING.read_text().replace('"key32.merge_ways": 4', '"key32.merge_ways": 2')
    path.write_text(text if on_llvmpipe else text.replace("10005:0000", "*"))
    code = """
        print(gpusort.explain([1], device="vulkan").tuning)
        d = gpusort.to_device([2, 1])
        print(gpusort.sort(d).numpy(), d._device.get_tuning()["key32.merge_ways"])
    """
    where = {"GPUSORT_TUNING": path} if as_variable else {"XDG_CONFIG_HOME": tmp_path}
    source, result = run_python(code, **where).splitlines()
    assert source.endswith(f'entry "llvmpipe (LLVM 15.0.6, 256 bits)" in {path}')
    assert result == "[1 2] 2"
