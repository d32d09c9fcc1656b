"""Arrays that lend their memory through DLPack, such as torch's and CuPy's, and where they are."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from . import dlpack, torch


class Traits(NamedTuple):
    """What follows from an array's class. NumPy's arrays and gpusort's have none of these."""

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
    lender = _library_with(cls, "__dlpack__")
    if issubclass(cls, np.ndarray) or lender == "gpusort":
        return Traits("", False, False)
    return Traits(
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


def _view_on_host(x: Any, role: str = "") -> Any:
    view = torch.as_ndarray(x)  # It is quicker than DLPack.
    if view is None:
        _check_is_on_host(x, role)
        torch.check_memory(x)
        view = dlpack.as_ndarray(x, role)
    if role:
        torch.note_write(x)
    return view


def _check_is_on_host(x: Any, role: str) -> None:
    device_type = dlpack.CPU if getattr(x, "is_cpu", False) else int(x.__dlpack_device__()[0])
    if device_type in dlpack.IN_CUDA:
        what = role or f"each {type(x).__name__}"
        raise ValueError(f"{what} must be on the host, as the keys are, not on a CUDA device")
    if device_type not in dlpack.ON_HOST:
        name = dlpack.DEVICE_NAMES.get(device_type, f"DLPack's type {device_type}")
        raise TypeError(f"gpusort takes arrays on the host or on CUDA, not on a device of {name}")


def wrapper_for(x: Any) -> Callable[[Any], Any] | None:
    """What turns a DeviceArray into the result for a CUDA array like `x`, if anything can."""
    traits = traits_of(x)
    if traits.has_own_functions:
        return getattr(sys.modules.get(traits.lender), "from_dlpack", None)
    if traits.converts:
        return lambda result: result.numpy() if result.shape else result.numpy()[()]
    return lambda result: result
