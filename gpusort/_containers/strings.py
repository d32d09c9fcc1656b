"""NumPy's fixed-width strings."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .container import Container, Mask, take_along
from .tuples import SortedTuples, as_tuples, sort_tuples


class Strings(Container):
    """An array of dtype S or U. Each string is a tuple of code points, and its key is its rank."""

    keys_are_values = False
    restores_keys = False

    def __init__(self, strings: NDArray[Any]) -> None:
        self._strings, self.mask = strings, None
        self.label_indices = lambda indices, descending: strings.__array_wrap__(indices)

    @cached_property
    def sorted_tuples(self) -> SortedTuples:
        """Those of the flattened array."""
        return sort_tuples(as_tuples(np.asarray(self._strings).reshape(-1, 1)))

    @cached_property
    def keys(self) -> NDArray[Any]:  # type: ignore[override]
        """The ranks."""
        return self.sorted_tuples.ranks().reshape(self.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the strings."""
        return self._strings.shape

    def numbers(self) -> Container:
        """Strings have none."""
        raise TypeError(f"strings of dtype {self._strings.dtype} have an order but no arithmetic")

    def take(self, indices: NDArray[Any], axis: int | None) -> Any:
        """The strings at these indices."""
        return take_along(self._strings, indices, axis)

    def statistic(self, result: NDArray[Any], mask: Mask = None, is_element: bool = False) -> Any:
        """The strings whose ranks were picked."""
        if (result != result).any():
            raise ValueError("an empty row of strings has no quantile, and no NaN to show that by")
        order, starts = self.sorted_tuples
        return self._strings.take(order[starts][result.astype(np.intp)])


def strings_of(a: Any) -> Strings | None:
    """The container of an array of fixed-width strings, unless its class has ways of its own."""
    if not isinstance(a, np.ndarray) or a.dtype.kind not in "SU" or isinstance(a, np.matrix):
        return None
    methods = "sort", "argsort", "__array_function__"
    is_usual = all(getattr(type(a), it) is getattr(np.ndarray, it) for it in methods)
    return Strings(a) if is_usual else None
