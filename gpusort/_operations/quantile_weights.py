"""The weights of a quantile, checked as NumPy checks them."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import NDArray

from .._arrays.request import Request


def weights_of(request: Request) -> NDArray[Any] | None:
    """A weight for each element of the input, in a dtype that the core reads, if there are any.

    A weight that is itself missing counts as zero. The core checks the numbers as it reads them.
    """
    if not request.operands:
        return None
    if not isinstance(request.a, np.ndarray):
        raise TypeError("with weights, both they and the values must be on the host, not on a GPU")
    weights = np.asarray(request.operands[0])
    if weights.dtype.kind in "cmMSTU":
        raise TypeError(f"weights must be real numbers, not {weights.dtype}")
    if request.operand_masks and request.operand_masks[0] is not None:
        weights = np.where(request.operand_masks[0], 0, weights)
    if not weights.dtype.isnative or weights.dtype.char not in np.typecodes["AllInteger"] + "fd":
        weights = weights.astype(np.float64)
    return _in_shape(weights, request.a.shape, request.axis)


def _in_shape(weights: NDArray[Any], shape: tuple[int, ...], axis: Any) -> NDArray[Any]:
    """Weights that have only the reduced axes, in the order that `axis` lists them, are shared."""
    if weights.shape == shape:
        return weights
    if axis is None:
        raise TypeError(
            f"weights of shape {weights.shape} need an axis, since the array has shape {shape}"
        )
    axes = normalize_axis_tuple(axis, len(shape))
    if weights.shape != (row_shape := tuple(shape[it] for it in axes)):
        raise ValueError(
            f"the weights have shape {weights.shape}, which is neither the array's, {shape}, "
            f"nor that of its rows, {row_shape}"
        )
    in_axis_order = weights.transpose(np.argsort(axes).tolist())
    lengths = [length if it in axes else 1 for it, length in enumerate(shape)]
    return np.broadcast_to(in_axis_order.reshape(lengths), list(shape))
