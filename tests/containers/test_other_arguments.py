"""Containers in lists, in `out`, in an operation's other arguments, and in gpusort.dask."""

from collections import deque

import numpy as np
import pytest
from real_columns import BIG

import gpusort

nan = np.nan
WEIGHTED = {"q": 0.5, "method": "inverted_cdf"}


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def units():
    return pytest.importorskip("astropy.units")


def test_any_sequence_keeps_its_masks():
    frames = deque(np.ma.masked_greater([[1, 900], [3, 4], [800, 6]], 100))
    assert gpusort.median(frames, 0).tolist() == [2, 5]
    assert gpusort.sort([frames], 1).tolist() == [[[1, 4], [3, 6], [None, None]]]


def test_masked_quantities_in_a_list_get_one_unit(units):
    rows = [np.ma.array([1, 9] * units.km, mask=[0, 1]), np.ma.array([3000, 4000] * units.m)]
    got = gpusort.median(rows, 0)
    assert (got.data.unit, got.data.value.tolist()) == (units.km, [2, 4])


def test_columns_at_any_depth_of_a_list_lose_nothing(pd):
    grades = pd.Categorical(["low", "high"], ["low", "high"], ordered=True)
    ids = pd.array([BIG + 1, None])
    for items in [[grades]], [ids, np.ma.array([1, 2])], [pd.DataFrame({"id": ids, "x": 0.5})]:
        with pytest.raises(TypeError, match="would"):
            gpusort.argsort(items)
    assert gpusort.argsort([[pd.array([None, nan, 1], "Float64")], [[3, 2, 1]]]).tolist() == [
        [[2, 0, 1]],
        [[2, 1, 0]],
    ]


def test_a_labelled_array_keeps_astropys_mask():
    masked = pytest.importorskip("astropy.utils.masked").Masked([1.0, 900, 3], [0, 1, 0])
    assert gpusort.median(pytest.importorskip("xarray").DataArray(masked)) == 2


def test_masked_records_come_last_in_lexsort(descending):
    mask = [(0, 0), (1, 1), (0, 0), (0, 1)]
    records = np.ma.array([(2, 1), (1, 1), (0, 5), (0, 0)], "i,i", mask=mask)
    want = [0, 2, 3, 1] if descending else [2, 3, 0, 1]
    assert gpusort.lexsort([records], descending=descending).tolist() == want


@pytest.mark.parametrize(
    ("call", "want"),
    [
        (lambda a, out: gpusort.sort(a, None, out=out), [3, 9, nan, nan]),
        (lambda a, out: gpusort.median_filter(a.ravel(), 2, output=out), [nan, nan, 3, 9]),
        (lambda a, out: gpusort.quantile(a, [0, 1], 1, out, method="lower"), [[nan, 3], [nan, 9]]),
    ],
    ids=["sort", "filter", "quantile"],
)
def test_an_out_with_no_mask_shows_what_is_missing_or_is_refused(call, want):
    a = np.ma.array([[1, 5], [3, 9]], mask=[[1, 1], [0, 0]])
    np.testing.assert_array_equal(call(a.astype(float), np.empty(np.shape(want))), want)
    with pytest.raises(ValueError, match="cannot show"):
        call(a, np.empty(np.shape(want), int))


def test_out_never_rounds_a_column(pd):
    ids = pd.array([BIG + 1, None, 7])
    assert gpusort.sort(ids, out=np.ma.zeros(3, "i8")).tolist() == [7, BIG + 1, None]
    picked = gpusort.median_filter(ids, 1, output=np.ma.zeros(3, "i8"), nan_policy="omit")
    assert picked.tolist() == [BIG + 1, None, 7]
    with pytest.raises(ValueError, match="would round"):
        gpusort.sort(ids, out=np.empty(3))


def test_weights_masks_and_sorters_count_by_their_labels(pd):
    for weights in pd.Categorical([9, 1, 1], [9, 1]), pd.Series([9, 4, 4], dtype=object):
        assert gpusort.quantile([3, 1, 2], **WEIGHTED, weights=weights) == 3
    flags = pd.Categorical([True, False, None], [True, False])
    assert gpusort.sigma_clipped_stats([1, 2, 4], flags)[0] == 2
    assert gpusort.searchsorted([3, 1, 2], 2, sorter=pd.Categorical([1, 2, 0], [2, 1, 0])) == 1
    with pytest.raises(ValueError, match="sorter must have no"):
        gpusort.searchsorted([3, 1, 2], 2, sorter=pd.array([1, None, 0]))


def test_a_mask_value_is_converted_to_the_unit(units):
    mean = gpusort.sigma_clipped_stats([1, 3, 50] * units.km, mask_value=50_000 * units.m)[0]
    assert mean == 2 * units.km


def test_weights_and_a_mask_follow_a_table_column_by_column(pd):
    table = pd.DataFrame({"count": pd.array([1, None, 3]), "score": [4.0, 5, 9]})
    flags = np.array([[0, 1], [0, 0], [1, 0]], bool)
    assert gpusort.nanquantile(table, **WEIGHTED, axis=0, weights=flags).tolist() == [3, 4]
    assert gpusort.sigma_clipped_stats(table, flags, axis=0)[0].tolist() == [1, 7]


def test_lazy_sorts_take_columns_and_lists(pd):
    lazy = pytest.importorskip("gpusort.dask")
    assert lazy.sort(pd.array([BIG + 1, None, BIG])).compute().tolist() == [BIG, BIG + 1, None]
    assert lazy.sort([np.ma.masked_equal([0, 2, 1], 0)]).compute().tolist() == [[1, 2, None]]
    grades = pd.Categorical(["low", None, "high"], ["low", "high"], ordered=True)
    assert lazy.argsort(grades, descending=True).compute().tolist() == [2, 0, 1]
    with pytest.raises(TypeError, match="cannot hold this Categorical"):
        lazy.sort(grades)


def test_long_lazy_rows_keep_astropys_mask(descending):
    dask, lazy = pytest.importorskip("dask"), pytest.importorskip("gpusort.dask")
    masked = pytest.importorskip("astropy.utils.masked").Masked
    a = masked(np.arange(12.0) % 5, np.arange(12) % 3 == 0)
    with dask.config.set({"array.chunk-size": "32B", "scheduler": "sync"}):
        chunked = dask.array.from_array(a, 4, asarray=False, name=False)
        got = lazy.sort(chunked, descending=descending).compute()
    assert str(got) == str(gpusort.sort(a, descending=descending))


def test_a_lazy_median_of_no_elements_is_masked():
    empty = pytest.importorskip("dask.array").ma.masked_array(np.empty(0))
    assert gpusort.median(empty).compute().mask
