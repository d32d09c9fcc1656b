"""pyarrow's arrays and tables, and the columns of pandas that hold them.

Buffers are read and made directly. pyarrow's own conversions turn integers with a null into floats,
and import pandas.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .arrow_layout import read_buffer, read_nulls
from .columns import Categories, Coded, Column, Ranked, Zoned, column_of_numbers
from .container import Container, Mask, mask_if_any
from .missing import replace_missing
from .table import Table, unpack_table

Wrap: TypeAlias = Callable[[Any], Any]  # Puts an Arrow array in the class that the user gave.

_KEY_DTYPES = {pa.from_numpy_dtype(it): np.dtype(it) for it in "?bhiqBHIQefd"}
_KEY_DTYPES |= {pa.date32(): np.dtype("M8[D]"), pa.date64(): np.dtype("M8[ms]")}
_TEXT = {pa.string(), pa.large_string(), pa.binary(), pa.large_binary()}
_VIEWS = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}


def unpack(x: Any) -> Container | Table | None:
    """The container of an array, a chunked array or a table."""
    if isinstance(x, pa.Table | pa.RecordBatch):
        return unpack_table(x, [unpack_column(it) for it in x.columns], names=x.column_names)
    return unpack_column(x) if isinstance(x, pa.Array | pa.ChunkedArray) else None


def unpack_column(column: Any, wrap: Wrap | None = None) -> Container:
    """The container of an array or a chunked array. `wrap` is for pandas."""
    kind = column.type
    if pa.types.is_run_end_encoded(kind):
        return unpack_column(pc.run_end_decode(column), wrap)
    if pa.types.is_dictionary(kind):
        return _unpack_dictionary(_in_one_piece(column), wrap or _as_it_is)
    dtype = _key_dtype(kind)
    if dtype is None:
        return _unpack_by_rank(column, wrap or _as_it_is)
    array = _in_one_piece(column)
    keys, mask = _read(array, dtype), _nulls(array)

    def build(keys: NDArray[Any], mask: Mask) -> Any:
        return (wrap or _as_it_is)(_build(kind, keys, mask))

    if getattr(kind, "tz", None):
        return Zoned(keys, mask, build)
    if wrap and pa.types.is_date(kind):  # pandas converts dates to objects.
        return Column(keys, mask, lambda keys, mask: np.asarray(build(keys, mask)))
    return column_of_numbers(keys, mask, build)


def _as_it_is(array: Any) -> Any:
    return array


def _key_dtype(kind: Any) -> np.dtype[Any] | None:
    if pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        return np.dtype(f"{'M' if pa.types.is_timestamp(kind) else 'm'}8[{kind.unit}]")
    return None if isinstance(kind, pa.BaseExtensionType) else _KEY_DTYPES.get(kind)


def _in_one_piece(column: Any) -> Any:
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks < 2:
        return column.chunk(0) if column.num_chunks else pa.nulls(0, column.type)
    return pa.concat_arrays(column.chunks)  # It also unifies their dictionaries.


def _nulls(array: Any) -> Mask:
    return read_nulls(array.buffers()[0], array.offset, len(array)) if array.null_count else None


def _read(array: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    if not len(array):
        return np.empty(0, dtype)
    stored = np.dtype(np.int32) if array.type == pa.date32() else dtype
    data = read_buffer(array.buffers()[1], stored, array.offset, len(array))
    return data.astype(dtype, copy=False)


def _build(kind: Any, keys: NDArray[Any], mask: Mask) -> Any:
    if keys.dtype.kind == "b":
        keys_as_stored = np.packbits(keys, bitorder="little")
    elif kind == pa.date32():
        keys_as_stored = keys.astype(np.int32)
    else:
        keys_as_stored = np.ascontiguousarray(keys).view(np.uint8)
    validity = None if mask is None else pa.py_buffer(np.packbits(~mask, bitorder="little"))
    return pa.Array.from_buffers(kind, len(keys), [validity, pa.py_buffer(keys_as_stored)])


def _take(column: Any, positions: NDArray[Any], mask: Mask = None) -> Any:
    indices = _build(pa.int64(), positions.astype(np.int64, copy=False), mask)
    return _in_one_piece(_without_views(column).take(indices)).cast(column.type)


def _without_views(column: Any) -> Any:
    """Arrow can neither rank nor take views of strings."""
    return column.cast(_VIEWS[str(column.type)]) if str(column.type) in _VIEWS else column


def _unpack_by_rank(column: Any, wrap: Wrap) -> Container:
    mask = _read(_in_one_piece(column.is_null()), np.dtype(bool))
    is_text = column.type in _TEXT or str(column.type) in _VIEWS

    def rank() -> NDArray[Any]:
        if mask.all():
            return np.zeros(mask.size, np.int64)
        try:
            ranks = pc.rank(_without_views(column), tiebreaker="dense")
        except (pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
            raise TypeError(f"Arrow has no order for a column of {column.type}") from error
        return _read(ranks, np.dtype(np.int64))

    def gather(positions: NDArray[Any], nulls: Mask) -> Any:
        taken = wrap(_take(column, positions, nulls))
        return taken if is_text and mask.any() else np.asarray(taken)

    def decode() -> Container | None:
        return None if is_text else Container(np.asarray(wrap(column)), mask)

    return Ranked(mask, rank, gather, decode, column.type)


def _unpack_dictionary(array: Any, wrap: Wrap) -> Container:
    kind, labels = array.type, unpack_column(array.dictionary)
    codes, mask = _read(array.indices, _KEY_DTYPES[kind.index_type]), _nulls(array.indices)
    if mask is not None:
        codes = replace_missing(codes, mask, 0)
    if labels.mask is not None:  # A label may itself be null.
        mask = mask_if_any(labels.mask[codes] | (False if mask is None else mask))
    keys, code_of_key = codes, None
    if not kind.ordered and labels.shape[0]:
        _, code_of_key, key_of_code = np.unique(labels.sort_keys(), True, True)
        keys = key_of_code.astype(codes.dtype).take(codes)

    def build(keys: NDArray[Any], mask: Mask) -> Any:
        found = keys if code_of_key is None else code_of_key.take(keys, mode="clip")
        indices = _build(kind.index_type, found.astype(codes.dtype, copy=False), mask)
        return wrap(pa.DictionaryArray.from_arrays(indices, array.dictionary, ordered=kind.ordered))

    count = labels.shape[0] if code_of_key is None else len(code_of_key)
    decode = partial(_decode, array, labels)
    return Categories(keys, mask, build, decode, count=count, is_declared=kind.ordered)


def _decode(array: Any, labels: Container) -> Container | None:
    is_text = isinstance(labels, Coded) and labels.decode() is None
    return None if is_text else unpack_column(array.dictionary_decode())
