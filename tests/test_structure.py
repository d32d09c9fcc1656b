"""Includes and imports point down the layers of docs/internals/architecture.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Lowest first. A file belongs to the longest of these that starts its path.
C_LAYERS = ["gpusort.h", "system/", "common/", "ops/", "cpu/", "vulkan/driver/", "vulkan/"]
C_LAYERS += ["vulkan/plan/", "vulkan/sort/", "vulkan/select/", "vulkan/transfer/"]
C_LAYERS += ["vulkan/windows/", "vulkan/ops/", "gpusort.c", "python/"]
PYTHON_LAYERS = [
    "_extension",
    "_support",
    "_devices",
    "_containers",
    "_arrays",
    "_operations",
    "_patch",
    "_testing",
]
PYTHON_LAYERS += ["_catalog", "_explain", "_selftest"]
PYTHON_LAYERS += ["_tuner", "bench", "dask", "_cli", "__init__", "__main__"]
SOURCES = {
    path.relative_to(ROOT / "csrc").as_posix(): path.read_text("utf-8")
    for path in ROOT.glob("csrc/**/*.[ch]")
}


def level(name, layers):
    return layers.index(max((it for it in layers if name.startswith(it)), key=len))


def test_includes_point_down():
    for name, text in SOURCES.items():
        for header in re.findall(r'#include "(.*\.h)"', text):
            assert level(header, C_LAYERS) <= level(name, C_LAYERS), (name, header)
            if name.startswith("python/"):
                assert header.startswith(("python/", "gpusort.h")), (name, header)


def test_imports_point_down():
    for path in ROOT.glob("gpusort/**/*.py"):
        parts = path.relative_to(ROOT / "gpusort").parts
        for module in re.findall(rf"from \.{{{len(parts)}}}(\w+)", path.read_text("utf-8")):
            assert level(module, PYTHON_LAYERS) <= level(parts[0], PYTHON_LAYERS), (path, module)


@pytest.mark.parametrize(
    "pattern",
    [
        r"__attribute__|__builtin_|_Pragma|#pragma (?!once)",
        r"pthread|<(unistd|dlfcn|windows)|<sys/",
        r"_Thread_local",  # See gs_this_thread.
    ],
)
def test_only_the_system_layer_knows_the_compiler_and_the_system(pattern):
    found = [name for name, text in SOURCES.items() if re.search(pattern, text)]
    assert found
    assert [name for name in found if not name.startswith("system/")] == []


# `long` has 32 bits on Windows and 64 elsewhere, as have its literals and its functions.
LONG = re.compile(
    r"(?<!long )\blong\b(?! long| double)|\b(0x[0-9a-fA-F]+|\d+)([uU]?[lL]|[lL][uU])\b"
    r"|\b(labs|ldiv|atol|strtou?l|lrintf?|lroundf?|U?LONG_M(AX|IN)|PyLong_As(Unsigned)?Long)\b"
    r"|\b(npy_u?long|atomic_u?long|__builtin_(clz|ctz|ffs|popcount)l)\b"
)


def test_nothing_depends_on_the_width_of_long():
    for bad in ("long n", "(unsigned long)n", "labs(n)", "1UL << n", "0xFFl", "PyLong_AsLong(n)"):
        assert LONG.search(bad), bad
    code = {name: re.sub(r'//.*|"(\\.|[^"\\\n])*"', "", text) for name, text in SOURCES.items()}
    found = [(name, it) for name in code for it in code[name].splitlines() if LONG.search(it)]
    assert found == [("python/call.c", "static unsigned long main_thread;")]  # Python's own type.
