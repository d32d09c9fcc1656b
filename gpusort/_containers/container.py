"""What every container becomes."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .missing import missing_last, nan_of, replace_missing, with_spare_key

Mask: TypeAlias = NDArray[np.bool_] | None


class Container:
    """Keys, and a mask of those that are missing.

    This class itself serves containers whose keys are their values, and whose results are ndarrays.
    They can have a mask only if their dtype has a NaN or a NaT to show it by.

    Attributes
    ----------
    keys : ndarray
        A plain array that has the container's order. It may be the user's memory, so it is never
        written to. What lies beneath the mask is arbitrary.
    mask : ndarray of bool, or None
        True where an element is missing, in the shape of `keys`. None if no element is.
    is_masked : bool
        It is a masked array, whose missing elements every statistic skips. A column's nulls count
        as NaN instead.
    keys_are_values : bool
        Arithmetic on the keys has a meaning. If not, they are codes, which only have an order.
    restores_keys : bool
        `values` can give the very elements back, so a sort needs no indices.
    unit : astropy.units.Unit or None
        That of a Quantity.
    sorted_tuples : SortedTuples or None
        The ascending order of the flattened array, if the keys are made from that. It spares the
        sort of the keys.
    label_indices : callable
        Takes the result of argsort and its `descending`, and gives the type that ``np.argsort``
        would.
    """

    is_masked = False
    keys_are_values = True
    restores_keys = True
    unit: Any = None
    sorted_tuples: Any = None
    label_indices: Callable[[Any, bool], Any] = staticmethod(lambda indices, descending: indices)

    def __init__(self, keys: NDArray[Any], mask: Mask = None) -> None:
        self.keys = keys
        self.mask = mask_if_any(mask)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the keys, which some containers compute only when asked for them."""
        return self.keys.shape

    @property
    def is_plain(self) -> bool:
        """Whether the keys alone say everything."""
        return type(self) is Container and self.mask is None

    def sort_keys(self, descending: bool = False) -> NDArray[Any]:
        """Keys whose sort in this direction also puts what is missing last. They need no mask."""
        return self.keys if self.mask is None else missing_last(self.keys, self.mask, descending)

    def sort_keys_as_values(self) -> tuple[NDArray[Any], bool]:
        """The ascending `sort_keys`, and whether `values` can take those that are present."""
        if self.mask is not None and self.restores_keys:
            keys = with_spare_key(self.keys, self.mask, descending=False)
            return (self.sort_keys(), False) if keys is None else (keys, True)
        return self.sort_keys(), self.restores_keys

    def numbers(self) -> "Container":
        """The container to do arithmetic on. It is a TypeError if there is none."""
        return self

    def values(self, keys: NDArray[Any], mask: Mask = None) -> Any:
        """What the user gets for a new array of some of the keys, and its mask."""
        return keys if mask is None else replace_missing(keys, mask, nan_of(keys.dtype))

    def take(self, indices: NDArray[Any], axis: int | None) -> Any:
        """What the user gets for the elements that ``np.take_along_axis`` would take."""
        mask = None if self.mask is None else take_along(self.mask, indices, axis)
        return self.values(take_along(self.keys, indices, axis), mask)

    def statistic(self, result: NDArray[Any], mask: Mask = None, is_element: bool = False) -> Any:
        """What the user gets for a statistic of the keys, which is a scalar for a 0-d `result`.

        Rows that have no statistic hold NaN or NaT. If `mask` is given, a masked array masks them
        too. With `is_element`, the statistic was picked from its row and must not be rounded.
        """
        return result[()]


def mask_if_any(mask: Mask) -> Mask:
    """The mask, or None if it hides nothing."""
    return mask if mask is not None and mask.any() else None


def take_along(a: NDArray[Any], indices: NDArray[Any], axis: int | None) -> NDArray[Any]:
    """``np.take_along_axis``, or for a single row ``take``, which is quicker."""
    is_one_row = axis is None or a.ndim < 2
    taken: NDArray[Any] = a.take(indices) if is_one_row else np.take_along_axis(a, indices, axis)
    return np.asfortranarray(taken) if a.flags.fnc and type(a) is np.ndarray else taken
