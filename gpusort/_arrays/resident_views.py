"""Rearranges DeviceArrays, which have no strides, by copies on their device."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._extension import core
from .device_array import DeviceArray


def strides_of(shape: Sequence[int]) -> Any:
    """Those of C order, in elements."""
    return np.array([math.prod(shape[axis + 1 :]) for axis in range(len(shape))], np.intp)


def copy_of_view(
    a: DeviceArray, shape: Sequence[int], start: int, strides: Any = None
) -> DeviceArray:
    """`start` and `strides` count elements. By default the view is in C order."""
    result = DeviceArray(a._device, tuple(shape), a.dtype)
    strides = strides_of(shape) if strides is None else strides
    core.copy_view(a._device.handle, a._operand, start, strides, result._operand)
    return result


def copy_into(target: DeviceArray, a: DeviceArray, order: Sequence[int]) -> None:
    """Set `target` to ``a.transpose(order)``."""
    strides = strides_of(a.shape)[list(order)]
    core.copy_view(a._device.handle, a._operand, 0, strides, target._operand)


def transposed(a: DeviceArray, order: Sequence[int]) -> DeviceArray:
    """``a.transpose(order)``: a view if only axes of length 1 move, and otherwise a copy."""
    shape = tuple(a.shape[it] for it in order)
    spanned = [axis for axis in order if a.shape[axis] > 1]
    if spanned == sorted(spanned):
        return a.reshape(shape)
    return copy_of_view(a, shape, 0, strides_of(a.shape)[list(order)])


def as_middle_axis(a: DeviceArray, axes: Sequence[int]) -> DeviceArray:
    """`a` with three axes, of which `axes` make the second. It is a view if they are neighbours."""
    spanned = [axis for axis in axes if a.shape[axis] > 1]
    first, end = min(spanned, default=0), max(spanned, default=-1) + 1
    length = math.prod(a.shape[axis] for axis in spanned)
    if math.prod(a.shape[first:end]) == length:
        return a.reshape(math.prod(a.shape[:first]), length, -1)
    order = [axis for axis in range(a.ndim) if axis not in axes] + sorted(axes)
    return transposed(a, order).reshape(-1, length, 1)


def take_along_last(a: DeviceArray, indices: DeviceArray) -> DeviceArray:
    """``a[..., indices]``, for 1-D indices that are as many as a row has elements."""
    if a.ndim > 1:
        strides = np.array([0] * (a.ndim - 1) + [1], np.intp)
        indices = copy_of_view(indices, a.shape, 0, strides)
    result = DeviceArray(a._device, a.shape, a.dtype)
    operands = a._operand, result._operand, indices._operand
    core.execute(a._device.handle, core.GS_GATHER, *operands, (), (), a.ndim - 1)
    return result
