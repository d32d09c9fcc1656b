"""Compile shaders/*.comp into shaders/spv/, or check that what is there is fresh.

The SPIR-V is committed so that installing gpusort needs no shader compiler.
"""

import argparse
import hashlib
import json
import subprocess
import sys
from pathlib import Path

SHADERS = Path(__file__).resolve().parent.parent / "shaders"
OUTPUT = SHADERS / "spv"
MANIFEST = OUTPUT / "manifest.json"
TARGET = "vulkan1.2"
VARIANTS = {"baseline": [], "fast": ["-DFAST"]}


def hashes() -> dict[str, str]:
    """Return the SHA-256 of every source and module, by path."""
    files = [*SHADERS.glob("*.comp"), *SHADERS.glob("*.glsl"), *OUTPUT.glob("*.spv")]
    return {
        path.relative_to(SHADERS).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in sorted(files)
    }


def stale_files() -> list[str]:
    """Return the files that were added, removed or changed since the last build."""
    recorded = json.loads(MANIFEST.read_text(encoding="utf-8"))
    return sorted({name for name, _ in recorded.items() ^ hashes().items()})


def compile_module(source: Path, defines: list[str], module: Path) -> None:
    """Compile, optimize and validate one module."""
    for command in (
        ["glslangValidator", "--quiet", "--target-env", TARGET, *defines, source, "-o", module],
        ["spirv-opt", f"--target-env={TARGET}", "-O", "--strip-debug", module, "-o", module],
        ["spirv-val", "--target-env", TARGET, module],
    ):
        subprocess.run([str(word) for word in command], check=True)


def build() -> None:
    """Rebuild both variants of every kernel, and the manifest."""
    OUTPUT.mkdir(exist_ok=True)
    for module in OUTPUT.glob("*.spv"):
        module.unlink()
    for source in sorted(SHADERS.glob("*.comp")):
        for variant, defines in VARIANTS.items():
            module = OUTPUT / f"{source.stem}_{variant}.spv"
            compile_module(source, defines, module)
    MANIFEST.write_text(json.dumps(hashes(), indent=2) + "\n", encoding="utf-8")


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the SPIR-V is stale")
    if not parser.parse_args().check:
        build()
    elif stale := stale_files():
        sys.exit(f"The SPIR-V is stale; run tools/build_shaders.py. Changed: {', '.join(stale)}")


if __name__ == "__main__":
    main()
