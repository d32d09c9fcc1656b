"""Serves the filters: their NaN policies, masks and outputs."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays.array_kind import WithKernels
from .._extension import core
from .filter_window import Placement, constant_bits, is_nan
from .quantiles import quantile
from .window import Border, Statistic, Window, WindowOperation, plain


@dataclass
class Filter(WindowOperation):
    """Picks one element of each window."""

    name: str
    placement: Placement
    cval: Any
    nan_policy: str = "propagate"
    dtype: np.dtype[Any] | None = None  # Of the result, if it is not the input's or `out`'s.
    has_output: bool = False  # A dtype or an array, to which the caller wants the elements cast.

    is_statistic = True
    in_input_units = ("cval",)

    @property
    def picks(self) -> bool:
        return not self.has_output

    @property
    def skips_nan(self) -> bool:
        return self.nan_policy == "omit"

    @abstractmethod
    def choice(self, request: WithKernels, window: Window) -> tuple[Statistic, float]:
        """Which element to pick, as the core takes it."""

    def window_for(self, shape: tuple[int, ...]) -> Window:
        return self.placement.window(len(shape), cuts_off=self.skips_nan and is_nan(self.cval))

    def serve(self, request: WithKernels) -> tuple[Any]:
        a = plain(request.a)
        dtype = a.dtype.newbyteorder("=")
        window = self.window_for(a.shape)
        needs_constant = any(extent.border == Border.CONSTANT for extent in window.extents)
        parameters = window.parameters(
            *self.choice(request, window),
            constant=constant_bits(self.cval, dtype) if needs_constant else 0,
            skips_nan=self.skips_nan,
        )
        # A trial cast fills in a string's length or a time's unit, if none is given.
        wanted = dtype if self.dtype is None else np.empty(0, dtype).astype(self.dtype).dtype
        wanted = getattr(request.out, "dtype", wanted)
        output = request.output(a, a.shape, wanted, "K")
        if self.nan_policy == "raise":
            _refuse_nan(a, request.mask)
        mask = request.mask
        if mask is None and _may_be_empty(window):
            if request.is_masked:
                mask = np.broadcast_to(False, a.shape)
            elif dtype.kind in "biu":
                _refuse_empty_windows(window, a)

        if wanted == dtype:
            a, result = request.apart_from_out(a), output
        else:
            result = request.blank(a.shape, dtype)
        mask = None if mask is None else _with_an_axis(request.apart_from_out(mask))
        request.operate("windows", [_with_an_axis(a), mask], [_with_an_axis(result)], parameters)
        request.result_mask = False if mask is None else _hidden_results(window, mask, result)
        if result is not output:
            if output.dtype.kind in "biu" and np.any(request.result_mask):
                result[request.result_mask] = 0  # The cast would warn of the NaN that is hidden.
            request.cast_into(result, output)
        return (output,)


@dataclass
class PercentileFilter(Filter):
    percentile: float = field(kw_only=True)

    def choice(self, request: WithKernels, window: Window) -> tuple[Statistic, float]:
        return Statistic.ELEMENT_AT_PERCENTILE, self.percentile


@dataclass
class RankFilter(Filter):
    rank: int = field(kw_only=True)

    def choice(self, request: WithKernels, window: Window) -> tuple[Statistic, float]:
        if request.is_masked:
            raise TypeError(
                "rank_filter takes no masked array, whose windows differ in size; "
                "percentile_filter does"
            )
        cells = window.cells
        if not -cells <= self.rank < cells:
            raise ValueError(
                f"rank must be from {-cells} to {cells - 1} in a window of {cells} cells, "
                f"not {self.rank}"
            )
        return Statistic.ELEMENT_AT_RANK, self.rank % cells


def _with_an_axis(a: Any) -> Any:
    return a if a.ndim else a.reshape(1)


def _refuse_nan(a: Any, mask: NDArray[np.bool_] | None) -> None:
    """Any NaN spoils a quantile, which finds one wherever the array is, and with no copy."""
    if a.size and a.dtype.kind not in "biu":
        counted = a if mask is None else np.ma.MaskedArray(a, mask)
        greatest = quantile(counted, 1, method="higher")
        if not np.ma.is_masked(greatest) and is_nan(np.asarray(greatest)[()]):
            raise ValueError("The input contains nan values, which nan_policy='raise' forbids")


def _may_be_empty(window: Window) -> bool:
    """Whether a border can cut off all of a window. It never cuts off the window's own element."""
    own_cell = tuple(extent.before for extent in window.extents)
    is_cut_off = any(extent.border == Border.CUT_OFF for extent in window.extents)
    return is_cut_off and window.footprint is not None and not window.footprint[own_cell]


def _empty_windows(window: Window, counts: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where a window has no cell that counts: the opposite of a maximum filter of `counts`."""
    found = np.empty_like(counts, order="K")
    parameters = window.parameters(Statistic.ELEMENT_AT_PERCENTILE, 100, constant=1)
    core.operate(None, "windows", (counts,), (found,), 0, None, parameters)
    return np.logical_not(found, out=found)


def _refuse_empty_windows(window: Window, a: Any) -> None:
    if _empty_windows(window, np.broadcast_to(True, a.shape)).any():
        raise ValueError(
            f"some windows lie wholly outside the array, and {a.dtype} has no NaN to give for "
            "them; convert the input to floats, or use another mode"
        )


def _hidden_results(window: Window, mask: NDArray[np.bool_], result: NDArray[Any]) -> Any:
    """The result's mask. The core gives NaN, NaT or 0 for an empty window, so few need a search."""
    with np.errstate(invalid="ignore"):
        may_have_any = not result.all() if result.dtype.kind in "biu" else (result != result).any()
    return may_have_any and _empty_windows(window, ~mask).reshape(result.shape)
