"""polars' Series and DataFrame."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .arrow_layout import read_stream
from .columns import Categories, Ranked, Zoned, column_of_numbers
from .container import Container, Mask
from .missing import replace_missing
from .table import Table, unpack_table

_WIDER_THAN_NUMPYS = ("Int128", "UInt128")


class ZonedSeries(Zoned):
    """Its scalars are Python's datetimes, which have no nanoseconds."""

    def scalar(self, column: Any, position: int, is_element: bool) -> Any:
        """A datetime, unless that would round an element."""
        if is_element and (column.dt.nanosecond()[position] or 0) % 1000:
            raise ValueError(
                "a datetime would round the nanoseconds; pass q as a list, for a Series"
            )
        return column[position]


def unpack(x: Any) -> Container | Table | None:
    """The container of a Series or a DataFrame."""
    if isinstance(x, pl.DataFrame):
        return unpack_table(x, [_unpack_series(it) for it in x.get_columns()], names=x.columns)
    if not isinstance(x, pl.Series):
        return None
    if isinstance(x.dtype, pl.Array | pl.Struct):  # NumPy sees a table in it.
        fields = (x.arr.to_struct() if x.dtype == pl.Array else x).struct.unnest()
        return unpack_table(x, [_unpack_series(it) for it in fields.get_columns()])
    return _unpack_series(x)


def _unpack_series(series: Any) -> Container:
    dtype = series.dtype
    if isinstance(dtype, pl.Categorical | pl.Enum):
        return _unpack_categories(series, dtype)
    if dtype in (pl.Datetime, pl.Duration, pl.Date):
        unit = "D" if dtype == pl.Date else dtype.time_unit
        ticks, mask = _physical(series)
        kind = "m" if dtype == pl.Duration else "M"
        keys = ticks.astype(np.int64, copy=False).view(f"{kind}8[{unit}]")
        if getattr(dtype, "time_zone", None):
            return ZonedSeries(keys, mask, partial(_build, series))
        return Container(keys, mask)
    is_number = dtype.is_integer() or dtype.is_float() or dtype == pl.Boolean
    if is_number and str(dtype) not in _WIDER_THAN_NUMPYS:
        return column_of_numbers(*_physical(series), partial(_build, series))
    return Container(np.asarray(series)) if dtype == pl.Object else _unpack_by_rank(series)


def _physical(series: Any) -> tuple[NDArray[Any], Mask]:
    """The numbers that the series stores, and their mask."""
    stored = series.to_physical()
    if not stored.null_count():
        return stored.to_numpy(), None
    return read_stream(stored.rechunk(), stored.clear().to_numpy().dtype)


def _with_nulls(name: str, keys: NDArray[Any], mask: Mask) -> Any:
    series = pl.Series(name, keys.view(np.int64) if keys.dtype.kind == "M" else keys)
    return series if mask is None else series.set(pl.Series(mask), None)


def _build(like: Any, keys: NDArray[Any], mask: Mask) -> Any:
    return _with_nulls(like.name, keys, mask).cast(like.dtype)


def _unpack_categories(series: Any, dtype: Any) -> Container:
    codes, mask = _physical(series)
    if is_declared := isinstance(dtype, pl.Enum):
        labels, keys = dtype.categories.cast(dtype).alias(series.name), codes
    else:  # Its codes follow the order in which the process first met each label.
        codes = codes if mask is None else replace_missing(codes, mask, 0)
        labels = series.unique().drop_nulls()
        labels = labels.gather(labels.cast(pl.String).arg_sort())
        key_of_code = np.zeros(int(codes.max(initial=0)) + 1, np.min_scalar_type(len(labels)))
        key_of_code[_physical(labels)[0]] = np.arange(len(labels))
        keys = key_of_code.take(codes)

    def build(keys: NDArray[Any], mask: Mask) -> Any:
        return labels.gather(_with_nulls("", keys.astype(np.uint32, copy=False), mask))

    return Categories(keys, mask, build, lambda: None, count=len(labels), is_declared=is_declared)


def _unpack_by_rank(series: Any) -> Container:
    mask = series.is_null().to_numpy()
    is_text = series.dtype in (pl.String, pl.Binary)
    keeps_dtype = (is_text and mask.any()) or str(series.dtype) in _WIDER_THAN_NUMPYS

    def rank() -> Any:
        if mask.all():
            return np.zeros(mask.size, np.uint32)
        return series.rank("dense").fill_null(0).to_numpy()

    def gather(positions: NDArray[Any], nulls: Mask) -> Any:
        taken = series.gather(_with_nulls("", positions, nulls))
        return taken if keeps_dtype else np.asarray(taken)

    def decode() -> Container | None:
        return None if is_text or keeps_dtype else Container(np.asarray(series), mask)

    return Ranked(mask, rank, gather, decode, series.dtype)
