"""The dtype of a quantile, which is whatever the installed NumPy gives."""

from functools import lru_cache
from typing import Any

import numpy as np

from .._support import numpys

_FLOAT16 = np.dtype(np.float16)
_FLOAT64 = np.dtype(np.float64)


def quantile_dtype(name: str, dtype: np.dtype[Any], q: Any, method: str | None) -> np.dtype[Any]:
    """The dtype that NumPy's function of this name gives. The medians have no `method`."""
    q_type: Any = type(q)
    # A Python number may take on the array's dtype, whereas an array has a dtype of its own.
    if method is None or q_type in (int, float, bool, np.float64):
        return _numpys_dtype(name, dtype, method, q_type, 0)
    q = np.asarray(q)
    return _numpys_dtype(name, dtype, method, q.dtype, min(q.ndim, 1))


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
        found: np.dtype[Any] = getattr(numpys, name)(sample, **options).dtype
    except TypeError:  # It cannot subtract bools.
        return _FLOAT64
    return dtype if dtype.kind == "V" and found == _FLOAT16 else found
