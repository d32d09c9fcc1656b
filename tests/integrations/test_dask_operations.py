"""Statistics, ranks and windows of Dask arrays are lazy, and give what the in-memory calls give."""

import warnings

import numpy as np
import pytest

import gpusort
from gpusort._operations.quantiles import METHODS
from gpusort._testing.inputs import DTYPES, PATTERNS, make
from gpusort._testing.oracle import assert_identical

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

STATISTICS = {
    "median": (),
    "nanmedian": (),
    "quantile": (0.3,),
    "nanquantile": ([[0, 0.5], [0.77, 1]],),
    "percentile": (np.float32([10, 90]),),
    "nanpercentile": (35,),
}


@pytest.fixture(autouse=True)
def _one_thread():
    with dask.config.set(scheduler="sync"):
        yield


@pytest.fixture(params=["1MiB", 1], ids=["short rows", "long rows"])
def _row_limit(request):
    with dask.config.set({"array.chunk-size": request.param}):
        yield


both_routes = pytest.mark.usefixtures("_row_limit")


def check(function, a, chunks, *args, **options):
    lazy = function(da.from_array(a, chunks, asarray=False), *args, **options)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        want = function(a, *args, **options)
    got = lazy.compute()
    assert lazy.shape == np.shape(want)
    np.testing.assert_array_equal(np.ma.getmaskarray(got), np.ma.getmaskarray(want))
    if want is not np.ma.masked:
        assert lazy.dtype == want.dtype
        got, want = (np.ma.filled(np.asanyarray(it), np.zeros((), it.dtype)) for it in (got, want))
        assert_identical(got, want)


def with_gaps(shape, dtype="float32"):
    """Random numbers with a few NaNs, and a first row of nothing else."""
    a = make(shape, dtype, "random")
    a[0] = a[2, ..., ::7] = np.nan
    return a


@both_routes
@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize(
    ("axis", "keepdims"), [(0, True), (-1, False), ((2, 0), False), ((1, 2), True), (None, False)]
)
def test_statistics_along_any_axes(name, axis, keepdims):
    a, function = with_gaps((4, 3, 40)), getattr(gpusort, name)
    check(function, a, (3, 2, (25, 0, 15)), *STATISTICS[name], axis=axis, keepdims=keepdims)


@pytest.fixture
def _long_rows():
    with dask.config.set({"array.chunk-size": 1}):
        yield


@pytest.mark.usefixtures("_long_rows")
class TestLongRows:
    @pytest.mark.parametrize("method", METHODS)
    def test_every_method(self, method):
        q = np.float32([0, 0.001, 0.25, 0.5, 0.999, 1])
        check(gpusort.quantile, make(4096, "float64", "random"), 900, q, method=method)

    @pytest.mark.parametrize("dtype", [*DTYPES, ">f4", ">i2"])
    def test_every_dtype(self, dtype):
        check(gpusort.nanmedian, make(1000, dtype), 300)
        check(gpusort.quantile, make(1000, dtype), 300, [0.1, 0.6], method="higher")

    @pytest.mark.parametrize("pattern", PATTERNS)
    def test_every_pattern(self, pattern):
        check(gpusort.nanquantile, make(9000, "float32", pattern), 2000, [0.01, 0.5])

    def test_unknown_sizes(self):
        a = make(500, "int16", "random")
        lazy = da.from_array(a, 100)
        assert gpusort.median(lazy[lazy > 0]).compute() == np.median(a[a > 0])
        assert np.isnan(gpusort.median(lazy[lazy != lazy]).compute())

    def test_an_element_is_never_returned_rounded(self):
        a = da.from_array(np.ma.array([1, 2**53 + 1, 2**60]), 1, asarray=False)
        assert gpusort.nanquantile(a, 1, method="lower").compute() == 2**60
        with pytest.raises(ValueError, match="would be rounded"):
            gpusort.nanquantile(a, 0.5, method="lower").compute()

    @pytest.mark.parametrize("pattern", ["random", "sorted", "constant"])
    def test_no_task_takes_in_more_than_a_chunk(self, pattern):
        def bytes_in(result):
            parts = result if isinstance(result, list | tuple) else ()
            return getattr(result, "nbytes", 0) + sum(map(bytes_in, parts))

        def note(key, graph, state):
            intakes.append(bytes_in([state["cache"][it] for it in state["dependencies"][key]]))

        a, intakes = make(400_000, "float64", pattern), []
        with dask.callbacks.Callback(pretask=note):
            assert gpusort.median(da.from_array(a, 20_000)).compute() == np.median(a)
        assert max(intakes) < 1.1 * a[:20_000].nbytes


@both_routes
@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("axis", [1, None])
def test_masked_elements_never_count(dtype, axis):
    values = with_gaps((5, 60)) if dtype == "float32" else make((5, 60), dtype, "random")
    mask = make(values.shape, bool, "random", seed=1)
    mask[1] = mask[3, :25] = True
    for a in np.ma.array(values, mask=mask), np.ma.masked_all(values.shape, dtype):
        for function in gpusort.median, gpusort.nanmedian:
            check(function, a, (2, 25), axis=axis)
        check(gpusort.quantile, a, (2, 25), [0.2, 0.7], axis=axis, method="lower")
        check(gpusort.rankdata, a, (2, 25), axis=axis, nan_policy="omit")


@both_routes
@pytest.mark.parametrize("axis", [0, 1, None])
def test_ranks(axis):
    a = np.floor(9 * with_gaps((4, 50)))
    check(gpusort.rankdata, a, (3, 20), "dense", axis=axis, nan_policy="omit", descending=True)


@both_routes
def test_dtypes_without_kernels():
    lazy = gpusort.median(da.from_array(np.arange(9, dtype=np.longdouble), 4))
    assert (lazy.dtype, lazy.compute()) == (np.longdouble, 4)


@pytest.mark.parametrize("mode", ["reflect", "mirror", "nearest", "wrap", "constant"])
@pytest.mark.parametrize(
    "window",
    [
        {"size": 3},
        {"size": (4, 9), "origin": (1, -4)},  # It is longer than a chunk.
        {"size": 30, "axes": 0},  # It is longer than the axis.
        {"footprint": [[1, 0, 1, 1]], "origin": (0, 1)},
    ],
    ids=str,
)
def test_filters_at_every_border(mode, window):
    a = make((11, 23), "int16", "random")
    check(gpusort.median_filter, a, (4, (1, 7, 0, 6, 9)), mode=mode, cval=5, **window)


def test_the_filters_options():
    a, chunks = with_gaps((12, 20)), (5, 6)
    check(gpusort.percentile_filter, a, chunks, 20, 5, nan_policy="omit", mode=["wrap", "mirror"])
    check(gpusort.median_filter, a, chunks, 4, nan_policy="omit", mode="constant", cval=np.nan)
    check(gpusort.rank_filter, a, chunks, -2, 3, output=np.float64)
    check(gpusort.median_filter, np.ma.masked_less(a, 0.6), chunks, 2, mode="wrap")


@pytest.mark.parametrize("window", [1, 4, 13, 100])
@pytest.mark.parametrize("masked", [False, True])
def test_rolling_windows(window, masked):
    a, chunks = with_gaps((3, 60)), (2, 8)
    a = np.ma.masked_less(a, 0.2) if masked else a
    check(gpusort.rolling_median, a, chunks, window, center=True, min_periods=1)
    check(gpusort.rolling_quantile, a, chunks, [0.1, 0.9], window, min_periods=window // 2)
    check(gpusort.rolling_rank, a.T, chunks[::-1], window, axis=0)


LAZY_CALLS = [
    lambda a, **options: gpusort.median(a, 1, **options),
    lambda a, **options: gpusort.rankdata(a, axis=1, **options),
    lambda a, **options: gpusort.median_filter(a, 3, **options),
    lambda a, **options: gpusort.rolling_quantile(a, [0.5], 3, **options),
]


@both_routes
@pytest.mark.parametrize("call", LAZY_CALLS)
def test_nothing_is_computed_until_asked(call):
    def fail(chunk):
        raise ZeroDivisionError

    lazy = call(da.ones((6, 6), chunks=3).map_blocks(fail, meta=np.empty((0, 0))))
    with pytest.raises(ZeroDivisionError):
        lazy.compute()
    with pytest.raises(gpusort.DeviceError):
        call(da.ones((6, 6), chunks=3), device="vulkan:99").compute()


@pytest.mark.parametrize("call", LAZY_CALLS)
@pytest.mark.parametrize("shape", [(0, 6), (6, 0)])
def test_empty_arrays(call, shape):
    check(call, np.zeros(shape), 2)


@both_routes
def test_different_calls_in_one_graph_stay_apart():
    a = make((6, 6), "float64", "random")
    calls = [
        lambda x, q=q, axis=axis: gpusort.quantile(x, q, axis) for q in (0, 1) for axis in (0, 1)
    ]
    calls += [lambda x, size=size: gpusort.median_filter(x, size, origin=-1) for size in (2, 3)]
    results = dask.compute(*(call(da.from_array(a, 3)) for call in calls))
    for got, call in zip(results, calls, strict=True):
        assert_identical(got, call(a))


def test_bad_arguments_are_refused_at_once():
    a = da.ones((6, 6), chunks=3, dtype=np.uint8)
    unknown = a[a[:, 0] > 0]
    for error, text, call in [
        (TypeError, "takes no out", lambda: gpusort.median(a, 0, np.empty(6))),
        (TypeError, "takes no out", lambda: gpusort.median_filter(a, 3, output=np.empty((6, 6)))),
        (TypeError, "takes no offsets", lambda: gpusort.rankdata(a[0], offsets=[0, 6])),
        (TypeError, "fill works in place", lambda: gpusort.fill(a, 1)),
        (ValueError, "out of bounds", lambda: gpusort.median(a, 2)),
        (ValueError, "cval", lambda: gpusort.median_filter(a, 3, mode="constant", cval=-1)),
        (ValueError, "compute_chunk_sizes", lambda: gpusort.rankdata(unknown, axis=0)),
        (ValueError, "compute_chunk_sizes", lambda: gpusort.median_filter(unknown, 3)),
        (ValueError, "compute_chunk_sizes", lambda: gpusort.rolling_median(unknown, 3, axis=0)),
    ]:
        with pytest.raises(error, match=text):
            call()


def test_query_planning(run_python):
    """Under that setting, Dask's arrays are of another class."""
    code = """
        import dask, dask.array as da, gpusort.dask
        a = np.random.default_rng(0).random((6, 40))
        calls = [
            lambda f, x: f.sort(x, 0), lambda f, x: f.sort(x, None), lambda f, x: f.argsort(x),
            lambda f, x: gpusort.median(x), lambda f, x: gpusort.quantile(x, [0.1, 0.5], 0),
            lambda f, x: gpusort.rankdata(x), lambda f, x: gpusort.rankdata(x, axis=0),
            lambda f, x: gpusort.median_filter(x, 3, mode=["wrap", "reflect"]),
            lambda f, x: gpusort.rolling_quantile(x, [0.1, 0.5], 15),
        ]
        for limit in "1MiB", 1:
            with dask.config.set({"array.chunk-size": limit, "scheduler": "sync"}):
                for call in calls:
                    lazy = call(gpusort.dask, da.from_array(a, (2, 9)) + 1)
                    assert np.array_equal((lazy * 2).compute(), 2 * call(gpusort, a + 1), True)
        print(da.array_expr_enabled())
    """
    assert run_python(code, DASK_ARRAY__QUERY_PLANNING=True) == "True"
