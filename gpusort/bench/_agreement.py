"""Decides whether two libraries gave the same answer to a job."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._arrays.device_array import DeviceArray
from .._testing.inputs import Array
from ._jobs import Job

# The relative error that arithmetic may leave in a result, by the bytes of the narrowest float.
_ROUNDING = {2: 2e-2, 4: 1e-5, 8: 1e-9}


def require_agreement(job: Job, got: Any, want: Any) -> None:
    """Raise AssertionError unless two results differ only by rounding and in the order of ties."""
    reduce = _WITHOUT_TIES.get(job.op)
    if reduce is _keys_in_order and np.array_equal(_arrays(got)[0], _arrays(want)[0]):
        return  # Following the indices of a large array takes seconds.
    got, want = (reduce(job, it) if reduce else _arrays(it) for it in (got, want))
    for own, wanted in zip(got, want, strict=True):
        np.testing.assert_equal(own.shape, wanted.shape, "the shapes differ")
        if np.array_equal(own, wanted):  # This is far quicker than the tests below.
            continue
        if reduce or "f" not in own.dtype.kind + wanted.dtype.kind:
            np.testing.assert_array_equal(own, wanted)
        else:
            _require_close(own, wanted)


def _require_close(got: Array, want: Array) -> None:
    rounding = _ROUNDING[min(it.itemsize for it in (got, want) if it.dtype.kind == "f")]
    got, want = got.astype(np.float64), want.astype(np.float64)
    # A result near zero may come from far larger elements, and then carries their rounding.
    finite = abs(want[np.isfinite(want)])
    typical = np.median(finite) if finite.size else 0
    np.testing.assert_allclose(got, want, rounding, rounding * typical)


def _arrays(result: Any) -> list[Array]:
    """The arrays of any library's result, on the host."""
    if isinstance(result, tuple | list):
        return [array for part in result for array in _arrays(part)]
    if isinstance(result, DeviceArray):
        return [result.numpy()]
    if hasattr(result, "__cuda_array_interface__"):
        result = result.cpu() if hasattr(result, "cpu") else result.get()
    if np.ma.is_masked(result):
        return [result.astype(float).filled(np.nan)]
    return [np.asarray(result)]


def _keys_in_order(job: Job, indices: Any) -> list[Array]:
    [order] = _arrays(indices)
    axis = job.arguments["axis"]
    return [np.take_along_axis(keys, order, axis) for keys in _arrays(job.args[0])]


def _values_and_keys(job: Job, result: Any) -> list[Array]:
    # A library that has no indices to give returns the values twice.
    values, indices = result[:2]
    return _arrays(values) + (
        _arrays(values) if indices is values else _keys_in_order(job, indices)
    )


# Other libraries order ties as they please, so indices are replaced by the keys that they name.
# These operations do no arithmetic, and what remains of their results must be exactly equal.
_WITHOUT_TIES: dict[str, Callable[[Job, Any], list[Array]]] = {
    "sort": lambda job, result: _arrays(result),
    "argsort": _keys_in_order,
    "lexsort": _keys_in_order,
    "sort_with_indices": _values_and_keys,
    "top_k": _values_and_keys,
    "sort_by_key": lambda job, result: _arrays(result[0]),
    "groups": lambda job, result: _arrays(getattr(result, "inverse", result)),
}
