"""Descriptions of the filters and the rolling functions. Their references sort every window."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from .._operations import filters, rolling
from .._testing.inputs import Array, bits_of
from .._testing.oracle import in_native_order
from .description import Call, Description, pick
from .quantiles import QUANTILES

# np.pad's name for each of SciPy's modes.
_PADDINGS = {
    "reflect": "symmetric",
    "mirror": "reflect",
    "nearest": "edge",
    "wrap": "wrap",
    "constant": "constant",
}
_NANQUANTILE = next(it for it in QUANTILES if it.name == "nanquantile")


def _missing(dtype: np.dtype[Any]) -> Array:
    """NaN, NaT, or for want of those, zero."""
    return np.array("NaT" if dtype.kind in "mM" else 0 if dtype.kind in "biu" else np.nan, dtype)


def _is_nan(a: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(a != a)


# Filters ------------------------------------------------------------------------------------------


def _sources(
    shape: tuple[int, ...], size: Any, footprint: Any, mode: Any, origin: Any, axes: Any
) -> Array:
    """For each element, the flat index of each cell of its window; -1 for the constant."""
    axes = np.arange(len(shape)) if axes is None else np.atleast_1d(axes) % len(shape)
    if footprint is None:
        footprint = np.ones(np.broadcast_to(size, len(axes)), bool)
    footprint = np.asarray(footprint, bool)
    padded = np.arange(1, np.prod(shape) + 1).reshape(shape)
    for axis, side, own_mode, shift in zip(
        *np.broadcast_arrays(axes, footprint.shape, mode, origin), strict=True
    ):
        before = side // 2 + shift
        widths = [(before, side - 1 - before) if it == axis else (0, 0) for it in range(len(shape))]
        padded = np.pad(padded, widths, _PADDINGS[own_mode])  # type: ignore[call-overload]
    along: Any = tuple(axes)  # NumPy's annotations allow only one axis.
    boxes: Array = sliding_window_view(padded, footprint.shape, along)
    return boxes[..., footprint] - 1


def _total_order(a: Array) -> Array:
    """Integers in the order of the elements, with -0.0 before 0.0."""
    if a.dtype.kind in "biumM":
        return a if a.dtype.kind in "biu" else a.view(np.int64)
    bits = a.view(f"i{a.itemsize}")
    return np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)


def _expected_filter(
    rank_among: Callable[[Array], Array],
    input: Array,
    size: Any = None,
    footprint: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    axes: Any = None,
    nan_policy: str = "propagate",
) -> Array:
    """`rank_among` gives the rank to pick, from how many cells of each window count."""
    a = in_native_order(np.ma.getdata(input))
    sources = _sources(a.shape, size, footprint, mode, origin, axes)
    cuts_off = nan_policy == "omit" and cval != cval
    is_read = (sources < 0).any() and not cuts_off
    constant = np.array(int(cval) if a.dtype.kind in "mM" and cval == 0 else cval) if is_read else 0
    elements = np.append(bits_of(a), bits_of(np.asarray(constant).astype(a.dtype))).view(a.dtype)
    cells = elements[sources]
    is_absent = np.append(np.ma.getmaskarray(input), cuts_off)[sources]
    is_nan = _is_nan(cells) & ~is_absent
    counts = (~is_absent & ~is_nan).sum(-1)
    order = np.lexsort((_total_order(cells), is_absent | is_nan))
    ranks = np.clip(rank_among(counts), 0, np.maximum(counts - 1, 0))
    result = np.take_along_axis(cells, np.take_along_axis(order, ranks[..., None], -1), -1)[..., 0]
    result[(counts == 0) | (is_nan.any(-1) & (nan_policy != "omit"))] = _missing(a.dtype)
    return np.ma.MaskedArray(result, is_absent.all(-1)) if np.ma.isMaskedArray(input) else result


def _expected_percentiles(input: Array, percentile: float, *args: Any, **options: Any) -> Array:
    share = percentile + 100 if percentile < 0 else percentile
    return _expected_filter(lambda m: (m * share / 100).astype(np.intp), input, *args, **options)


def _expected_medians(input: Array, *args: Any, **options: Any) -> Array:
    return _expected_filter(lambda m: m // 2, input, *args, **options)


def _expected_of_rank(input: Array, rank: int, *args: Any, **options: Any) -> Array:
    return _expected_filter(lambda m: m * (rank < 0) + rank, input, *args, **options)


def _draw_window(a: Array, axis: int | None, rng: Generator) -> dict[str, Any]:
    """Small enough that the reference is quick, and often large enough to need a sorted tile."""
    axes = tuple(range(a.ndim))[-3:] if axis is None or rng.random() < 0.5 else (axis,)
    most = max(min(100.0, 2e6 / a.size) ** (1 / len(axes)), 2)
    sides = rng.integers(1, int(most) + 1, len(axes))
    origin = [int(rng.integers(side)) - side // 2 for side in sides.tolist()]
    window = {"axes": axes, "origin": origin, "mode": [pick(rng, list(_PADDINGS)) for _ in axes]}
    if rng.random() < 0.7:
        return window | {"size": tuple(sides.tolist())}
    footprint = rng.random(sides.tolist()) < 0.7
    footprint.flat[rng.integers(footprint.size)] = True
    return window | {"footprint": footprint}


def _rehearse(function: Callable[..., Any], a: Any, **options: Any) -> Any:
    if options.get("footprint") is None:
        options.setdefault("size", 3)
    return function(a, **options)


def _draw_medians(a: Array, axis: int | None, rng: Generator) -> Call:
    return Call(a, **_draw_window(a, axis, rng), nan_policy=pick(rng, ("omit", "propagate")))


def _draw_percentiles(a: Array, axis: int | None, rng: Generator) -> Call:
    return Call(a, float(rng.integers(-100, 101)), **_draw_medians(a, axis, rng).options)


def _draw_of_rank(a: Array, axis: int | None, rng: Generator) -> Call:
    window = _draw_window(a, axis, rng)
    cells = np.prod(window["size"]) if "size" in window else window["footprint"].sum()
    return Call(a, int(rng.integers(-cells, cells)), **window)


# Rolling functions --------------------------------------------------------------------------------


def rolling_windows(
    a: Array, window: int, axis: int = -1, min_periods: int | None = None, center: bool = False
) -> tuple[Array, Array]:
    """Each element's window along a new last axis, and which cells count. If too few, none do."""
    data, length = in_native_order(np.ma.getdata(a)), a.shape[axis]
    before = window // 2 if center else window - 1
    steps = np.arange(-min(before, length), min(window - before, length))
    places = np.arange(length)[:, None] + steps
    cells, counts = (
        np.moveaxis(np.take(it, places, axis, mode="clip"), axis % a.ndim + 1, -1)
        for it in (data, ~np.ma.getmaskarray(a) & ~_is_nan(data))
    )
    is_inside = (places >= 0) & (places < length)
    counts &= is_inside.reshape(length, *[1] * (a.ndim - 1 - axis % a.ndim), -1)
    least = window if min_periods is None else min_periods
    return cells, counts & (counts.sum(-1, keepdims=True) >= least)


def _as_nanquantile(a: Array, q: Any, *args: Any, method: str = "linear", **options: Any) -> Call:
    cells, counts = rolling_windows(a, *args, **options)
    cells = cells.astype(np.float64) if cells.dtype.kind in "biu" else cells
    return Call(np.where(counts, cells, _missing(cells.dtype)), q, axis=-1, method=method)


def _as_median(a: Array, *args: Any, **options: Any) -> Call:
    return _as_nanquantile(a, 0.5, *args, **options)


def _expected_quantiles(restate: Callable[..., Call], *args: Any, **options: Any) -> Any:
    plain = restate(*args, **options)
    return _NANQUANTILE.reference(*plain.args, **plain.options)


def _quantiles_agree(restate: Callable[..., Call], arguments: Call, got: Any, want: Any) -> None:
    _NANQUANTILE.agree(restate(*arguments.args, **arguments.options), got, want)


def _expected_ranks(
    a: Array, *args: Any, method: str = "average", descending: bool = False, **options: Any
) -> Array:
    cells, counts = rolling_windows(a, *args, **options)
    own = cells[..., -1:]
    with np.errstate(invalid="ignore"):
        least = ((cells > own if descending else cells < own) & counts).sum(-1) + 1
        most = least - 1 + ((cells == own) & counts).sum(-1)
    ranks = {"average": (least + most) / 2, "min": least, "max": most}[method]
    return np.where(counts[..., -1], ranks, np.nan)


def _draw_span(a: Array, axis: int | None, rng: Generator) -> dict[str, Any]:
    longest = max(min(pick(rng, (8, 60, 600)), 2_000_000 // a.size), 2)
    window = int(rng.integers(1, longest + 1))
    min_periods = pick(rng, (None, 1, int(rng.integers(window + 1))))
    return {"window": window, "axis": -1 if axis is None else axis, "min_periods": min_periods}


def _draw_rolling_medians(a: Array, axis: int | None, rng: Generator) -> Call:
    return Call(a, **_draw_span(a, axis, rng), center=pick(rng, (False, True)))


def _draw_rolling_quantiles(a: Array, axis: int | None, rng: Generator) -> Call:
    plain = _NANQUANTILE.draw(a, axis, rng)
    span = _draw_rolling_medians(a, axis, rng).options
    return Call(*plain.args, **span, method=plain.options["method"])


def _draw_rolling_ranks(a: Array, axis: int | None, rng: Generator) -> Call:
    method, descending = pick(rng, rolling.RANK_METHODS), pick(rng, (False, True))
    return Call(a, **_draw_span(a, axis, rng), method=method, descending=descending)


WINDOWS = (
    Description(
        filters.median_filter,
        example=lambda a, axis: Call(a, size=5),
        draw=_draw_medians,
        reference=_expected_medians,
        rehearse=partial(_rehearse, filters.median_filter),
    ),
    Description(
        filters.percentile_filter,
        example=lambda a, axis: Call(a, 20, size=5),
        draw=_draw_percentiles,
        reference=_expected_percentiles,
        rehearse=partial(_rehearse, filters.percentile_filter, percentile=50),
    ),
    Description(
        filters.rank_filter,
        example=lambda a, axis: Call(a, 1, size=5),
        draw=_draw_of_rank,
        reference=_expected_of_rank,
        rehearse=partial(_rehearse, filters.rank_filter, rank=0),
    ),
    Description(
        rolling.rolling_median,
        example=lambda a, axis: Call(a, min(21, a.shape[axis]), axis=axis),
        draw=_draw_rolling_medians,
        reference=partial(_expected_quantiles, _as_median),
        agree=partial(_quantiles_agree, _as_median),
        rehearse=partial(rolling.rolling_median, window=21),
    ),
    Description(
        rolling.rolling_quantile,
        example=lambda a, axis: Call(a, 0.9, min(21, a.shape[axis]), axis=axis),
        draw=_draw_rolling_quantiles,
        reference=partial(_expected_quantiles, _as_nanquantile),
        agree=partial(_quantiles_agree, _as_nanquantile),
        rehearse=partial(rolling.rolling_quantile, q=0.5, window=21),
    ),
    Description(
        rolling.rolling_rank,
        example=lambda a, axis: Call(a, min(21, a.shape[axis]), axis=axis),
        draw=_draw_rolling_ranks,
        reference=_expected_ranks,
        rehearse=partial(rolling.rolling_rank, window=21),
    ),
)
