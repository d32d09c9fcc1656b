"""Compile shaders/*/*.comp into shaders/spv/, or check that what is there is their result.

The SPIR-V is committed so that installing gpusort needs no shader compiler.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

SHADERS = Path(__file__).resolve().parent.parent / "shaders"
TARGET = "vulkan1.2"
VARIANTS = {"baseline": [], "fast": ["-DFAST"]}


def compile_module(folder: Path, source: Path, variant: str) -> None:
    """Compile, optimize and validate one module."""
    module = folder / f"{source.stem}_{variant}.spv"
    options = [*VARIANTS[variant], f"-I{SHADERS}", f"-I{SHADERS.parent / 'csrc'}"]
    for command in (
        ["glslangValidator", "--quiet", "--target-env", TARGET, *options, source, "-o", module],
        ["spirv-opt", f"--target-env={TARGET}", "-O", "--strip-debug", module, "-o", module],
        ["spirv-val", "--target-env", TARGET, module],
    ):
        subprocess.run([str(word) for word in command], check=True)


def exists(source: Path, variant: str) -> bool:
    """Kernels that deal in samples, scans or quantiles have no baseline."""
    needs_fast = r"/(sampling|scan|gather_pieces|quantile_table|radix)\.glsl"
    return variant == "fast" or not re.search(needs_fast, source.read_text("utf-8"))


def modules_in(folder: Path) -> dict[str, bytes]:
    return {module.name: module.read_bytes() for module in folder.glob("*.spv")}


def compile_all() -> dict[str, bytes]:
    """The variants of every kernel, by file name."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        modules = [it for it in product(SHADERS.glob("*/*.comp"), VARIANTS) if exists(*it)]
        sources, variants = zip(*modules, strict=True)
        list(pool.map(partial(compile_module, Path(folder)), sources, variants))
        return modules_in(Path(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the SPIR-V is stale")
    only_checks = parser.parse_args().check
    fresh = compile_all()
    stale = sorted({name for name, _ in fresh.items() ^ modules_in(SHADERS / "spv").items()})
    if stale and only_checks:
        sys.exit(f"The SPIR-V is stale; run tools/build_shaders.py. Changed: {', '.join(stale)}")
    for name in stale:
        if name in fresh:
            (SHADERS / "spv" / name).write_bytes(fresh[name])
        else:
            (SHADERS / "spv" / name).unlink()


if __name__ == "__main__":
    main()
