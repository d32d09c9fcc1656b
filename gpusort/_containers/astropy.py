"""astropy's Quantity, and its own masked arrays, which are not NumPy's."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .container import Container, Mask


class Quantity(Container):
    """Values and statistics keep the array's class and unit."""

    def __init__(self, array: NDArray[Any], mask: Mask = None) -> None:
        super().__init__(np.asarray(array), mask)
        self._array, self.unit = array, getattr(array, "unit", None)

    def values(self, keys: NDArray[Any], mask: Mask = None) -> Any:
        """A view that takes its unit, and what else the class has, from the input."""
        return np.ndarray.__array_wrap__(self._array, keys)

    def statistic(self, result: NDArray[Any], mask: Mask = None, is_element: bool = False) -> Any:
        """A Quantity's scalars are 0-d."""
        return Quantity.values(self, result)[()]


class Masked(Quantity):
    """``astropy.utils.masked.Masked``, of an ndarray or of a Quantity."""

    is_masked = True

    def __init__(self, array: Any) -> None:
        super().__init__(array.unmasked, np.asarray(array.mask))

    def values(self, keys: NDArray[Any], mask: Mask = None) -> Any:
        """The same kind of masked array."""
        mask = np.zeros(keys.shape, bool) if mask is None else mask
        return _masked_class()(super().values(keys), mask)

    def statistic(self, result: NDArray[Any], mask: Mask = None, is_element: bool = False) -> Any:
        """A masked array only if there is a mask."""
        return super().statistic(result) if mask is None else self.values(result, mask)


def _masked_class() -> Any:
    return getattr(sys.modules.get("astropy.utils.masked"), "Masked", ())


def unpack(x: Any) -> Container | None:
    """Arrays that have fields, such as distributions, are left to astropy."""
    if not isinstance(x, np.ndarray) or np.asarray(x).dtype.names:
        return None
    return Masked(x) if isinstance(x, _masked_class()) else Quantity(x)
