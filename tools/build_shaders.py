"""Compile shaders/*/*.comp into shaders/spv/, or check that what is there is their result.

The SPIR-V is committed so that installing gpusort needs no shader compiler.
"""

import argparse
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, product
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
    """Whether the kernel has that variant."""
    return variant == "fast" or "#pragma no_baseline" not in source.read_text("utf-8")


def modules_in(folder: Path, kernels: list[str]) -> dict[str, bytes]:
    """The variants of the kernels that match those patterns, by file name."""
    modules = (folder.glob(f"{kernel}_{name}.spv") for kernel, name in product(kernels, VARIANTS))
    return {module.name: module.read_bytes() for module in chain.from_iterable(modules)}


def compile_kernels(kernels: list[str]) -> dict[str, bytes]:
    """Like `modules_in`, but compiled afresh."""
    matches = {source for kernel in kernels for source in SHADERS.glob(f"*/{kernel}.comp")}
    if not matches:
        sys.exit(f"No shader is called {' or '.join(kernels)}")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        modules = [it for it in product(matches, VARIANTS) if exists(*it)]
        sources, variants = zip(*modules, strict=True)
        list(pool.map(partial(compile_module, Path(folder)), sources, variants))
        return modules_in(Path(folder), kernels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the SPIR-V is stale")
    parser.add_argument("kernels", nargs="*", default=["*"], help="only these, such as tile")
    arguments = parser.parse_args()
    fresh = compile_kernels(arguments.kernels)
    committed = modules_in(SHADERS / "spv", arguments.kernels)
    stale = sorted({name for name, _ in fresh.items() ^ committed.items()})
    if stale and arguments.check:
        sys.exit(f"The SPIR-V is stale; run tools/build_shaders.py. Changed: {', '.join(stale)}")
    for name in stale:
        if name in fresh:
            (SHADERS / "spv" / name).write_bytes(fresh[name])
        else:
            (SHADERS / "spv" / name).unlink()


if __name__ == "__main__":
    main()
