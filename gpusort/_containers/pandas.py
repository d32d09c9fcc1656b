"""pandas' Series, Index, extension arrays and DataFrame."""

import operator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .columns import Categories, Coded, Ranked, Zoned, column_of_numbers, dense_ranks
from .container import Container, Mask
from .missing import nan_of, replace_missing
from .table import Table, unpack_table

_NULLABLE = (pd.arrays.IntegerArray, pd.arrays.BooleanArray, pd.arrays.FloatingArray)


def unpack(x: Any) -> Container | Table | None:
    """The container of any array of pandas."""
    if isinstance(x, pd.DataFrame):
        return _unpack_frame(x)
    if isinstance(x, pd.api.extensions.ExtensionArray):
        return _unpack_array(x)
    if not isinstance(x, pd.Series | pd.Index):
        return None
    container = MultiIndex(x) if isinstance(x, pd.MultiIndex) else _unpack_column(x)
    container.label_indices = partial(_label_indices, x)
    return container


def _label_indices(x: Any, indices: Any, descending: bool) -> Any:
    if isinstance(x, pd.Series):
        if descending:
            return indices
        return x._constructor(indices, x.index, name=x.name, copy=False).__finalize__(x)
    return pd.Index(indices, name=x.name) if descending and type(x) is not pd.Index else indices


def _unpack_frame(frame: Any) -> Container | Table:
    dtypes = set(frame.dtypes)
    if len(dtypes) < 2 and all(isinstance(it, np.dtype) and it.kind != "O" for it in dtypes):
        return Container(frame.to_numpy())
    columns = [_unpack_column(column) for _, column in frame.items()]
    return unpack_table(frame, columns, names=frame.columns)


def _unpack_column(column: Any) -> Container:
    if isinstance(column.dtype, np.dtype):
        return _unpack_ndarray(column.to_numpy())
    return _unpack_array(column.array)


def _unpack_ndarray(a: NDArray[Any]) -> Container:
    if a.dtype != object:
        return Container(a)
    mask = pd.isna(a)

    def gather(positions: NDArray[Any], nulls: Mask) -> NDArray[Any]:
        return a[positions] if nulls is None else np.where(nulls, np.array(None), a[positions])

    return Ranked(
        mask, partial(_rank, a, mask), gather, partial(_numbers_among, a, mask), "objects"
    )


def _unpack_array(array: Any) -> Container:
    dtype = array.dtype
    if isinstance(array, _NULLABLE):
        # This method of the documented ExtensionArray interface gives the numbers without a copy.
        keys = array._values_for_argsort()
        return column_of_numbers(keys, array.isna(), partial(_build_nullable, type(array)))
    if isinstance(dtype, pd.DatetimeTZDtype):
        keys = array.asi8.view(f"M8[{dtype.unit}]")
        return Zoned(keys, array.isna(), partial(_build_zoned, dtype))
    if isinstance(dtype, pd.PeriodDtype):
        ordinals = array.asi8.view("m8[s]")  # As times they stay exact in a result that has a NaT.
        return Coded(ordinals, array.isna(), partial(_build_periods, dtype), lambda: None, dtype)
    if isinstance(dtype, pd.CategoricalDtype):
        build, decode = partial(_build_categories, dtype), partial(_decode_categories, array)
        codes, count = array.codes, len(dtype.categories)
        return Categories(codes, codes < 0, build, decode, count=count, is_declared=True)
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        from . import arrow  # pandas has imported pyarrow.

        return arrow.unpack_column(array.__arrow_array__(), partial(pd.array, dtype=dtype))
    is_text = isinstance(dtype, pd.StringDtype)
    if not is_text and (dtype.kind != "O" or isinstance(array, pd.arrays.NumpyExtensionArray)):
        return _unpack_ndarray(np.asarray(array))
    return _unpack_by_rank(array, is_text)


def _unpack_by_rank(array: Any, is_text: bool) -> Container:
    """Text, intervals, or the extension array of another package, in the order of its argsort."""
    mask = np.asarray(array.isna())
    keeps_dtype = is_text and mask.any()

    def gather(positions: NDArray[Any], nulls: Mask) -> Any:
        taken = array.take(_minus_one_for_null(positions, nulls), allow_fill=True)
        return taken if keeps_dtype else np.asarray(taken)

    rank = partial(_rank, np.asarray(array) if is_text else array, mask)
    return Ranked(mask, rank, gather, lambda: _numbers_among(np.asarray(array), mask), array.dtype)


def _rank(array: Any, mask: NDArray[np.bool_]) -> NDArray[np.int64]:
    present = array[~mask]
    order = present.argsort(kind="stable")
    in_order = present[order]
    # Objects that can be sorted have "<", whereas an extension array may have only "!=".
    differs = operator.lt if isinstance(array, np.ndarray) else operator.ne
    ranks = np.zeros(len(array), np.int64)
    ranks[~mask] = dense_ranks(order, np.asarray(differs(in_order[:-1], in_order[1:]), bool))
    return ranks


def _numbers_among(objects: NDArray[Any], mask: NDArray[np.bool_]) -> Container | None:
    is_text = pd.api.types.infer_dtype(objects[~mask]) in ("string", "bytes")
    return None if is_text else Container(objects, mask)


def _minus_one_for_null(codes: NDArray[Any], mask: Mask) -> NDArray[Any]:
    return codes if mask is None else replace_missing(codes, mask, -1)


def _build_nullable(cls: Any, keys: NDArray[Any], mask: Mask) -> Any:
    return cls(keys, np.zeros(keys.shape, bool) if mask is None else mask)


def _build_zoned(dtype: Any, keys: NDArray[Any], mask: Mask) -> Any:
    keys = keys if mask is None else replace_missing(keys, mask, nan_of(keys.dtype))
    return pd.array(keys, copy=False).view(dtype)


def _build_periods(dtype: Any, ordinals: NDArray[Any], mask: Mask) -> Any:
    ordinals = ordinals.view(np.int64)
    ordinals = ordinals if mask is None else replace_missing(ordinals, mask, pd.NaT.value)
    return pd.arrays.PeriodArray(ordinals, dtype=dtype)


def _build_categories(dtype: Any, codes: NDArray[Any], mask: Mask) -> Any:
    return pd.Categorical.from_codes(_minus_one_for_null(codes, mask), dtype=dtype)


def _decode_categories(array: Any) -> Container | None:
    labels = array.categories
    if labels.dtype.kind == "O" and labels.inferred_type != "decimal":
        return None
    if not len(labels):
        return Container(np.full(len(array), np.nan))
    container = _unpack_column(labels.take(np.maximum(array.codes, 0)))
    container.mask = array.isna() if array.isna().any() else None
    return container


class MultiIndex(Ranked):
    """Tuples, ordered level by level. A label that is missing comes last within its level."""

    def __init__(self, index: Any) -> None:
        self._index = index
        mask = np.zeros(len(index), bool)
        super().__init__(mask, self.sort_keys, self._tuples, lambda: None, "tuples")

    def sort_keys(self, descending: bool = False) -> NDArray[Any]:
        """Ranks of the tuples, which depend on the direction if labels are missing."""
        ranks = np.zeros(len(self._index), np.int64)
        for labels, codes in zip(self._index.levels, self._index.codes, strict=True):
            places = np.unique(_unpack_column(labels).keys, return_inverse=True)[1]
            # The code of a missing label is -1, which takes the last entry.
            places = np.append(places + 1, 0 if descending else len(labels) + 1)
            ranks = ranks * (len(labels) + 2) + places[codes]
            ranks = pd.factorize(ranks, sort=True)[0]
        return ranks

    def _tuples(self, positions: NDArray[Any], mask: Mask) -> Any:
        tuples = self._index.to_numpy()[positions]
        return tuples if mask is None else np.where(mask, np.array(None), tuples)
