"""SciPy's sparse arrays, which NumPy would take for a single object."""

from typing import Any, NoReturn


def unpack(x: Any) -> NoReturn:
    """Refuse it."""
    raise TypeError(
        f"{type(x).__name__} is a SciPy sparse array; pass its toarray(), "
        "or for the stored entries alone its data, with offsets=indptr"
    )
