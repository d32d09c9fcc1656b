"""Times resident sorts beside CUB, the library behind CUDA's. That needs nvcc and CuPy.

CUB is given every advantage: its outputs, its scratch and the indices that it carries exist before
the clock starts, and the fastest of its methods counts.
"""

import ctypes
import hashlib
import importlib.util
import shutil
import subprocess
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpusort._support.files import cache_folder
from gpusort._testing.inputs import Array
from gpusort.bench._jobs import Job

from .session import Session

SOURCE = Path(__file__).with_suffix(".cu")
MOST_RADIX_SORTS = 100  # One for each of more rows is never the fastest method.


class Arguments(ctypes.Structure):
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
def _compiled() -> ctypes.CDLL:
    built = cache_folder() / f"cub-{hashlib.sha256(SOURCE.read_bytes()).hexdigest()[:16]}.so"
    if not built.exists():
        built.parent.mkdir(parents=True, exist_ok=True)
        flags = ["-O3", "-arch=native", "-shared", "-Xcompiler", "-fPIC"]
        subprocess.run(["nvcc", *flags, SOURCE, "-o", built], check=True)
    return ctypes.CDLL(str(built))


def _method(keys: Any, op: str, rows: int, segments: Any) -> Callable[[], Any]:
    """CUB's segmented sort, or without `segments` its radix sort of each row."""
    import cupy

    positions = cupy.arange(keys.size, dtype="int32").reshape(keys.shape) % keys.shape[-1]
    arrays = [keys, cupy.empty_like(keys)]
    if op == "argsort":
        arrays += [positions, cupy.empty_like(positions)]
    pointers = [*(it.data.ptr for it in arrays), None, None][:4]
    address = None if segments is None else segments.data.ptr
    arguments = Arguments(None, 0, *pointers, address, rows, keys.size, keys.itemsize)
    start = partial(_compiled().cub_sort, ctypes.byref(arguments))
    start()  # With no scratch, this only says how much it needs.
    scratch = cupy.empty(arguments.scratch_size + 1, "uint8")
    arguments.scratch = scratch.data.ptr

    def run(kept_alive: Any = (scratch, segments)) -> Any:
        if error := start():
            raise RuntimeError(f"CUB failed with CUDA error {error}")
        return arrays[-1]

    return run


def _job(rows: Rows, op: str) -> Job:
    options: dict[str, Any] = {"dtype": np.int32} if op == "argsort" else {}
    if rows.offsets is not None:
        options["offsets"] = rows.offsets
    job = Job(op, rows.keys, **options).named(rows.label)
    if shutil.which("nvcc") and importlib.util.find_spec("cupy"):
        import cupy

        keys = cupy.asarray(rows.keys)
        offsets = options.get("offsets", np.arange(0, keys.size + 1, keys.shape[-1]))
        count = len(offsets) - 1
        if count > 1:
            job.beside(segmented=_method(keys, op, count, cupy.asarray(offsets, "int32")))
        if rows.offsets is None and count <= MOST_RADIX_SORTS:
            job.beside(radix=_method(keys, op, count, None))
    return job


def beside_cub(session: Session, title: str, cases: Callable[[Session], Iterable[Rows]]) -> None:
    """Show a table for sort and one for argsort. Without CUB they have gpusort's times alone."""
    for op in "sort", "argsort":
        jobs = (_job(rows, op) for rows in cases(session))
        session.compare(f"{title} beside CUB's methods: {op}", jobs, where="resident")
