"""A small model of how long a sort of a NumPy array takes on the CPU and on a GPU."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from numpy.typing import NDArray

_ISA_SLOWNESS = {"avx512": 1.0, "avx2": 1.7, "neon": 2.5, "scalar": 8.0}
_CACHED_LEVELS = 18  # Runs of up to 2**18 elements are merged within the cache.
_CANDIDATES = 8  # The elements that the CPU's top-k sorts for each that it keeps.
# The fewest elements for which another thread is worth waking.
_SORTING_SHARE = 1 << 15
_COPYING_SHARE = 1 << 19
# For Work.window_steps, fitted to benchmarks/gpu_windows.py.
_WINDOW_CELL_STEPS = 3
_WINDOW_LINE_STEPS = 10
_SORTED_TILE_STEPS = 200


class Work(NamedTuple):
    """What the time of a sort depends on."""

    elements: int
    length: int  # Of a row.
    itemsize: int
    with_indices: bool
    strided: bool  # Whether a row's elements are apart in memory.
    kept: int = 0  # top_k's k, or 0 if whole rows are wanted.
    outputs: int = 1
    operation: str = "sort"  # "auto" learns each operation's times apart from the others'.
    # The work for each element of a window function, in bytes taken through one level of merging.
    # It stands in for the merging of rows. 0 for anything else.
    window_steps: int = 0

    @classmethod
    def of(
        cls, a: NDArray[Any], axis: int, with_indices: bool, kept: int = 0, outputs: int = 1
    ) -> Self:
        """The work of sorting `a` along `axis`."""
        strided = abs(a.strides[axis]) > a.itemsize
        return cls(a.size, a.shape[axis], a.itemsize, with_indices, strided, kept, outputs)

    @classmethod
    def of_windows(
        cls, a: NDArray[Any], operation: str, cells: int, longest_side: int, outputs: int
    ) -> Self:
        """The work of a filter or a rolling function, whose windows have that many cells.

        On either backend, a small window costs by its cells. A larger one costs the sort of its
        tile, and then by its lines.
        """
        sorted_steps = _SORTED_TILE_STEPS + _WINDOW_LINE_STEPS * outputs * cells // longest_side
        steps = min(_WINDOW_CELL_STEPS * cells, sorted_steps) * max(a.itemsize // 4, 1)
        return cls(a.size, 1, a.itemsize, False, False, 0, outputs, operation, steps)

    @property
    def kept_share(self) -> float:
        """The fraction of the elements that are kept."""
        return min(self.kept / self.length, 1) if self.kept else 1

    @property
    def key_bytes(self) -> int:
        """The bytes that a merge moves for each element."""
        return max(self.itemsize, 4) + 4 * self.with_indices

    @property
    def levels(self) -> float:
        """How many times the runs double."""
        return math.log2(self.length or 1)


@dataclass(frozen=True)
class Costs:
    """The model's constants, in seconds. Tuning files refer to them by name.

    The defaults are fitted to `benchmarks/host.py --sections auto` on Xeons with an H200, whose
    threads differed in speed by up to two times.
    """

    # One thread of the CPU, with AVX-512.
    cpu_per_element: float = 1.1e-9
    cpu_per_strided_element: float = 1.9e-9
    cpu_per_dropped_element: float = 0.2e-9  # One that top-k only has to look at.
    cpu_per_byte_level: float = 0.04e-9
    cpu_per_uncached_byte_level: float = 0.15e-9  # On top, once the runs outgrow the cache.
    copy_per_byte: float = 0.14e-9  # To or from pinned memory.
    # The GPU.
    gpu_per_call: float = 70e-6
    gpu_per_byte_level: float = 0.17e-12
    link_per_byte: float = 33e-12  # On top of the host's copy.
    start_up: float = 1.5  # Opening the device and building its first pipelines.

    @classmethod
    def untuned(cls, kind: str) -> Self:
        """A cautious assumption, not a measurement, about a GPU that no tuning entry covers."""
        if kind == "discrete":
            return cls(gpu_per_byte_level=2e-12, link_per_byte=80e-12)
        return cls(gpu_per_byte_level=20e-12)

    def cpu_seconds(self, work: Work, threads: int, isa: str) -> float:
        """The expected time of the CPU backend."""
        per_element = self.cpu_per_strided_element if work.strided else self.cpu_per_element
        if work.itemsize > 1:  # Bytes are counted, not merged.
            per_byte = self.cpu_per_byte_level * _ISA_SLOWNESS[isa] * work.levels
            per_byte += self.cpu_per_uncached_byte_level * max(work.levels - _CACHED_LEVELS, 0)
            per_element += per_byte * min(work.key_bytes, 8)  # An index is packed into its key.
        per_element += self.cpu_per_byte_level * _ISA_SLOWNESS[isa] * work.window_steps
        sorted_share = min(_CANDIDATES * work.kept_share, 1)
        per_dropped = self.cpu_per_strided_element if work.strided else self.cpu_per_dropped_element
        per_element = sorted_share * per_element + (1 - sorted_share) * per_dropped
        return work.elements * per_element / _speed_up(threads, work.elements / _SORTING_SHARE)

    def host_copy_per_byte(self, elements: int, threads: int) -> float:
        """The expected time for each byte that the threads copy to or from pinned memory."""
        return self.copy_per_byte / _speed_up(threads, elements / _COPYING_SHARE)

    def gpu_seconds(self, work: Work, threads: int) -> float:
        """The expected time of a GPU that is already open, transfers included."""
        value_bytes = work.itemsize * (work.outputs - work.with_indices)
        host_bytes = work.itemsize + work.kept_share * (value_bytes + 8 * work.with_indices)
        link_bytes = work.itemsize + work.kept_share * (value_bytes + 4 * work.with_indices)
        per_element = (
            self.host_copy_per_byte(work.elements, threads) * host_bytes
            + self.link_per_byte * link_bytes
            + self.gpu_per_byte_level * (work.key_bytes * work.levels + work.window_steps)
        )
        return self.gpu_per_call + work.elements * per_element


def _speed_up(threads: int, shares: float) -> float:
    """What threads gain on work that divides into `shares`: about 3 times on 4, and 10 on 16."""
    return math.pow(max(1, min(threads, shares)), 0.82)
