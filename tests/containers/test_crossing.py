"""Every function on every library's columns of every dtype, against that library's own order."""

from functools import partial

import numpy as np
import pytest
from real_columns import LIBRARIES, POOLS, Masked, as_list

import gpusort

OWN_DTYPE = ("zoned", "grades", "scale")  # No ndarray holds these, with or without a null.


def columns(library):
    """Random columns with no nulls, some and only those, and the name of each one's pool."""
    module, rng = pytest.importorskip(library.module), np.random.default_rng(0)
    for pool, dtype in library.dtypes(module):
        for length, share in (11, 0), (13, 0.3), (5, 1), (0, 0):
            drawn = [POOLS[pool][i] for i in rng.integers(len(POOLS[pool]), size=length)]
            items = [None if rng.random() < share else it for it in drawn]
            yield pool, library.make(module, items, dtype)


def codes_of(library, column):
    """The library's dense ranks, as floats with NaN for a null."""
    items, codes, code, previous = as_list(column), np.full(len(column), np.nan), -1, None
    for i in library.order(column, False):
        if items[i] is not None:
            code, previous = code + (items[i] != previous), items[i]
            codes[i] = code
    return codes


each_library = pytest.mark.parametrize("library", LIBRARIES, ids=lambda it: type(it).__name__)


@each_library
def test_orders(library, descending):
    options = {"descending": descending}
    for pool, column in columns(library):
        items, order = as_list(column), library.order(column, descending)
        in_order, k = [items[i] for i in order], len(order) * 3 // 4
        assert np.asarray(gpusort.argsort(column, **options)).tolist() == order, column
        assert gpusort.lexsort([np.zeros(len(order)), column], **options).tolist() == order
        values, indices = gpusort.sort_with_indices(column, **options)
        assert (as_list(values), indices.tolist()) == (in_order, order)
        best, indices = gpusort.top_k(column, k, mode="largest" if descending else "smallest")
        assert (as_list(best), indices.tolist()) == (in_order[:k], order[:k])

        keys, itself = gpusort.sort_by_key(column, column, **options)
        carried = gpusort.sort_by_key(np.argsort(order), column)[1]
        for result in gpusort.sort(column, **options), keys, itself, carried:
            assert as_list(result) == in_order
            assert type(result) is type(values)
        if pool in OWN_DTYPE or (None in items and pool in ("bool", "int8", "int64", "uint64")):
            assert dtype_of(values) == dtype_of(column)
            assert type(values) is not np.ndarray
        if not isinstance(library, Masked) and any(items):
            assert np.asarray(values).dtype.kind == np.asarray(column).dtype.kind

        cut = len(order) // 2
        ragged = [i for i in order if i < cut] + [i for i in order if i >= cut]
        if pool != "text" or not isinstance(library, Masked):
            options_of_rows = options | {"offsets": [0, cut, cut, len(order)]}
            assert np.asarray(gpusort.argsort(column, **options_of_rows)).tolist() == ragged
            assert as_list(gpusort.sort(column, **options_of_rows)) == [items[i] for i in ragged]


def dtype_of(column):
    return column.type if hasattr(column, "to_pylist") else column.dtype


@each_library
def test_distinct_values_and_ranks(library):
    for pool, column in columns(library):
        items, codes = as_list(column), codes_of(library, column)
        _, *want = np.unique(codes, True, True, True)
        values, *got = gpusort.unique(column, True, True, True)
        assert [it.tolist() for it in got] == [it.tolist() for it in want], column
        assert as_list(values) == as_list(gpusort.unique(column)) == [items[i] for i in want[0]]
        if pool == "text" and isinstance(library, Masked):
            continue
        for policy in "omit", "propagate":
            got, want = (gpusort.rankdata(it, nan_policy=policy) for it in (column, codes))
            np.testing.assert_array_equal(got, want, strict=True)


@each_library
def test_a_picked_element_is_exact_or_refused(library):
    for pool, column in columns(library):
        items, codes = as_list(column), codes_of(library, column)
        if np.isnan(codes).all() or (pool == "text" and isinstance(library, Masked)):
            continue
        q = [0, 0.4, 1]
        picked = np.nanquantile(codes, q, method="lower")
        want = [items[codes.tolist().index(it)] for it in picked]
        gives_floats = None in items or isinstance(library, Masked)
        if gives_floats and any(type(it) is int and float(it) != it for it in want):
            with pytest.raises(ValueError, match=r"would be rounded.*timedelta64"):
                gpusort.nanquantile(column, q, method="lower")
        else:
            assert as_list(gpusort.nanquantile(column, q, method="lower")) == want, column
        got = as_list(gpusort.quantile(column, q, method="lower"))
        assert got == ([None] * 3 if None in items and not isinstance(library, Masked) else want)


@each_library
def test_arithmetic_needs_numbers(library):
    for pool, column in columns(library):
        present = [it for it in as_list(column) if it is not None]
        if not present or pool in ("float", "full"):
            continue
        if pool in ("text", "grades") or "period" in str(dtype_of(column)):
            with pytest.raises(TypeError):
                gpusort.nanmedian(column)
            continue
        low, high = (sorted(present)[i] for i in ((len(present) - 1) // 2, len(present) // 2))
        if pool == "decimal":
            assert gpusort.nanmedian(column) == (low + high) / 2
            continue
        [got] = as_list(gpusort.nanmedian(column, keepdims=True))
        if isinstance(low, int):
            assert got == pytest.approx((low + high) / 2, rel=1e-15), column
        else:
            assert abs(got - (low + (high - low) / 2)).total_seconds() <= 1e-6, column


@each_library
def test_searches(library):
    for pool, column in columns(library):
        codes, order = codes_of(library, column), np.array(library.order(column, False), int)
        # In a list, NumPy would round the largest integers, and a NaN would have become a None.
        for other in [column] if pool in ("uint64", "float") else [column, as_list(column)]:
            for side in "left", "right":
                want = np.searchsorted(codes[order], codes, side).tolist()
                assert gpusort.searchsorted(column, other, side, order).tolist() == want, column
            assert gpusort.isin(column, other[:3]).tolist() == np.isin(codes, codes[:3]).tolist()


@each_library
def test_windows(library):
    for pool, column in columns(library):
        items, codes = as_list(column), codes_of(library, column)
        if pool == "text" and isinstance(library, Masked):
            continue
        got, want = (gpusort.rolling_rank(it, 4, min_periods=1) for it in (column, codes))
        np.testing.assert_array_equal(got, want, strict=True)
        picked = gpusort.median_filter(codes, 2, nan_policy="omit")
        want = [None if it != it else items[codes.tolist().index(it)] for it in picked.tolist()]
        assert as_list(gpusort.median_filter(column, 2, nan_policy="omit")) == want, column


@each_library
def test_groups(library):
    for _, column in columns(library):
        items, codes = as_list(column), codes_of(library, column)
        _, first, inverse = np.unique(codes, True, True)
        found = gpusort.groups(column)
        assert (as_list(found.labels), found.inverse.tolist()) == (
            [items[i] for i in first],
            inverse.tolist(),
        )
        halves = np.arange(len(items)) % 2
        if len(items) and not isinstance(library, Masked):
            got, want = (gpusort.top_k(it, 2, by=halves) for it in (column, codes))
            assert (as_list(got[0]), got[1].tolist()) == (
                [items[i] for i in want[1]],
                want[1].tolist(),
            )


@each_library
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_robust_and_weighted_statistics_of_groups(library):
    for pool, column in columns(library):
        if pool not in ("bool", "int8", "scale"):
            continue
        n, floats = len(column), np.array(as_list(column), float)
        for rows in {"by": np.arange(n) % 2}, {"offsets": [0, n // 2, n]}:
            calls = [
                partial(gpusort.median_abs_deviation, nan_policy="omit"),
                partial(gpusort.sigma_clipped_stats, sigma=1),
                partial(
                    gpusort.nanquantile, q=0.3, method="inverted_cdf", weights=np.arange(n) + 1
                ),
            ]
            for call in calls[: 2 if pool == "scale" else 3]:  # A pick follows the declared order.
                np.testing.assert_allclose(call(column, **rows), call(floats, **rows))
