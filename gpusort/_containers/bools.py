"""NumPy takes any byte but 0 for True, as in Pillow's 1-bit images. The kernels order bytes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def with_plain_bools(a: NDArray[Any]) -> NDArray[Any]:
    """`a` itself, unless it has bools whose True is not the byte 1."""
    if a.dtype.kind != "b" or np.asarray(a).view(np.uint8).max(initial=0) <= 1:
        return a
    return a.view(np.uint8).astype(bool)
