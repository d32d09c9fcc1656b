"""Other libraries' arrays, which gpusort tells by their classes: it imports none of them."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._containers import torch
from . import dlpack
from .device_array import DeviceArray

# Their argsort is NumPy's, unless the dtype is their own.
_SORT_AS_NUMPY = ("pandas", "xarray", "torch", "jax", "jaxlib")


class Traits(NamedTuple):
    """What follows from an array's class. NumPy's arrays and gpusort's have none of these."""

    sorter: str  # The library whose argsort it has, if that is one of those above.
    lender: str  # The library whose __dlpack__ it has.
    has_own_functions: bool  # It overrides NumPy's, as CuPy's does.
    converts: bool  # NumPy can read it, from whichever device.


def _library_with(cls: type, method: str) -> str:
    definers = (base.__module__.partition(".")[0] for base in cls.__mro__ if method in vars(base))
    return next(definers, "")


def traits_of(x: object) -> Traits:
    """Those of its class."""
    cls: type = type(x)
    return _traits_of_class(cls)


@lru_cache(256)
def _traits_of_class(cls: type) -> Traits:
    if issubclass(cls, np.ndarray | DeviceArray):
        return Traits("", "", False, False)
    sorter, lender = _library_with(cls, "argsort"), _library_with(cls, "__dlpack__")
    return Traits(
        sorter if sorter in _SORT_AS_NUMPY else "",
        lender,
        hasattr(cls, "__array_function__"),
        hasattr(cls, "__array__") and lender != "torch",
    )


def cuda_ordinal_of(x: Any) -> int | None:
    """The CUDA device that holds `x`, if one does."""
    traits = traits_of(x)
    if not traits.lender or getattr(x, "is_cpu", False):  # Asking torch takes far longer.
        return None
    try:
        device_type, ordinal = x.__dlpack_device__()
    except Exception:
        if traits.converts:  # Such as Arrow's strings, or JAX's arrays on several devices.
            return None
        raise
    return int(ordinal) if device_type in dlpack.IN_CUDA else None


def on_host(x: Any) -> Any:
    """An ndarray in place of a tensor that NumPy cannot read. Anything else is left as it is."""
    traits = traits_of(x)
    if not traits.lender or traits.converts or traits.has_own_functions:
        return x
    return _view_on_host(x)


def writable(x: Any, role: str) -> Any:
    """A writable view in place of a DLPack array. Anything else is left as it is."""
    return _view_on_host(x, role) if traits_of(x).lender else x


def view_of_tensor(x: Any, is_target: bool = True) -> Any:
    """The ndarray that torch itself offers for `x`, or else None. It is quicker than DLPack."""
    try:
        view = x.numpy() if traits_of(x).lender == "torch" and x.is_cpu else None
    except (RuntimeError, TypeError):
        return None
    if is_target and view is not None:
        torch.note_write(x)
    return view


def _view_on_host(x: Any, role: str = "") -> Any:
    if (view := view_of_tensor(x, bool(role))) is not None:
        return view
    device_type = dlpack.CPU if getattr(x, "is_cpu", False) else int(x.__dlpack_device__()[0])
    if device_type in dlpack.IN_CUDA:
        what = role or f"each {type(x).__name__}"
        raise ValueError(f"{what} must be on the host, as the keys are, not on a CUDA device")
    if device_type not in dlpack.ON_HOST:
        name = dlpack.DEVICE_NAMES.get(device_type, f"DLPack's type {device_type}")
        raise TypeError(f"gpusort takes arrays on the host or on CUDA, not on a device of {name}")
    torch.check_memory(x)
    view = dlpack.as_ndarray(x, role)
    if role:
        torch.note_write(x)
    return view


def unlabelled(x: Any) -> Any:
    """The ndarray that `x` holds, if its library would sort that as NumPy does. Otherwise `x`."""
    match traits_of(x).sorter:
        case "pandas":
            return x.to_numpy() if isinstance(x.dtype, np.dtype) else x
        case "xarray":
            return data if type(data := getattr(x, "data", None)) is np.ndarray else x
        case "jax" | "jaxlib":
            return np.asarray(x)
    return x


def labelled_like(x: Any, indices: Any, descending: bool | None) -> Any:
    """The argsort of `x` as the type that ``np.argsort`` gives."""
    sorter = traits_of(x).sorter
    if not sorter or type(indices) is not np.ndarray:  # Its own library has done the work.
        return indices
    if sorter in ("jax", "jaxlib") and descending:  # NumPy leaves just that to JAX.
        return x.__array_namespace__().asarray(indices)
    if sorter == "pandas":
        pandas = sys.modules["pandas"]
        if isinstance(x, pandas.Series) and not descending:
            return x._constructor(indices, x.index, name=x.name, copy=False).__finalize__(x)
        # The other classes refuse `descending`, so NumPy converts them and wraps the result.
        if not descending or type(x) is pandas.Index:
            return indices
    if not hasattr(x, "__array_wrap__") or (sorter == "xarray" and indices.shape != x.shape):
        return indices
    result = x.__array_wrap__(indices)
    if sorter == "xarray":
        result.attrs = x.attrs
    return result


def wrapper_for(x: Any) -> Callable[[DeviceArray], Any] | None:
    """What turns the results for a CUDA array into those that its users get, if anything can."""
    traits = traits_of(x)
    if traits.has_own_functions:
        return getattr(sys.modules.get(traits.lender), "from_dlpack", None)
    if traits.converts:
        return lambda result: result.numpy() if result.shape else result.numpy()[()]
    return lambda result: result
