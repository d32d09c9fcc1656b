"""Which of an operation's inputs each of its outputs depends on.

That is all that is needed to run it on an array that is stored in chunks.
"""

from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray


class Rows(NamedTuple):
    """There is an output for each element, and it depends on that element's whole row."""


class OrderStatistic(Protocol):
    """A statistic that needs only a few pairs of neighbours in a sorted row."""

    def ranks_in(self, count: int) -> NDArray[np.int64]:
        """The lower and the higher rank of each pair, in a row where `count` elements count."""

    def from_pairs(self, count: int, pairs: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
        """One number for each pair, given the elements of those ranks."""


class Reduction(NamedTuple):
    """Each row, over one or more axes, gives a statistic."""

    keepdims: bool
    order_statistic: OrderStatistic | None = None  # With this, a row need never be in one place.


class Halo(NamedTuple):
    """How far a window reaches along one axis, on each side of its element."""

    before: int
    after: int
    wraps: bool  # Whether it goes on at the axis's other end.


class Neighbourhood(NamedTuple):
    """There is an output for each element, and it depends on a window around that element."""

    halos: tuple[Halo, ...]  # One for each axis.


Locality: TypeAlias = Rows | Reduction | Neighbourhood
