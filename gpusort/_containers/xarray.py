"""xarray's labelled arrays."""

from functools import partial
from typing import Any

import numpy as np

from . import unpack as unpack_data
from .container import Container


def unpack(x: Any) -> Container | None:
    """One that holds an array of NumPy, pandas or astropy. Others are left to their libraries."""
    data = getattr(x, "data", None) if hasattr(x, "argsort") else None
    if type(data) is np.ndarray:
        container: Any = Container(data)
    elif type(data).__module__.startswith(("pandas.", "astropy.")):
        container = unpack_data(data)
    else:
        container = None
    if container is None:
        return None
    container.label_indices = partial(_label_indices, x)
    return container  # type: ignore[no-any-return]


def _label_indices(x: Any, indices: Any, descending: bool) -> Any:
    if indices.shape != x.shape:
        return indices
    labelled = x.__array_wrap__(indices)
    labelled.attrs = x.attrs
    return labelled
