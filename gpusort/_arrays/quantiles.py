"""Quantiles as the last step of a sort: the result's dtype, shape and type."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import NDArray

from .array_kind import WithKernels
from .ragged import check_ragged
from .request import CONSTANT, Request, Step

# In the order of gs_quantile_method, which ends with the median.
METHODS = (
    *("inverted_cdf", "averaged_inverted_cdf", "closest_observation"),
    *("interpolated_inverted_cdf", "hazen", "weibull", "linear", "median_unbiased"),
    *("normal_unbiased", "lower", "higher", "midpoint", "nearest"),
)
_FLOAT16 = np.dtype(np.float16)
_FLOAT64 = np.dtype(np.float64)
_ONE_HALF = np.float64(0.5)


@dataclass(slots=True)
class Quantiles(Step):
    """What NumPy's function of this name computes. The median has no `q` and no `method`."""

    name: str
    keepdims: bool = False
    q: Any = None  # As it was given.
    method: str | None = None
    probabilities: Any = _ONE_HALF  # Floats from 0 to 1, or None if `q` is for NumPy.
    warning: str = ""  # Set by `serve`.

    reduces = True

    def without_kernel(self, request: Request) -> tuple[Any]:
        options = {"q": self.q, "method": self.method} if self.method else {}
        function = getattr(np, self.name)
        return (function(request.a, axis=request.axis, keepdims=self.keepdims, **options),)

    def serve(self, request: WithKernels) -> tuple[Any]:
        a, q = request.a, self.probabilities
        if q is None:
            return self._without_kernel_for_q(request)
        axes, kept, shape = self._find_rows(request)
        skips_nan = self.name.startswith("nan")
        is_masked = isinstance(a, np.ma.MaskedArray)
        has_empty_rows = request.offsets is None and a.size == 0 and 0 not in kept
        dtype = self._dtype_for(a.dtype)
        if a.dtype.kind in "biu" and (
            request.offsets is not None
            or (is_masked and skips_nan)
            or (has_empty_rows and dtype.kind != "f")
        ):
            dtype = _FLOAT64  # It must be able to hold NaN.

        result = request.blank((q.size, *kept), dtype)
        if a.size and result.size:
            method = METHODS.index(self.method) if self.method else len(METHODS)
            fields = method, skips_nan, q.ravel()
            step = "quantiles", skips_nan or is_masked, fields
            has_bare_rows = request.reduce(axes, result, step) != 0
        else:
            missing = "NaT" if dtype.kind in "mM" else np.nan if result.size else 0
            type(request)(CONSTANT, result, constant=missing, device=request.device).fill()
            has_bare_rows = has_empty_rows
        if has_empty_rows and (skips_nan or not is_masked):
            self.warning = "Mean of empty slice"
        elif has_bare_rows and skips_nan:
            self.warning = "All-NaN slice encountered"

        result = result.reshape(q.shape + shape)
        if is_masked and not skips_nan:
            bare = np.ma.getmaskarray(a).all(axes).reshape(shape) if has_bare_rows else False
            result = np.ma.MaskedArray(result, np.broadcast_to(bare, result.shape).copy())
        elif isinstance(a, np.ndarray) and not is_masked and self._keeps_type(a, result.ndim):
            return (np.ndarray.__array_wrap__(a, result),)
        return (result[()] if isinstance(result, np.ndarray) else result,)

    def _without_kernel_for_q(self, request: WithKernels) -> tuple[Any]:
        dtype = np.asarray(self.q).dtype
        if self.q is None or dtype.kind in "cmMSTU":
            raise TypeError(f"q must be real numbers, not {'None' if self.q is None else dtype}")
        obstacle = f"a q of type {type(self.q).__name__} and dtype {dtype}"
        if request.offsets is not None:
            raise TypeError(f"ragged rows need a kernel, and there is none for {obstacle}")
        if not isinstance(request.a, np.ndarray):
            raise TypeError(f"an array on a GPU needs a kernel, and there is none for {obstacle}")
        request.explain()  # A named device has to exist.
        return self.without_kernel(request)

    def _find_rows(self, request: WithKernels) -> tuple[tuple[int, ...], ...]:
        """The axes to reduce, the lengths of the others, and the result's shape after `q`'s."""
        a, axis = request.a, request.axis
        if request.offsets is not None:
            if self.keepdims:
                raise ValueError("keepdims has no meaning with offsets")
            check_ragged(a, axis, request.offsets)
            request.place_offsets()
            return (0,), *[(request.offsets.size - 1,)] * 2
        axes = tuple(range(a.ndim)) if axis is None else normalize_axis_tuple(axis, a.ndim)
        kept = tuple([length for number, length in enumerate(a.shape) if number not in axes])
        is_matrix = isinstance(a, np.matrix) and not self.method and len(kept) == 1
        if self.keepdims or is_matrix:
            return axes, kept, tuple(1 if i in axes else n for i, n in enumerate(a.shape))
        return axes, kept, kept

    def _keeps_type(self, a: NDArray[Any], ndim: int) -> bool:
        """As in NumPy, where a lone median keeps a subclass, and a lone quantile does not."""
        if isinstance(a, np.matrix):
            return ndim in (1, 2)
        return type(a) not in (np.ndarray, np.memmap) and (ndim > 0 or not self.method)

    def _dtype_for(self, dtype: np.dtype[Any]) -> np.dtype[Any]:
        q_type: Any = type(self.q)
        # These may take on the array's dtype.
        if self.method is None or q_type in (int, float, bool, np.float64):
            return _numpys_dtype(self.name, dtype, self.method, q_type, 0)
        q = np.asarray(self.q)
        return _numpys_dtype(self.name, dtype, self.method, q.dtype, min(q.ndim, 1))


@lru_cache(maxsize=1024, typed=True)
def _numpys_dtype(
    name: str, dtype: np.dtype[Any], method: str | None, q_type: Any, q_ndim: int
) -> np.dtype[Any]:
    """NumPy's releases differ, so the installed one is asked. bfloat16 follows float16."""
    if dtype.kind in "mM":
        return dtype.newbyteorder("=")
    options: dict[str, Any] = {}
    if isinstance(q_type, np.dtype):
        q = np.zeros((1,) * q_ndim, _FLOAT16 if q_type.kind == "V" else q_type)
        options = {"q": q, "method": method}
    elif method:
        options = {"q": q_type(0), "method": method}
    sample = np.zeros(2, _FLOAT16 if dtype.kind == "V" else dtype.newbyteorder("="))
    try:
        found: np.dtype[Any] = getattr(np, name)(sample, **options).dtype
    except TypeError:  # It cannot subtract bools.
        return _FLOAT64
    return dtype if dtype.kind == "V" and found == _FLOAT16 else found
