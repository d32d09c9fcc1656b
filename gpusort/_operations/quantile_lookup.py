"""Quantiles of a row that is not in one place, from the few elements that they need."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._extension import core


class QuantileLookup(NamedTuple):
    """An `OrderStatistic`. csrc/ops/quantile_lookup.h has the contract."""

    method: int  # A gs_quantile_method.
    probabilities: NDArray[Any]  # 1-D.

    def ranks_in(self, count: int) -> NDArray[np.int64]:
        """The ranks of the two elements between which each quantile lies."""
        zeros = np.zeros((self.probabilities.size, 2))
        return self._look_up(count, zeros, zeros.dtype)[1]

    def from_pairs(self, count: int, pairs: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
        """The quantiles, given the elements of those ranks."""
        return self._look_up(count, pairs, dtype)[0]

    def _look_up(
        self, count: int, pairs: NDArray[Any], dtype: np.dtype[Any]
    ) -> tuple[NDArray[Any], NDArray[np.int64]]:
        outputs = np.empty(len(pairs), dtype), np.empty(pairs.shape, np.int64)
        parameters = self.method, False, self.probabilities, count
        core.operate(None, "quantile_lookup", (pairs,), outputs, 0, None, parameters)
        return outputs
