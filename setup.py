"""Builds the extension; pyproject.toml holds the package's metadata."""

import os
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError
from setuptools.modified import newer_group

if sys.maxsize < 2**32:
    sys.exit("gpusort needs a 64-bit Python, and this one is 32-bit")

# Free-threaded builds have no limited API, so each of their versions needs a wheel of its own.
FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))

WINDOWS_MACHINE = "aarch64" if sysconfig.get_platform() == "win-arm64" else "x86_64"
WINDOWS_CC = [sys.executable, "tools/windows_cc.py", WINDOWS_MACHINE]


def run(command: list[str]) -> None:
    """Run one step of the build, which prints its own complaints."""
    if subprocess.run(command).returncode:
        raise CompileError(f"this command failed: {subprocess.list2cmdline(command)}")


class ParallelBuild(build_ext):
    """Embeds the shaders, then compiles every out-of-date source on its own core."""

    def build_extension(self, ext: Extension) -> None:
        """Compile and link one extension."""
        run([sys.executable, "tools/embed_spirv.py", self.build_temp])
        command = [*self._compiler(), *ext.extra_compile_args, "-g" if self.debug else "-g0"]
        command += [f'-DGPUSORT_VERSION="{self.distribution.get_version()}"']
        command += ["-Icsrc", f"-I{self.build_temp}", "-isystem", np.get_include()]
        command += [f"-I{folder}" for folder in self.include_dirs]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(partial(self._compile, command, ext.depends), ext.sources))
        target = self.get_ext_fullpath(ext.name)
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        run(self._linker(objects, target))

    def _compiler(self) -> list[str]:
        if sys.platform == "win32":
            return [*WINDOWS_CC, "compile", "-DNDEBUG", *os.environ.get("CFLAGS", "").split()]
        return [*self.compiler.compiler_so, "-pthread"]

    def _linker(self, objects: list[str], target: str) -> list[str]:
        if sys.platform == "win32":
            python = f"python3{sys.version_info.minor}t.lib" if FREE_THREADED else "python3.lib"
            return [
                *WINDOWS_CC,
                "link",
                target,
                *objects,
                str(Path(sys.base_prefix, "libs", python)),
            ]
        return [*self.compiler.linker_so, *objects, "-pthread", "-ldl", "-lm", "-o", target]

    def _compile(self, command: list[str], depends: list[str], source: str) -> str:
        target = Path(self.build_temp, source).with_suffix(".o")
        rule = target.with_suffix(".d")  # From -MMD: the target, then the files it read.
        inputs = os.fsdecode(rule.read_bytes()).split()[1:] if rule.exists() else [str(rule)]
        inputs = [word for word in inputs if word != "\\"]
        if self.force or newer_group([*inputs, *depends], target, missing="newer"):
            target.parent.mkdir(parents=True, exist_ok=True)
            run([*command, "-MMD", "-MF", str(rule), "-c", source, "-o", str(target)])
        return str(target)


setup(
    ext_modules=[
        Extension(
            "_gpusort",
            sources=sorted(path.as_posix() for path in Path("csrc").rglob("*.c")),
            depends=["setup.py", "gpusort/_extension.py"],
            extra_compile_args=[
                *("-std=c11", "-O3", "-D_GNU_SOURCE", "-fvisibility=hidden"),
                "-ffp-contract=off",  # A fused multiply-add would change bits on Arm.
                *(["-DPy_GIL_DISABLED=1"] if FREE_THREADED else []),
            ],
            py_limited_api=not FREE_THREADED,
        )
    ],
    cmdclass={"build_ext": ParallelBuild},
    options={} if FREE_THREADED else {"bdist_wheel": {"py_limited_api": "cp311"}},
)
