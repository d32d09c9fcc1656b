"""The axes that a statistic reduces. They make one row, whose elements may come in any order."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import NDArray

from .array_kind import WithKernels, each
from .ragged import check_ragged
from .request import CONSTANT, Request

Axes: TypeAlias = int | Sequence[int] | None
Arrays: TypeAlias = Sequence[Any]  # Any but the first may be None.

_MOST_COPIED = 1 << 19  # Elements at a time, unless one row has more.


class ReducedAxes(NamedTuple):
    """The rows of a statistic, and the shape of a result that has one number for each."""

    axes: tuple[int, ...]
    kept: tuple[int, ...]  # The lengths of the other axes, or the number of ragged rows.
    shape: tuple[int, ...]  # The same, with any axes of length 1 that `keepdims` asks for.


def find_reduced_axes(request: WithKernels, keepdims: bool) -> ReducedAxes:
    """Check the request's axes, or check and place its offsets."""
    a, axis = request.a, request.axis
    if (by := request.by) is not None:
        if keepdims:
            raise ValueError("keepdims has no meaning with by")
        axis = by.find_axis(a.shape, axis)
        shape = (*a.shape[:axis], len(by), *a.shape[axis + 1 :])
        return ReducedAxes((axis,), shape, shape)
    if request.offsets is not None:
        if keepdims:
            raise ValueError("keepdims has no meaning with offsets")
        check_ragged(a, axis, request.offsets)
        request.place_offsets()
        rows = (request.offsets.size - 1,)
        return ReducedAxes((0,), rows, rows)
    axes = tuple(range(a.ndim)) if axis is None else normalize_axis_tuple(axis, a.ndim)
    kept = tuple([length for number, length in enumerate(a.shape) if number not in axes])
    if keepdims:
        return ReducedAxes(axes, kept, tuple(1 if i in axes else n for i, n in enumerate(a.shape)))
    return ReducedAxes(axes, kept, kept)


def reduce_to_floats(
    request: WithKernels,
    name: str,
    parameters: Sequence[Any],
    dtype: np.dtype[Any],
    *,
    outputs: int = 1,
    keepdims: bool = False,
    wants_report: bool = False,
) -> tuple[tuple[Any, ...], int]:
    """Run an operation that gives one float for each row in each of its outputs.

    Returns those outputs as the user gets them, and the report. Rows with no elements give NaN.
    """
    axes, kept, shape = find_reduced_axes(request, keepdims)
    a = np.asarray(request.a) if isinstance(request.a, np.ndarray) else request.a
    results = [request.blank((1, *kept), dtype) for _ in range(outputs)]
    report = 0
    if a.size:
        inputs = a, request.mask
        report = request.reduce(
            name, inputs, results, parameters, axes=axes, wants_report=wants_report
        )
    else:
        for result in results:
            type(request)(CONSTANT, result, constant=np.nan, device=request.device).fill()
    shaped = [it.reshape(shape) for it in results]
    return tuple(it[()] if isinstance(it, np.ndarray) else it for it in shaped), report


def bare_rows(request: Request, keepdims: bool) -> Any:
    """Which rows of a statistic have no element that the mask leaves. Offsets must be placed."""
    mask: Any = np.broadcast_to(False, request.a.shape) if request.mask is None else request.mask
    if (by := request.by) is not None:
        axis = by.find_axis(mask.shape, request.axis)
        return np.logical_and.reduceat(by.gathered(mask, axis), by.offsets[:-1], axis)
    if request.offsets is None:
        axes = None if request.axis is None else normalize_axis_tuple(request.axis, mask.ndim)
        return mask.all(axes, keepdims=keepdims)
    return np.diff(np.searchsorted(np.flatnonzero(~mask), request.offsets)) == 0


def in_rows(
    inputs: Arrays, axes: Sequence[int], outputs: Arrays
) -> Iterator[tuple[Arrays, Arrays]]:
    """Pieces of host inputs, with `axes` as one last axis, and each piece's part of the outputs.

    Each output has one axis of its own, then those that are kept. The pieces are views where the
    strides allow that, and otherwise copies that are small enough to stay in the cache.
    """
    first = inputs[0]
    order = [axis for axis in range(first.ndim) if axis not in axes]
    order += sorted(axes, key=lambda axis: -abs(first.strides[axis]))
    return _pieces(each(lambda it: it.transpose(order), inputs), outputs)


def _pieces(inputs: Arrays, outputs: Arrays) -> Iterator[tuple[Arrays, Arrays]]:
    kept = outputs[0].shape[1:]
    is_small = inputs[0].size <= _MOST_COPIED or outputs[0].size == len(outputs[0])
    if is_small or all(it is None or _merges(it, len(kept)) for it in inputs):
        yield each(lambda it: it.reshape(*kept, -1), inputs), outputs
        return
    axis = next(axis for axis, length in enumerate(kept) if length > 1)
    for half in slice(kept[axis] // 2), slice(kept[axis] // 2, None):
        index = (slice(None),) * axis + (half,)
        yield from _pieces(
            each(itemgetter(index), inputs), each(itemgetter((slice(None), *index)), outputs)
        )


def _merges(a: NDArray[Any], first: int) -> bool:
    """Whether the axes from `first` on can be viewed as one."""
    spans = [it for it in zip(a.shape[first:], a.strides[first:], strict=True) if it[0] > 1]
    return all(outer == length * inner for (_, outer), (length, inner) in pairwise(spans))
