"""What is timed, and what its result has to be."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._arrays.ragged import check_ragged, read_offsets
from .._functions.explain import STATISTICS
from .._testing import inputs, oracle, steps
from .._testing.inputs import Array

OPERATIONS: tuple[str, ...] = ("sort", "argsort", "fill", "sort_with_indices", "top_k", *STATISTICS)
OPERATIONS += ("rankdata", "lexsort", "unique")
FILL_VALUE = 3
QUANTILES = (0.1, 0.5, 0.9)


@dataclass(frozen=True, eq=False)
class Case:
    """One operation on one input, which is generated from `pattern` unless it is `given`."""

    op: str
    shape: tuple[int, ...]
    axis: int = -1
    dtype: str = "float32"
    pattern: str = "random"
    k: int = 10  # For top_k.
    given: Array | None = field(default=None, repr=False)
    offsets: Array | None = field(default=None, repr=False)  # Of ragged rows.

    def __post_init__(self) -> None:
        if self.op not in OPERATIONS:
            raise ValueError(f"op must be one of {', '.join(OPERATIONS)}, not {self.op!r}")
        if min(self.shape, default=0) < 1:
            raise ValueError(f"a shape needs one or more positive lengths, not {self.shape}")
        if self.offsets is not None:
            if self.op in ("fill", "lexsort", "unique"):
                raise ValueError(f"{self.op} takes no offsets")
            check_ragged(np.empty(self.shape, []), self.axis, self.offsets)
            object.__setattr__(self, "offsets", read_offsets(self.offsets, self.size, None)[0])
        object.__setattr__(self, "axis", normalize_axis_index(self.axis, len(self.shape)))
        object.__setattr__(self, "k", min(self.k, self.shape[self.axis]))

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def label(self) -> str:
        """The case in a few words."""
        words = [f"top_{self.k}" if self.op == "top_k" else self.op, self.dtype]
        words.append("x".join(map(str, self.shape)))
        if len(self.shape) > 1 and self.op not in ("fill", "unique"):
            words.append(f"axis {self.axis}")
        if self.offsets is not None:
            words.append(f"in {len(self.offsets) - 1} rows")
        if self.pattern != "random":
            words.append(self.pattern)
        return " ".join(words)

    @property
    def arguments(self) -> tuple[Any, ...]:
        """Those that follow the array, for a statistic."""
        if "percentile" in self.op:
            return ([100 * q for q in QUANTILES],)
        return (QUANTILES,) if "quantile" in self.op else ()

    def input(self) -> Array:
        """The array to work on. Cases share it, so nothing may write to it."""
        if self.given is not None:
            return self.given
        return _elements(self.size, self.dtype, self.pattern).reshape(self.shape)

    def primary_key(self) -> Array:
        """For lexsort, whose other key is the input."""
        return _elements(self.size, "int32", "few_values").reshape(self.shape)

    def expected(self) -> Any:
        """NumPy's result; for an operation that returns values and indices, the indices."""
        a = self.input()
        if self.op == "fill":
            filled = np.empty_like(a)
            filled.fill(FILL_VALUE)
            return filled
        if self.op in STATISTICS:
            return self.by_numpy(lambda a, axis: getattr(np, self.op)(a, *self.arguments, axis))(a)
        if self.op == "rankdata":
            return steps.expected_ranks(a, "ordinal", self.axis, self.offsets, omits=True)
        if self.op == "lexsort":
            return np.lexsort((a, self.primary_key()), self.axis)
        if self.op == "unique":
            return np.unique(a, return_inverse=True)
        if self.offsets is not None:
            order = oracle.ragged_order(a, self.offsets, descending=self.op == "top_k")
            if self.op == "top_k":
                return order[oracle.kept_places(self.offsets, self.k)]
            return a[order] if self.op == "sort" else order
        if self.op == "sort":
            return by_row_blocks(np.sort, a, self.axis, a.dtype)
        order = by_row_blocks(
            lambda rows, axis: oracle.stable_order(rows, axis, descending=self.op == "top_k"),
            *(a, self.axis, np.dtype(np.intp)),
        )
        return order.take(np.arange(self.k), self.axis) if self.op == "top_k" else order

    def by_numpy(self, function: Callable[[Array, int], Any]) -> Callable[[Array], Any]:
        """A call of `function(a, axis)`; for ragged rows, of a loop over them."""
        if self.offsets is None:
            return lambda a: function(a, self.axis)
        return partial(self._loop, function)

    def _loop(self, function: Callable[[Array, int], Any], a: Array) -> Any:
        assert self.offsets is not None
        bounds = [it for it in pairwise(self.offsets.tolist()) if it[0] < it[1]]
        results = [function(a[start:end], 0) for start, end in bounds]
        if self.op in STATISTICS:
            found = np.stack(results, -1)
            missing = np.array("NaT", a.dtype) if a.dtype.kind in "mM" else np.float16("nan")
            filled = np.diff(self.offsets) > 0
            return np.where(filled, found[..., filled.cumsum() - 1], missing)
        if self.op not in ("argsort", "sort_with_indices", "top_k"):
            return np.concatenate(results)
        values, indices = ([], results) if self.op == "argsort" else zip(*results, strict=True)
        order = np.concatenate([it + start for it, (start, _) in zip(indices, bounds, strict=True)])
        return (np.concatenate(values), order) if values else order

    def check(self, got: Any, want: Any, exact_ties: bool = True) -> None:
        """Raise AssertionError unless `got` agrees with `want`, the result of `expected`."""
        if self.op in STATISTICS:
            np.testing.assert_allclose(got, want, rtol=1e-3 if self.dtype == "float16" else 1e-5)
        elif self.op == "unique":
            _assert_equal(got[0], want[0])
            _assert_equal(got[1], want[1])
        elif self.op in ("sort", "fill", "rankdata", "lexsort") or (
            self.op == "argsort" and exact_ties
        ):
            _assert_equal(got, want)
        elif self.op == "argsort":
            _assert_equal(self._take(got), self._take(want))
        else:
            _assert_equal(got[0], self._take(want))
            if exact_ties:
                _assert_equal(got[1], want)

    def _take(self, indices: Array) -> Array:
        return np.take_along_axis(self.input(), indices, self.axis)


def _assert_equal(got: Array, want: Array) -> None:
    if not np.array_equal(got, want):  # Far quicker than the next line, but blind to NaN.
        np.testing.assert_array_equal(got, want)


@lru_cache(maxsize=4)
def _elements(size: int, dtype: str, pattern: str) -> Array:
    return inputs.make(size, dtype, pattern)


def forget_inputs() -> None:
    """Free the generated inputs."""
    _elements.cache_clear()


def by_row_blocks(
    function: Callable[[Array, int], Array],
    a: Array,
    axis: int,
    dtype: np.dtype[Any],
    threads: int = os.cpu_count() or 1,
) -> Array:
    """`function(a, axis)`, which gives an array of `a`'s shape, on blocks of rows in parallel."""
    outer, inner = math.prod(a.shape[:axis]), math.prod(a.shape[axis + 1 :])
    rows = a.reshape(outer, a.shape[axis], inner)
    result = np.empty(rows.shape, dtype)
    across = 0 if outer >= inner else 2
    count = min(threads, rows.shape[across])

    def run(block: Array, target: Array) -> None:
        target[...] = function(block, 1)

    with ThreadPoolExecutor(count) as pool:
        list(pool.map(run, *(np.array_split(whole, count, across) for whole in (rows, result))))
    return result.reshape(a.shape)
