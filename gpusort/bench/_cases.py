"""What is timed."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._arrays.ragged import check_ragged, read_offsets
from .._catalog.quantiles import STATISTICS
from .._testing import inputs
from .._testing.inputs import Array

SORTS = ("sort", "argsort", "sort_with_indices", "sort_by_key", "top_k")
RAGGED_OPERATIONS = (*SORTS, *STATISTICS, "rankdata")
OPERATIONS = (*RAGGED_OPERATIONS, "lexsort", "unique", "fill")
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
            if self.op not in RAGGED_OPERATIONS:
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

    def labels(self) -> Array:
        """Integers of 16 values: lexsort's primary key, and what sort_by_key carries."""
        return _elements(self.size, "int32", "few_values").reshape(self.shape)


@lru_cache(maxsize=4)
def _elements(size: int, dtype: str, pattern: str) -> Array:
    return inputs.make(size, dtype, pattern)


def forget_inputs() -> None:
    """Free the generated inputs."""
    _elements.cache_clear()
