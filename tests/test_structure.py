"""Includes and imports point down the layers of docs/internals/architecture.md."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path, PurePosixPath

import pytest

ROOT = Path(__file__).parent.parent
# Lowest first. Every folder is listed, and so is every file at the top of the tree.
C_LAYERS = """
    gpusort.h system common ops
    cpu/simd cpu cpu/kernel cpu/rows cpu/sort cpu/select cpu/distinct cpu/search
    cpu/windows cpu/windows/kernel cpu/isa cpu/ops
    vulkan/driver vulkan vulkan/plan vulkan/sort vulkan/select vulkan/transfer
    vulkan/windows vulkan/ops
    gpusort.c python
"""
SHADER_LAYERS = "lib merge sample segments select ops windows"
PYTHON_LAYERS = """
    _extension.py _support _devices _containers _arrays _operations _patch dask
    _testing _catalog _explain.py _selftest.py _tuner bench _cli __init__.py __main__.py
"""


def read_all(folder, *patterns):
    paths = [path for pattern in patterns for path in (ROOT / folder).glob(pattern)]
    return {it.relative_to(ROOT / folder).as_posix(): it.read_text("utf-8") for it in paths}


SOURCES = read_all("csrc", "**/*.[ch]")
SHADERS = read_all("shaders", "*/*.comp", "*/*.glsl")
MODULES = read_all("gpusort", "**/*.py")


def includes_among(files):
    return {
        name: set(re.findall(r'#include "(.*)"', text)) & files.keys()
        for name, text in files.items()
    }


def imported_by(name):
    """The files that a module imports, also within its functions."""
    for node in ast.walk(ast.parse(MODULES[name])):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = PurePosixPath(name).parents[node.level - 1]
            source /= (node.module or "").replace(".", "/")
            for alias in node.names:
                stems = source / alias.name, source / alias.name / "__init__"
                stems += source, source / "__init__"
                yield next(f"{it}.py" for it in stems if f"{it}.py" in MODULES)


def folder_of(name):
    return name.rpartition("/")[0] or name


def package_of(name):
    return name.partition("/")[0]


INCLUDES = includes_among(SOURCES)
IMPORTS = {name: set(imported_by(name)) for name in MODULES}


@pytest.mark.parametrize(
    ("uses", "layers", "layer_of"),
    [
        pytest.param(INCLUDES, C_LAYERS.split(), folder_of, id="C"),
        pytest.param(includes_among(SHADERS), SHADER_LAYERS.split(), folder_of, id="GLSL"),
        pytest.param(IMPORTS, PYTHON_LAYERS.split(), package_of, id="Python"),
    ],
)
def test_dependencies_point_down(uses, layers, layer_of):
    assert set(map(layer_of, uses)) == set(layers)
    level = {name: layers.index(layer_of(name)) for name in uses}
    assert [(name, it) for name in uses for it in uses[name] if level[it] > level[name]] == []
    TopologicalSorter(uses).prepare()  # Raises CycleError, which names the files of a circle.


def test_no_c_files_use_each_other_through_their_headers():
    """A header and the source file of the same name count as one here."""
    units = TopologicalSorter()
    for name, headers in INCLUDES.items():
        if name != "gpusort.c":  # Its header is the lowest layer, and it is nearly the highest.
            units.add(name[:-2], *({it[:-2] for it in headers} - {name[:-2]}))
    units.prepare()


def test_the_binding_sees_only_the_public_header():
    used = {it for name in INCLUDES if name.startswith("python/") for it in INCLUDES[name]}
    assert {it for it in used if not it.startswith("python/")} == {"gpusort.h"}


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
