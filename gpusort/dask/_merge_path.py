"""The merge path across many runs that lie on different workers.

A span is a range of places in the merged order, so its ends are two diagonals of the merge path.
Searching for a diagonal would take a round trip to every run at each step. Instead, one regular
sample of the runs brackets all the diagonals. A span's task takes the elements inside its outer
brackets, merges them, and drops the few that lie beyond the diagonals, which is exact.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._runs import Order, Run, join


@dataclass(frozen=True)
class MergePath:
    """The steps that merge `run_count` runs, of which every `stride`-th element is sampled.

    If the first n samples in merged order include c from some run, then from ``c * stride`` to
    ``c * stride + stride - 1`` of that run's elements come no later than they do.
    """

    order: Order
    run_count: int
    stride: int
    spans: Sequence[range]

    @classmethod
    def across(cls, lengths: Sequence[int], spans: Sequence[range], order: Order) -> "MergePath":
        """With the stride that makes all the samples as many as the elements that a span drops."""
        return cls(order, len(lengths), max(1, math.isqrt(max(lengths) // 2)), spans)

    def sample(self, run: Run) -> Run:
        """The last element of every stride."""
        return run.piece(slice(self.stride - 1, None, self.stride))

    def bracket(self, *samples: Run) -> NDArray[np.intp]:
        """For each run and each span, the start and stop of a piece that holds the run's share."""
        ends = [(self._samples_before(it), -(-it.stop // self.stride)) for it in self.spans]
        ranks = self.order.ranks(join(samples))
        ranks_by_run = np.split(ranks, np.cumsum([len(it.keys) for it in samples[:-1]], dtype=int))
        counts = np.array([np.searchsorted(it, ends) for it in ranks_by_run])
        return np.asarray(counts * self.stride + (0, self.stride - 1), np.intp)

    def merge(self, span_number: int, *pieces: Run) -> Run:
        """Exactly the elements of a span, from its piece of every run."""
        span = self.spans[span_number]
        start = span.start - self._samples_before(span) * self.stride
        return self.order.merge(*pieces).view(slice(start, start + len(span)))

    def _samples_before(self, span: range) -> int:
        """How many samples are sure to come before a span."""
        return max(0, span.start - self.run_count * (self.stride - 1)) // self.stride


def cut(run_number: int, span_number: int, run: Run, brackets: NDArray[np.intp]) -> Run:
    """The piece that a span needs of a run."""
    return run.piece(slice(*brackets[run_number, span_number]))
