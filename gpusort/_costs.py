"""A small model of how long a sort of a NumPy array takes on the CPU and on a GPU."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from numpy.typing import NDArray


class Work(NamedTuple):
    """What the time of a sort depends on."""

    elements: int
    length: int  # Of a row.
    itemsize: int
    with_indices: bool
    strided: bool  # Whether a row's elements are apart in memory.

    @classmethod
    def of(cls, a: NDArray[Any], axis: int, with_indices: bool) -> Self:
        """The work of sorting `a` along `axis`."""
        strided = abs(a.strides[axis]) > a.itemsize
        return cls(a.size, a.shape[axis], a.itemsize, with_indices, strided)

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
    """The model's constants, in seconds."""

    # The CPU: one thread, AVX-512.
    cpu_per_element: float = 0.5e-9
    cpu_per_strided_element: float = 1.5e-9
    cpu_per_byte_level: float = 0.025e-9
    # NumPy's selection of a median, on a long row.
    selection_per_element: float = 12e-9
    # The GPU.
    gpu_per_call: float = 60e-6
    gpu_per_byte_level: float = 0.0006e-9
    link_per_byte: float = 1 / 27e9
    # Opening the device and building its first pipelines.
    start_up: float = 1.5
    # The host's memory: a copy to or from pinned memory on one thread, and the most that any
    # number of threads gain over one.
    copy_per_byte: float = 1 / 4e9
    most_copy_speed_up: float = 7.0

    def cpu_seconds(self, work: Work, threads: int, isa: str) -> float:
        """The expected time of the CPU backend."""
        per_element = self.cpu_per_strided_element if work.strided else self.cpu_per_element
        if work.itemsize > 1:  # Bytes are counted, not merged.
            key_bytes = min(work.key_bytes, 8)  # An index is packed into its key.
            per_element += self.cpu_per_byte_level * _ISA_SLOWNESS[isa] * key_bytes * work.levels
        return work.elements * per_element / _useful_threads(work, threads)

    def gpu_seconds(self, work: Work, threads: int) -> float:
        """The expected time of a GPU that is already open, transfers included."""
        host_bytes = work.itemsize + (8 if work.with_indices else work.itemsize)
        link_bytes = work.itemsize + (4 if work.with_indices else work.itemsize)
        speed_up = min(_useful_threads(work, threads), self.most_copy_speed_up)
        host = self.copy_per_byte * host_bytes / speed_up
        device = self.link_per_byte * link_bytes / 2
        device += self.gpu_per_byte_level * work.key_bytes * work.levels
        # Copies overlap the device's work only where there are many batches of rows.
        overlaps = work.elements * work.itemsize > _BATCH_BYTES and work.elements > 8 * work.length
        per_element = max(host, device) if overlaps else host + device
        return self.gpu_per_call + work.elements * per_element


_ISA_SLOWNESS = {"avx512": 1.0, "avx2": 2.3, "neon": 3.5, "scalar": 15.0}
_BATCH_BYTES = 1 << 26
_ELEMENTS_PER_THREAD = 1 << 15


def _useful_threads(work: Work, threads: int) -> float:
    return max(1.0, min(threads, work.elements / _ELEMENTS_PER_THREAD))
