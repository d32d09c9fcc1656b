"""Writes each shaders/spv/NAME.spv as NAME.spv.inc, a list of 32-bit words for C to include."""

import argparse
import struct
from pathlib import Path

SPIRV = Path(__file__).resolve().parent.parent / "shaders" / "spv"


def embed(module: Path, folder: Path) -> None:
    text = "".join(f"{word:#x},\n" for (word,) in struct.iter_unpack("<I", module.read_bytes()))
    target = folder / f"{module.name}.inc"
    # An unchanged file keeps its time, so that the build does not compile it again.
    if not target.exists() or target.read_text() != text:
        target.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the .inc files go")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for module in SPIRV.glob("*.spv"):
        embed(module, folder)


if __name__ == "__main__":
    main()
