"""Builds the extension; pyproject.toml holds the package's metadata."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.modified import newer_group


class ParallelBuild(build_ext):
    """Embeds the shaders, then compiles every out-of-date source on its own core."""

    def build_extension(self, ext: Extension) -> None:
        """Compile and link one extension."""
        subprocess.run([sys.executable, "tools/embed_spirv.py", self.build_temp], check=True)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(partial(self._compile, ext), ext.sources))
        self.compiler.link_shared_object(
            objects,
            self.get_ext_fullpath(ext.name),
            libraries=ext.libraries,
            extra_postargs=ext.extra_link_args,
        )

    def _compile(self, ext: Extension, source: str) -> str:
        [target] = self.compiler.object_filenames([source], output_dir=self.build_temp)
        rule = Path(target).with_suffix(".d")  # From -MMD: the target, then the files it read.
        inputs = rule.read_text().replace("\\\n", "").split()[1:] if rule.exists() else [str(rule)]
        if self.force or newer_group([*inputs, *ext.depends], target, missing="newer"):
            self.compiler.compile(
                [source],
                output_dir=self.build_temp,
                macros=[("GPUSORT_VERSION", f'"{self.distribution.get_version()}"')],
                include_dirs=[*ext.include_dirs, self.build_temp],
                extra_postargs=[*ext.extra_compile_args, "-MMD"],
            )
        return target


setup(
    ext_modules=[
        Extension(
            "_gpusort",
            sources=sorted(str(path) for path in Path("csrc").rglob("*.c")),
            depends=["setup.py", "gpusort/_extension.py"],
            include_dirs=["csrc"],
            libraries=["dl"],
            extra_compile_args=[
                *("-std=c11", "-O3", "-D_GNU_SOURCE", "-fvisibility=hidden", "-pthread"),
                *("-isystem", np.get_include()),
            ],
            extra_link_args=["-pthread"],
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": ParallelBuild},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
