"""Turns the catalog's typical call of each operation into a job."""

from functools import partial
from typing import Any

from numpy.lib.array_utils import normalize_axis_index

from .._arrays.ragged import check_ragged, read_offsets
from .._catalog import OPERATIONS
from .._catalog.description import Call, Description
from .._testing.inputs import Array
from ._jobs import Case, Job


def example(
    op: str, a: Array, axis: int = -1, pattern: str = "given", offsets: Array | None = None
) -> Job:
    """The operation's typical call on `a`, whose values follow `pattern`."""
    description = OPERATIONS[op]
    axis = normalize_axis_index(axis, a.ndim)
    call = description.example(a, axis)
    words = [op, a.dtype.name, "x".join(map(str, a.shape))]
    if a.ndim > 1 and "axis" in call.options:
        words.append(f"axis {axis}")
    if offsets is not None:
        if not description.takes("offsets"):
            raise ValueError(f"{op} takes no offsets")
        check_ragged(a, axis, offsets)
        call = call.on_ragged_rows(read_offsets(offsets, a.size, None)[0])
        words.append(f"in {len(offsets) - 1} rows")
    if pattern != "random":
        words.append(pattern)
    job = Job(op, *call.args, **call.options)
    job.case = Case(op, a.shape, axis, a.dtype.name, pattern, " ".join(words))
    job.verify = partial(_verify, description, call)
    return job


def _verify(description: Description, call: Call, result: Any) -> None:
    description.agree(call, result, description.reference(*call.args, **call.options))
