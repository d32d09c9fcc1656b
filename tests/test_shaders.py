"""The committed SPIR-V."""

import struct
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
OP_CAPABILITY = 17
SHADER = 1
PHYSICAL_STORAGE_BUFFER_ADDRESSES = 5347


def test_spirv_is_fresh():
    command = [sys.executable, ROOT / "tools" / "build_shaders.py", "--check"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("source", sorted(ROOT.glob("shaders/*.comp")), ids=lambda path: path.stem)
def test_baseline_needs_only_device_addresses(source):
    module = (source.parent / "spv" / f"{source.stem}_baseline.spv").read_bytes()
    capabilities = set()
    # They come first after the header, two words each.
    for instruction, operand in struct.iter_unpack("<II", module[20:420]):
        if instruction & 0xFFFF != OP_CAPABILITY:
            break
        capabilities.add(operand)
    assert capabilities == {SHADER, PHYSICAL_STORAGE_BUFFER_ADDRESSES}
