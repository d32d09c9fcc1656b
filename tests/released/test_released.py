"""What version 0.2 offered still works. The files beside this one record it, and never change."""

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
API = json.loads((HERE / "api-0.2.json").read_bytes())
each_version = pytest.mark.parametrize("stored", ["tuning-v1.json", "tuning-v2.json"])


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
    signature = inspect.signature(found)
    # Each parameter can still be given as it could, by position or by name.
    positional = [it for it, kind, _ in API[name] if kind.startswith("POSITIONAL")]
    signature.bind(*positional, **{it: 0 for it, kind, _ in API[name] if kind == "KEYWORD_ONLY"})
    signature.bind_partial(**{it: 0 for it, kind, _ in API[name] if kind.endswith("OR_KEYWORD")})
    for own, released in zip(signature.parameters, positional, strict=False):
        assert own == released or (name, own) == ("gpusort.unique", "ar")
    for it, _, default in API[name]:
        if it in signature.parameters and "_empty" not in default:
            assert repr(signature.parameters[it].default) in (default, "<no value>")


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


@each_version
def test_a_tuning_file_opens_whole_and_is_saved_as_version_2(stored, tmp_path):
    [want] = json.loads((HERE / stored).read_bytes())["entries"].values()
    want["costs"] = {name: it for name, it in want["costs"].items() if "selection" not in name}
    entries = file.read(HERE / stored)
    assert [vars(it) for it in entries.values()] == [want]
    file.write(saved := tmp_path / "saved.json", entries)
    assert json.loads(saved.read_bytes())["version"] == 2
    assert file.read(saved) == entries


@each_version
@pytest.mark.vulkan
@pytest.mark.parametrize("as_variable", [False, True])
def test_a_tuning_file_applies(run_python, tmp_path, stored, as_variable):
    path = tmp_path / "gpusort" / "tuning.json"
    path.parent.mkdir()
    on_llvmpipe = gpusort.explain([1], device="vulkan").device in (
        device.id for device in gpusort.devices() if "llvmpipe" in device.name
    )
    text = (HERE / stored).read_text().replace('"key32.merge_ways": 4', '"key32.merge_ways": 2')
    path.write_text(text if on_llvmpipe else re.sub("10005:0000(/13)?", "*", text))
    code = """
        print(gpusort.explain([1], device="vulkan").tuning)
        d = gpusort.to_device([2, 1])
        print(gpusort.sort(d).numpy(), d._device.get_tuning()["key32.merge_ways"])
    """
    where = {"GPUSORT_TUNING": path} if as_variable else {"XDG_CONFIG_HOME": tmp_path}
    source, result = run_python(code, **where).splitlines()
    assert source.endswith(f'entry "llvmpipe (LLVM 15.0.6, 256 bits)" in {path}')
    assert result == "[1 2] 2"
