"""The committed SPIR-V."""

import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OP_CAPABILITY = 17
SHADER = 1
PHYSICAL_STORAGE_BUFFER_ADDRESSES = 5347


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs the shader compiler")
def test_the_check_notices_an_edited_shader(tmp_path):
    others = [path.name for path in ROOT.glob("shaders/*/*.comp") if path.stem != "fill"]
    shutil.copytree(ROOT / "shaders", tmp_path / "shaders", ignore=lambda *_: others)
    for folder in ("csrc", "tools"):
        shutil.copytree(ROOT / folder, tmp_path / folder)

    def build(*flags):
        command = [sys.executable, tmp_path / "tools" / "build_shaders.py", *flags]
        return subprocess.run(command, capture_output=True, text=True).stderr

    assert build() == build("--check") == ""
    source = tmp_path / "shaders" / "ops" / "fill.comp"
    source.write_text(source.read_text().replace("xyxy", "xxyy"))
    assert "fill_baseline.spv, fill_fast.spv" in build("--check")


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("shaders/spv/*_baseline.spv")), ids=lambda path: path.stem
)
def test_baseline_needs_only_device_addresses(path):
    module = path.read_bytes()
    capabilities = set()
    # They come first after the header, two words each.
    for instruction, operand in struct.iter_unpack("<II", module[20:420]):
        if instruction & 0xFFFF != OP_CAPABILITY:
            break
        capabilities.add(operand)
    assert capabilities == {SHADER, PHYSICAL_STORAGE_BUFFER_ADDRESSES}
