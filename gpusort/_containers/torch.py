"""What torch expects of code that reads or writes a tensor's memory, on the host or in CUDA."""

import sys
from typing import Any


def is_tensor(x: object) -> bool:
    """Whether `x` is a torch tensor, of any subclass."""
    return isinstance(x, getattr(sys.modules.get("torch"), "Tensor", ()))


def as_ndarray(x: Any) -> Any:
    """The view that torch itself offers of a host tensor, or else None."""
    try:
        return x.numpy() if is_tensor(x) and x.is_cpu else None
    except (RuntimeError, TypeError):  # Such as for bfloat16, which DLPack can still lend.
        return None


def check_memory(x: Any) -> None:
    """Refuse a tensor that has no memory of its own. Anything but a tensor passes.

    torch exports wrappers such as DTensor and FakeTensor as a null pointer plus their offset, so
    the address in their capsule need not be null.
    """
    if not is_tensor(x) or x.layout != sys.modules["torch"].strided or not x.numel():
        return
    if x.is_meta or x.untyped_storage().device.type == "meta" or not _has_storage(x):
        raise TypeError(f"this {type(x).__name__} has no memory of its own; pass a plain tensor")


def _has_storage(x: Any) -> bool:
    return bool(x.data_ptr() != x.storage_offset() * x.element_size())


def note_write(x: Any) -> None:
    """Tell autograd that `x` is being overwritten, if it is a tensor.

    Autograd also saves tensors that need no gradient. Unless their version changes, ``backward()``
    silently uses the new values.
    """
    if is_tensor(x):
        sys.modules["torch"].autograd.graph.increment_version(x)
