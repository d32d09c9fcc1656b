"""Columns of every library and dtype, with each library's own way to sort and to read them."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pytest

BIG = 2**60
GRADES = ["poor", "fair", "good", "best"]
ZONE = "Asia/Tokyo"
TIMES = [dt.datetime(2021, month, 1, 0, 0, 0, month) for month in (9, 2, 5, 11)]
ZONED = [it.replace(tzinfo=dt.UTC) for it in TIMES]
# Values to draw from. The integers reach both ends of their dtype, where no spare key is left.
POOLS = {
    "bool": [True, False],
    "int8": [127, -128, 3, -1],
    "int64": [BIG + 1, BIG, -BIG - 1, 5],
    "full": [2**63 - 1, -(2**63), BIG + 1, BIG],
    "uint64": [2**64 - 1, 0, 2**63 + 1, 2**63],
    "float": [2.5, -np.inf, np.inf, -1.0],
    "text": ["pear", "", "Éclair", "pea"],
    "grades": GRADES,
    "scale": [30, 20, 10, 40],
    "time": TIMES,
    "zoned": ZONED,
    "date": [it.date() for it in TIMES],
    "span": [it - TIMES[2] for it in TIMES],
    "decimal": [Decimal(it) for it in ("1.10", "-3.00", "10.00", "2.50")],
}


class Pandas:
    module = "pandas"

    def dtypes(self, pd):
        yield from [("bool", "boolean"), ("int8", "Int8"), ("int64", "Int64"), ("full", "Int64")]
        yield from [("uint64", "UInt64"), ("float", "Float32"), ("float", "float64")]
        yield from [("text", "string[python]"), ("text", object), ("text", "category")]
        yield from [("time", "M8[us]"), ("zoned", f"datetime64[us, {ZONE}]"), ("date", "period[D]")]
        yield from [(it, pd.CategoricalDtype(POOLS[it], True)) for it in ("grades", "scale")]
        yield "decimal", object

    def make(self, pd, items, dtype):
        return pd.Series(pd.array(items, dtype), dtype=dtype)

    def order(self, column, descending):
        column = column.reset_index(drop=True)
        return column.sort_values(ascending=not descending, kind="stable").index.tolist()


class PandasArrow(Pandas):
    def dtypes(self, pd):
        pa = pytest.importorskip("pyarrow")
        yield "text", "string[pyarrow]"
        yield from [(pool, pd.ArrowDtype(it)) for pool, it in Arrow().plain_dtypes(pa)]


class Polars:
    module = "polars"

    def dtypes(self, pl):
        yield from [("bool", pl.Boolean), ("int8", pl.Int8), ("int64", pl.Int64)]
        yield from [("full", pl.Int64), ("uint64", pl.UInt64), ("float", pl.Float32)]
        yield from [("text", pl.String), ("text", pl.Categorical), ("grades", pl.Enum(GRADES))]
        yield from [("time", pl.Datetime), ("zoned", pl.Datetime("us", ZONE)), ("date", pl.Date)]
        yield from [("span", pl.Duration), ("decimal", pl.Decimal(5, 2))]

    def make(self, pl, items, dtype):
        """Two chunks, of which the first starts within a byte of its bitmaps."""
        first = pl.Series("x", [None] * 3 + items[:12], dtype)[3:]
        return first.append(pl.Series("x", items[12:], dtype))

    def order(self, column, descending):
        table = column.to_frame().with_row_index()
        table = table.sort("x", descending=descending, nulls_last=True, maintain_order=True)
        return table["index"].to_list()


class Arrow:
    module = "pyarrow"

    def plain_dtypes(self, pa):
        yield from [("bool", pa.bool_()), ("int8", pa.int8()), ("int64", pa.int64())]
        yield from [("full", pa.int64()), ("uint64", pa.uint64()), ("float", pa.float32())]
        yield from [("text", pa.string()), ("time", pa.timestamp("us")), ("date", pa.date32())]
        yield from [("zoned", pa.timestamp("us", ZONE)), ("span", pa.duration("us"))]
        yield "decimal", pa.decimal128(5, 2)

    def dtypes(self, pa):
        yield from self.plain_dtypes(pa)
        yield "text", pa.dictionary(pa.int8(), pa.string())
        yield "grades", pa.dictionary(pa.int8(), pa.string(), ordered=True)

    def make(self, pa, items, dtype):
        """A slice, which starts within a byte of its bitmaps."""
        items = [None] * 3 + items
        if getattr(dtype, "ordered", False):
            codes = pa.array([it and GRADES.index(it) for it in items], pa.int8())
            return pa.DictionaryArray.from_arrays(codes, GRADES, ordered=True)[3:]
        return pa.array(items, dtype)[3:]

    def order(self, column, descending):
        pa, pc = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.compute")
        column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        column = column.indices if getattr(column.type, "ordered", False) else column
        return pc.array_sort_indices(column, "descending" if descending else "ascending").tolist()


class ChunkedArrow(Arrow):
    def make(self, pa, items, dtype):
        pieces = items[:2], [], items[2:]
        return pa.chunked_array([Arrow().make(pa, it, dtype) for it in pieces], dtype)


class Masked:
    """NumPy's own order ties masked elements with the greatest, so Python's is the reference."""

    module = "numpy.ma"

    def dtypes(self, module):
        yield from [("bool", "?"), ("int8", "i1"), ("int64", ">i8"), ("full", "i8")]
        yield from [("uint64", "u8"), ("float", "f2"), ("time", "M8[us]"), ("text", "U6")]

    def make(self, module, items, dtype):
        junk = next((it for it in items if it is not None), np.zeros((), dtype)[()])
        data = np.array([junk if it is None else it for it in items], dtype)
        return self.wrap(module, data, np.array([it is None for it in items], bool))

    def wrap(self, module, data, mask):
        return module.array(data, mask=mask)

    def order(self, column, descending):
        items = as_list(column)
        present = [i for i, it in enumerate(items) if it is not None]
        missing = [i for i, it in enumerate(items) if it is None]
        return sorted(present, key=items.__getitem__, reverse=descending) + missing


class AstropyMasked(Masked):
    module = "astropy.utils.masked"

    def wrap(self, module, data, mask):
        return module.Masked(data, mask)


LIBRARIES = [Pandas(), PandasArrow(), Polars(), Arrow(), ChunkedArrow(), Masked(), AstropyMasked()]


def as_list(column):
    """Python's objects for any column or result, with None for a null, a NaN or a NaT."""
    if hasattr(column, "unmasked"):
        column = np.ma.array(column.unmasked, mask=column.mask)
    if hasattr(column, "isna"):
        return [
            None if null else it for it, null in zip(column.tolist(), column.isna(), strict=True)
        ]
    items = column.to_pylist() if hasattr(column, "to_pylist") else None
    if items is None:
        items = column.to_list() if hasattr(column, "to_list") else column.tolist()
    return [None if repr(it) in ("nan", "NaT", "<NA>") else it for it in items]
