"""What the crossing test leaves out: tables, MultiIndex, scalars, and each library's oddities."""

import datetime as dt

import numpy as np
import pytest
from real_columns import BIG, as_list

import gpusort

nan = np.nan


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def pl():
    return pytest.importorskip("polars")


@pytest.fixture
def pa():
    return pytest.importorskip("pyarrow")


@pytest.fixture(params=["pandas", "polars", "pyarrow"])
def make_table(request):
    module = pytest.importorskip(request.param)
    if request.param == "pandas":
        return lambda columns: module.DataFrame({k: module.array(v) for k, v in columns.items()})
    return module.DataFrame if request.param == "polars" else module.table


def test_a_table_that_one_array_would_round_goes_by_columns(make_table):
    table = make_table({"id": [BIG + 1, None, BIG], "score": [0.5, 2.0, 1.0]})
    assert gpusort.argsort(table, axis=0).tolist() == [[2, 0], [0, 2], [1, 1]]
    ranks = gpusort.rankdata(table, axis=0, nan_policy="omit")
    np.testing.assert_array_equal(ranks, [[2, 1], [nan, 3], [1, 2]])
    assert gpusort.nanquantile(table, [0], 0, method="lower", keepdims=True).tolist() == [
        [[BIG, 0.5]]
    ]
    out = np.empty(2)
    np.testing.assert_array_equal(gpusort.median(table, 0, out), [nan, 1])
    for refused in (
        lambda: gpusort.sort(table, axis=0),
        lambda: gpusort.argsort(table),
        lambda: gpusort.median(table),
        lambda: gpusort.unique(table),
        lambda: gpusort.sort_by_key(np.zeros((3, 2)), table),
        lambda: gpusort.to_device(table),
    ):
        with pytest.raises(TypeError, match="column 'id' would"):
            refused()


def test_an_exact_table_is_one_array(make_table):
    table = make_table({"id": [3, 1], "score": [0.5, 2.0]})
    assert gpusort.sort(table).tolist() == [[0.5, 3], [1, 2]]


def test_picked_elements_of_a_table_stay_exact(pd):
    grades = pd.Categorical(["low", "high"], ["low", "high"], ordered=True)
    table = pd.DataFrame({"id": [BIG + 1, 0], "score": [0.5, nan]})
    assert gpusort.nanquantile(table, 1, 0, method="lower").tolist() == [BIG + 1, 0.5]
    table["grade"] = grades
    assert gpusort.nanquantile(table, 1, 0, method="lower").tolist() == [BIG + 1, 0.5, "high"]
    with pytest.raises(TypeError, match="lose its order"):
        gpusort.sort(table[["grade"]], axis=0)


def test_a_multi_index_is_in_pandas_order(pd):
    grades = pd.Categorical(["low", "high", None, "low", "high"], ["low", "high"], ordered=True)
    index = pd.MultiIndex.from_arrays([grades, [2, nan, 1, nan, 0]])
    assert gpusort.argsort(index).tolist() == index.argsort().tolist() == [0, 3, 4, 1, 2]
    assert gpusort.argsort(index, descending=True).tolist() == [4, 1, 0, 3, 2]
    assert gpusort.top_k(index, 1)[0].tolist() == [("high", 0)]


def test_a_null_follows_nan(pl, descending):
    column = pl.Series([None, nan, 1.0, None, nan])
    assert gpusort.argsort(column, descending=descending).tolist() == [2, 1, 4, 0, 3]
    assert gpusort.unique(column, return_counts=True)[1].tolist() == [1, 2, 2]


def test_scalars_keep_their_zone(pd, pl, pa):
    times = pd.Series(pd.to_datetime([4, None, 2000, 9000], utc=True)).dt.tz_convert("Asia/Tokyo")
    assert repr(gpusort.nanmedian(times)) == repr(times[2])
    assert gpusort.median(times) is pd.NaT
    assert gpusort.nanquantile(times, [[0], [1]]).tolist() == [[times[0]], [times[3]]]
    assert gpusort.nanmedian(pa.array(times)) == pa.array(times)[2]
    assert gpusort.nanmedian(pl.Series(times)).utcoffset() == dt.timedelta(hours=9)
    with pytest.raises(ValueError, match="nanoseconds"):
        gpusort.nanquantile(pl.Series(times), 0, method="lower")


def test_categories_are_picked_by_order_and_averaged_by_label(pd):
    column = pd.Categorical([10, 40, 20, None], [40, 10, 20], ordered=True)
    assert gpusort.nanquantile(column, 0.5, method="nearest") == 10
    assert gpusort.nanmedian(column) == 20
    got = gpusort.quantile(column, 1, method="lower", offsets=[0, 2, 2, 4])
    assert (as_list(got), got.dtype) == ([10, None, None], column.dtype)
    with pytest.raises(TypeError, match="out cannot take the labels"):
        gpusort.quantile(column, 1, out=np.empty(()), method="lower")


def test_other_dtypes_of_pandas_give_objects(pd):
    intervals = pd.arrays.IntervalArray.from_tuples([(2, 3), (0, 5), (0, 1)])
    assert gpusort.sort(intervals).tolist() == intervals[[2, 1, 0]].tolist()
    assert gpusort.sort(pd.arrays.SparseArray([2, 0, 1])).tolist() == [0, 1, 2]


def test_odd_layouts_of_arrow(pa):
    labels = pa.DictionaryArray.from_arrays([0, 1, 2, 3, None], ["b", None, "a", "b"])
    assert gpusort.unique(labels, return_counts=True)[1].tolist() == [1, 2, 2]
    views = pa.array(["b", None, "a"], pa.string_view())
    assert gpusort.sort(views) == pa.array(["a", "b", None], pa.string_view())
    runs = pa.RunEndEncodedArray.from_arrays([2, 3], [5, 1])
    assert gpusort.sort(runs).tolist() == [1, 5, 5]
    lists = pa.array([[2], None])
    assert gpusort.sort_by_key([1, 0], lists)[1][1].tolist() == [2]


def test_a_column_goes_to_a_device_only_if_that_is_exact(pl):
    with pytest.raises(TypeError, match="be rounded"):
        gpusort.to_device(pl.Series([BIG + 1, None]))
    with pytest.raises(TypeError, match="be rounded"):
        gpusort.sort([pl.Series([BIG + 1, None])] * 2)


@pytest.mark.parametrize(
    ("module", "column"),
    [
        ("polars", "polars.Series([2, None, 1])"),
        ("pyarrow", "pyarrow.nulls(3, pyarrow.int64())"),
    ],
)
def test_no_other_library_is_imported(run_python, module, column):
    pytest.importorskip(module)
    run_python(
        f"import sys, gpusort, {module}\n"
        f"gpusort.sort({column})\n"
        f"assert {{'pandas', 'polars', 'pyarrow', 'astropy'}} & set(sys.modules) == {{'{module}'}}"
    )


def test_searches_follow_the_declared_order(pd):
    scale = pd.CategoricalDtype(["poor", "fair", "good", "best"], ordered=True)
    grades = pd.Series(["poor", "good", "good", "best", None], dtype=scale)
    assert gpusort.searchsorted(grades, "fair") == 1
    assert gpusort.digitize(grades, ["fair", "best"]).tolist() == [0, 1, 1, 2, 2]
    assert gpusort.searchsorted(["best", "good"], grades[:2]).tolist() == [2, 1]
    assert gpusort.isin(grades, ["good", "other"]).tolist() == [False, True, True, False, False]
    with pytest.raises(TypeError, match="'other' is not one of the categories"):
        gpusort.searchsorted(grades, "other")
    assert gpusort.digitize(pd.Categorical([30, 10], [30, 10], True), [20]).tolist() == [1, 0]
    options = {"size": 3, "mode": "constant"}
    assert as_list(gpusort.median_filter(grades[:2], **options, cval="fair")) == ["fair", "fair"]
    with pytest.raises(ValueError, match="cval"):
        gpusort.median_filter(grades[:2], **options, cval=1)


def test_times_compare_across_zones_but_not_without_one(pd):
    times = pd.Series(pd.date_range("2021-01-01", periods=3, freq="h", tz="UTC"))
    assert gpusort.searchsorted(times, times[1].tz_convert("Asia/Tokyo"), "right") == 2
    assert gpusort.isin(times, times[1:].dt.tz_convert("Asia/Tokyo")).tolist() == [
        False,
        True,
        True,
    ]
    with pytest.raises(TypeError, match="zone"):
        gpusort.searchsorted(times, np.datetime64("2021-01-01"))


def test_units_are_converted():
    units = pytest.importorskip("astropy.units")
    lengths = [1, 2, 3] * units.km
    assert gpusort.searchsorted(lengths, 1500 * units.m) == 1
    assert gpusort.isin(lengths, [2000] * units.m).tolist() == [False, True, False]
    got = gpusort.median_filter(lengths, 3, mode="constant", cval=2500 * units.m)
    assert (got.unit, got.value.tolist()) == (units.km, [2, 2, 2.5])
    for other in 2, 2 * units.s:
        with pytest.raises(units.UnitConversionError):
            gpusort.searchsorted(lengths, other)


def test_a_table_of_objects_is_ranked_by_columns_and_sorted_whole(pd):
    table = pd.DataFrame({"name": ["b", "a"], "size": pd.array([1, 2])})
    assert gpusort.rankdata(table, axis=0).tolist() == [[2, 1], [1, 2]]
    assert gpusort.sort(table, axis=0).tolist() == [["a", 1], ["b", 2]]


def test_periods_of_nanoseconds_are_picked_exactly(pd):
    periods = pd.array(["2021-01-01 00:00:00.000000001", None], "period[ns]")
    assert gpusort.nanquantile(periods, 0, method="lower") == periods[0]


def test_strings_in_a_subclass_or_under_a_mask():
    names = pytest.importorskip("astropy.table").Column(["b", "c", "a"], name="name")
    assert (gpusort.sort(names).name, gpusort.rankdata(names).tolist()) == ("name", [2, 3, 1])
    masked = np.ma.array(list(names), mask=[0, 1, 0])
    assert gpusort.rolling_rank(masked, 3, min_periods=1, descending=True)[2] == 2
    with pytest.raises(TypeError, match="no NaN"):
        gpusort.quantile(masked, 1, method="lower")
