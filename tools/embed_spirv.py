"""Writes shaders.inc, which defines a gs_shader for each kernel in shaders/spv/."""

import argparse
import struct
from pathlib import Path

SPIRV = Path(__file__).resolve().parent.parent / "shaders" / "spv"


def definition(kernel: str) -> str:
    text = modules = sizes = ""
    variants = [SPIRV / f"{kernel}_{variant}.spv" for variant in ("baseline", "fast")]
    for module in filter(Path.exists, variants):
        name, place = module.stem, f"[{int(module.stem.endswith('_fast'))}]"
        body = "".join(f"{word:#x},\n" for (word,) in struct.iter_unpack("<I", module.read_bytes()))
        text += f"static const uint32_t {name}[] = {{\n{body}}};\n"
        modules += f"{place} = {name}, "
        sizes += f"{place} = sizeof {name}, "
    return (
        f'{text}const gs_shader gs_{kernel}_shader = {{"{kernel}", {{{modules}}}, {{{sizes}}}}};\n'
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the file goes")
    target = parser.parse_args().folder / "shaders.inc"
    kernels = sorted(module.stem.removesuffix("_fast") for module in SPIRV.glob("*_fast.spv"))
    text = "".join(map(definition, kernels))
    # An unchanged file keeps its time, so that the build does not compile it again.
    if not target.exists() or target.read_text() != text:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text)


if __name__ == "__main__":
    main()
