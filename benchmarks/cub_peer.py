"""Times resident sorts beside CUB, the library behind CUDA's. That needs nvcc and CuPy.

CUB is given every advantage: its outputs, its scratch and the indices that it carries exist before
the clock starts, and the fastest of its methods counts.
"""

import ctypes
import hashlib
import importlib.util
import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from session import show

import gpusort
from gpusort._support.files import cache_folder
from gpusort._support.table import Table, three_digits
from gpusort._support.timing import median_seconds, warm_up
from gpusort._testing.inputs import Array

SOURCE = Path(__file__).with_suffix(".cu")
MOST_RADIX_SORTS = 100  # One for each of more rows is never the fastest method.


class Call(ctypes.Structure):
    """As cub_peer.cu declares it."""

    _fields_ = (
        ("scratch", ctypes.c_void_p),
        ("scratch_size", ctypes.c_size_t),
        *((name, ctypes.c_void_p) for name in ("keys", "sorted_keys", "indices", "sorted_indices")),
        ("offsets", ctypes.c_void_p),
        *((name, ctypes.c_int) for name in ("rows", "count", "key_size")),
    )


class Rows(NamedTuple):
    """float32 or float64 keys: a matrix of equal rows, or a vector that `offsets` cut up."""

    label: str
    keys: Array
    offsets: Array | None = None


@cache
def library() -> ctypes.CDLL:
    built = cache_folder() / f"cub-{hashlib.sha256(SOURCE.read_bytes()).hexdigest()[:16]}.so"
    if not built.exists():
        built.parent.mkdir(parents=True, exist_ok=True)
        flags = ["-O3", "-arch=native", "-shared", "-Xcompiler", "-fPIC"]
        subprocess.run(["nvcc", *flags, SOURCE, "-o", built], check=True)
    return ctypes.CDLL(str(built))


def time_cub(rows: Rows, op: str) -> tuple[float, Array]:
    """The time of CUB's fastest method, and its result."""
    import cupy

    keys = cupy.asarray(rows.keys)
    length = keys.shape[-1]
    offsets = np.arange(0, keys.size + 1, length) if rows.offsets is None else rows.offsets
    positions = cupy.arange(keys.size, dtype="int32").reshape(keys.shape) % length
    arrays = [keys, cupy.empty_like(keys), positions, cupy.empty_like(positions)]
    pointers = [it.data.ptr for it in arrays[: 4 if op == "argsort" else 2]] + [None, None]
    count = len(offsets) - 1
    methods = [cupy.asarray(offsets, "int32")] * (count > 1)
    methods += [None] * (rows.offsets is None and count <= MOST_RADIX_SORTS)

    def seconds(segments: Any) -> float:
        address = None if segments is None else segments.data.ptr
        call = Call(None, 0, *pointers[:4], address, count, keys.size, keys.itemsize)
        run = partial(library().cub_sort, ctypes.byref(call))
        run()
        scratch = cupy.empty(call.scratch_size + 1, "uint8")
        call.scratch = scratch.data.ptr
        if error := run():
            raise RuntimeError(f"CUB failed with CUDA error {error}")
        return median_seconds(run)

    return min(map(seconds, methods)), arrays[3 if op == "argsort" else 1].get()


def beside_cub(title: str, cases: Iterable[Rows], device: str) -> None:
    """Show a table for sort and argsort. Without CUB it has gpusort's times alone."""
    has_cub = shutil.which("nvcc") and importlib.util.find_spec("cupy")
    operations: dict[str, Callable[..., Any]] = {
        "sort": gpusort.sort,
        "argsort": partial(gpusort.argsort, dtype=np.int32),
    }
    ratios: dict[str, list[float]] = {op: [] for op in operations}
    lines: list[list[str]] = []
    for rows in cases:
        keys = gpusort.to_device(rows.keys, device)
        offsets = None if rows.offsets is None else gpusort.to_device(rows.offsets, device)
        line = [rows.label]
        for op, function in operations.items():
            call = partial(function, keys, offsets=offsets)
            result = call().numpy()
            theirs, expected = time_cub(rows, op) if has_cub else (None, result)
            if not np.array_equal(result, expected):
                raise AssertionError(f"{op} of {rows.label} differs from CUB's")
            warm_up(call, 0.02 if has_cub else 0.6)  # CUDA keeps the GPU's clocks up.
            ours = median_seconds(call)
            line.append(three_digits(1e3 * ours))
            if theirs:
                ratios[op].append(theirs / ours)
                line += [three_digits(1e3 * theirs), f"{theirs / ours:.2f}x"]
        lines.append(line)
    columns = ["", " CUB", " speed-up"] if has_cub else [""]
    if has_cub:
        means = [statistics.geometric_mean(it) for it in ratios.values()]
        for label, figures in ("geometric mean", means), ("worst", list(map(min, ratios.values()))):
            lines.append([label, *(cell for it in figures for cell in ("", "", f"{it:.2f}x"))])
    show(Table(f"{title} (ms)", ["case", *(op + it for op in operations for it in columns)], lines))
