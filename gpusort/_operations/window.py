"""What the filters and the rolling functions share: a window, and the call of the core."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays.array_kind import WithKernels
from .._arrays.locality import Halo, Neighbourhood
from .._arrays.operation import Operation
from .._devices.costs import Work

MAX_CELLS = 2**24  # GS_MAX_WINDOW_CELLS


class Border(IntEnum):
    """What a window finds beyond the ends of an axis, as in csrc/ops/borders.h."""

    REFLECT = 0
    MIRROR = 1
    NEAREST = 2
    WRAP = 3
    CONSTANT = 4
    CUT_OFF = 5


class Statistic(IntEnum):
    """gs_window_statistic."""

    ELEMENT_AT_RANK = 0
    ELEMENT_AT_PERCENTILE = 1
    QUANTILES = 2
    RANK_OF_ELEMENT = 3


class Extent(NamedTuple):
    """A window along one axis: it has `size` cells, of which `before` precede its element."""

    size: int = 1
    before: int = 0
    border: Border = Border.NEAREST


@dataclass(frozen=True)
class Window:
    """The cells around each element from which its result is computed."""

    extents: tuple[Extent, ...]  # One for each axis of the input.
    footprint: NDArray[np.bool_] | None = None  # In the extents' shape. None for all of their box.

    def __post_init__(self) -> None:
        sizes = [extent.size for extent in self.extents]
        if math.prod(sizes) > MAX_CELLS:
            shape = " x ".join(str(size) for size in sizes if size > 1)
            raise ValueError(f"a window may span at most {MAX_CELLS:,} cells, not {shape}")

    @property
    def cells(self) -> int:
        """How many belong to the window."""
        if self.footprint is None:
            return math.prod(extent.size for extent in self.extents)
        return int(np.count_nonzero(self.footprint))

    def parameters(
        self,
        statistic: Statistic,
        *own: Any,
        constant: int = 0,
        skips_nan: bool = True,
        min_count: int = 1,
    ) -> tuple[Any, ...]:
        """Those of the core's operation "windows"; see csrc/ops/windows.h."""
        extents = np.array([field for extent in self.extents for field in extent], np.int64)
        footprint = None if self.footprint is None else self.footprint.ravel()
        return statistic, extents, footprint, constant, skips_nan, min_count, *own


class WindowOperation(Operation):
    """An operation whose every result depends on a window around its element, and nothing else."""

    takes_masks = True

    @abstractmethod
    def window_for(self, shape: tuple[int, ...]) -> Window:
        """The window in an input of this shape. A bad argument is a ValueError."""

    def locality(self, shape: tuple[int, ...]) -> Neighbourhood:
        return Neighbourhood(tuple(map(_halo_of, self.window_for(shape).extents[: len(shape)])))

    def why_on_cpu(self, request: WithKernels) -> str:
        return "" if request.mask is None else "only the CPU skips masked elements in windows"

    def work(self, request: WithKernels) -> Work:
        a, window = request.a, self.window_for(request.a.shape)
        longest_side = max((extent.size for extent in window.extents), default=1)
        results = self.results_per_element
        return Work.of_windows(a, self.name, window.cells, longest_side, results)

    @property
    def results_per_element(self) -> int:
        """How many numbers each window gives."""
        return 1


def _halo_of(extent: Extent) -> Halo:
    before, after = extent.before, extent.size - 1 - extent.before
    # Reflected at a border, either side may reach the other way.
    if extent.border != Border.CUT_OFF:
        before = after = max(before, after)
    return Halo(before, after, extent.border == Border.WRAP)


def plain(a: Any) -> Any:
    """A subclass of ndarray as a plain one, and any other array as it is."""
    return np.asarray(a) if isinstance(a, np.ndarray) else a
