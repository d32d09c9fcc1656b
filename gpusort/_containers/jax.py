"""JAX's arrays, which NumPy can read from whichever device."""

from functools import partial
from typing import Any

import numpy as np

from .container import Container


def unpack(x: Any) -> Container | None:
    """As with NumPy, only a descending argsort gives one of JAX's arrays."""
    if not hasattr(x, "argsort"):
        return None
    container = Container(np.asarray(x))
    container.label_indices = partial(_label_indices, x)
    return container


def _label_indices(x: Any, indices: Any, descending: bool) -> Any:
    return x.__array_namespace__().asarray(indices) if descending else indices
