"""NumPy's masked arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import unpack as unpack_data
from .container import Container, Mask


class MaskedArray(Container):
    """Values come back in the array's class, with its fill value and what its mask hides."""

    is_masked = True

    def __init__(self, array: Any) -> None:
        mask = np.ma.getmask(array)
        super().__init__(np.asarray(array), None if mask is np.ma.nomask else np.asarray(mask))
        self._array, self._data = array, unpack_data(array.data)
        self.unit = getattr(self._data, "unit", None)

    def values(self, keys: NDArray[Any], mask: Mask = None) -> Any:
        """A masked array like the input."""
        like = np.ndarray.__array_wrap__(self._array, keys)
        if mask is None and np.ma.getmask(self._array) is np.ma.nomask:
            return like
        mask = np.zeros(keys.shape, bool) if mask is None else mask
        return np.ma.MaskedArray(like, mask, keep_mask=False)

    def statistic(self, result: NDArray[Any], mask: Mask = None, is_element: bool = False) -> Any:
        """A masked array only if there is a mask. A Quantity beneath the mask keeps its unit."""
        data = self._data
        if isinstance(data, Container):
            return data.statistic(result) if mask is None else _masked(data.values(result), mask)
        return result[()] if mask is None else _masked(result, mask)


def _masked(result: Any, mask: NDArray[np.bool_]) -> Any:
    if result.ndim:
        return np.ma.MaskedArray(result, mask)
    return np.ma.masked if mask else result[()]


def unpack(x: Any) -> Container | None:
    """Those that have fields are left to NumPy, as their masks have fields too."""
    return MaskedArray(x) if isinstance(x, np.ma.MaskedArray) and not x.dtype.names else None
