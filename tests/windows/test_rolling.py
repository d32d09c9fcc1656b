"""The rolling functions' arguments and rules."""

import numpy as np
import pytest

import gpusort
from gpusort import rolling_median, rolling_quantile, rolling_rank
from gpusort._catalog import verify
from gpusort._catalog.windows import rolling_windows
from gpusort._operations.quantiles import METHODS, PICKING_METHODS
from gpusort._testing.inputs import make
from gpusort._testing.oracle import Resident, assert_identical, call

NAN, INF = np.nan, np.inf


def same(got, want, dtype=None):
    np.testing.assert_array_equal(got, np.asarray(want, dtype), strict=True)


def plain_statistic(function, a, *q, window, **options):
    """Gpusort's own function of every window, as ragged rows."""
    cells, counts = rolling_windows(a, window, min_periods=1)
    offsets = np.r_[0, counts.sum(-1).cumsum()]
    return function(cells[counts], *q, **options, offsets=offsets, device="cpu")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8", "uint64", "m8[s]"])
@pytest.mark.parametrize("window", [4, 30, 450])
def test_the_bits_are_those_of_the_plain_functions(device, dtype, window):
    for pattern in "awkward", "some_missing":
        a = make(600, dtype, pattern)
        got = rolling_median(a, window, min_periods=1, device=device)
        assert_identical(got, plain_statistic(gpusort.nanmedian, a, window=window))
        for number, method in enumerate(METHODS):
            if dtype == "uint64" and method in PICKING_METHODS:
                continue
            q = (0.1, 0.5, 0.73, 1 / 3)[number % 4]
            got = rolling_quantile(a, q, window, method=method, min_periods=1, device=device)
            want = plain_statistic(gpusort.nanquantile, a, q, window=window, method=method)
            assert_identical(got, want)


@pytest.mark.parametrize("window", [1, 2, 5, 6, 150, 1000])
def test_they_agree_with_pandas(window):
    pandas = pytest.importorskip("pandas")
    a = np.round(make((400, 3), "float64", "some_missing") * 50)
    for min_periods in None, 0, (window + 1) // 2:
        options = {"axis": 0, "min_periods": min_periods}
        for center in False, True:
            rolling = pandas.DataFrame(a).rolling(window, min_periods, center)
            same(rolling_median(a, window, **options, center=center), rolling.median())
            got = rolling_quantile(a, 0.3, window, **options, center=center)
            np.testing.assert_allclose(got, rolling.quantile(0.3))
        rolling = pandas.DataFrame(a).rolling(window, min_periods)
        for method, descending in [("average", False), ("min", True), ("max", False)]:
            got = rolling_rank(a, window, **options, method=method, descending=descending)
            same(got, rolling.rank(method, not descending))


def test_infinities_count(where):
    a = np.array([INF, INF, 1, -INF, -INF])
    same(call(rolling_median, where, a, 2), [NAN, INF, INF, -INF, -INF])
    same(call(rolling_rank, where, a, 3), [NAN, NAN, 1, 1, 1.5])


@pytest.mark.parametrize("window", [3, 20, 500])
def test_min_periods_after_a_run_of_nan_longer_than_the_window(where, window):
    a = np.r_[np.ones(window), np.full(40 * window, NAN), 2, 4, 9]
    same(call(rolling_median, where, a, window, min_periods=2)[-4:], [NAN, NAN, 3, 4])
    same(call(rolling_rank, where, a, window, min_periods=2)[-4:], [NAN, NAN, 2, 3])


@pytest.mark.parametrize("window", [3, 20, 500])
def test_a_nan_disturbs_only_the_windows_that_hold_it(where, window):
    a = make(3000, "float64", "random")
    b = np.where(np.arange(a.size) == 1000, NAN, a)
    for function in rolling_median, rolling_rank:
        want = function(a, window, device="cpu")
        want[1000 : 1000 + window] = NAN
        same(call(function, where, b, window), want)


def test_zeros_tie_in_a_rank(where):
    same(call(rolling_rank, where, np.array([0.0, -0.0, 0.0]), 2), [NAN, 1.5, 1.5])


def test_a_window_far_longer_than_the_axis(where):
    a = np.array([4, 1, 3])
    same(call(rolling_median, where, a, 10**30, min_periods=1), [4, 2.5, 3])
    same(call(rolling_median, where, a, 10**30, min_periods=0, center=True), [3.0] * 3)
    same(call(rolling_rank, where, a, 10**30), [NAN] * 3)


def test_the_axes_of_q_come_first(where):
    a, q = make((5, 40), "float32", "random"), np.linspace(0, 1, 6).reshape(2, 3)
    got = call(rolling_quantile, where, a, q.tolist(), 9)
    for index in np.ndindex(q.shape):
        assert_identical(got[index], rolling_quantile(a, q[index], 9, device="cpu"))
    assert rolling_quantile(a, [], 9).shape == (0, 5, 40)


def test_the_dtype_of_q_does_not_matter():
    a, q = make(300, "float32", "random"), np.float16(0.3)
    assert_identical(rolling_quantile(a, q, 200), rolling_quantile(a, float(q), 200))


@pytest.mark.parametrize("dtype", ["int32", "uint64", "float32"])
@pytest.mark.parametrize("window", [4, 300])
def test_masked_elements_are_skipped(device, dtype, window):
    """The greatest integer, which the awkward pattern has, must not tie with them."""
    a = np.ma.MaskedArray(make(700, dtype), np.random.default_rng(0).random(700) < 0.3)
    for function in rolling_median, rolling_rank:
        verify(function, device, a, window, min_periods=2)
        assert type(function(a, window)) is np.ndarray


def test_any_byte_but_zero_is_true():
    a = np.array([2, 255, 0, 1], np.uint8).view(bool)
    same(rolling_median(a, 2), [NAN, 1, 0.5, 0.5])
    same(rolling_rank(a, 2), [NAN, 1.5, 1, 2])


def test_a_picked_element_is_never_rounded():
    with pytest.raises(ValueError, match="would be rounded"):
        rolling_quantile([2**60 + 1, 0], 1, 2, method="lower")


def test_rounding_is_refused_also_when_out_overlaps_the_input():
    a = np.array([2**53 + 1, 1])
    with pytest.raises(ValueError, match="would be rounded"):
        rolling_quantile(a, 1, 1, method="lower", out=a.view("float64"))


def test_out(where):
    a = make((50, 600), "float64", "random")
    for function in rolling_median, rolling_rank:
        b = gpusort.to_device(a, where.device) if isinstance(where, Resident) else a.copy()
        assert function(b, 7, out=b, device=getattr(where, "device", where)) is b
        assert_identical(np.asarray(b), function(a, 7, device="cpu"))


def test_out_with_any_strides():
    a, q = make(30, "float64", "random"), [[0.1, 0.2], [0.3, 0.9]]
    out = np.zeros((30, 2, 2)).T
    assert rolling_quantile(a, q, 5, out=out) is out
    assert_identical(out, rolling_quantile(a, q, 5))


def test_empty_arrays():
    for shape in (0,), (3, 0), (0, 3):
        same(rolling_median(np.empty(shape, "int8"), 2), np.empty(shape))
        same(rolling_rank(np.empty(shape, "int8"), 2), np.empty(shape))


@pytest.mark.parametrize(
    ("bad_call", "error", "message"),
    [
        (lambda a: rolling_median(a, 0), ValueError, "window must be at least 1"),
        (lambda a: rolling_median(a, 2.0), TypeError, "integer"),
        (lambda a: rolling_median(a, 2, min_periods=3), ValueError, "from 0 to the window, 2"),
        (lambda a: rolling_median(a, 2, min_periods=-1), ValueError, "min_periods"),
        (lambda a: rolling_median(a, 2, axis=1), ValueError, "out of bounds"),
        (lambda a: rolling_median(a[0], 2), ValueError, "out of bounds"),
        (lambda a: rolling_median(a, 2, out=np.empty(4, "f4")), ValueError, "dtype"),
        (lambda a: rolling_quantile(a, 1.5, 2), ValueError, "range"),
        (lambda a: rolling_quantile(a, [0.5, NAN], 2), ValueError, "range"),
        (lambda a: rolling_quantile(a, "0.5", 2), TypeError, "real numbers"),
        (lambda a: rolling_quantile(a, 0.5, 2, method="best"), ValueError, "method must be"),
        (lambda a: rolling_rank(a, 2, method="dense"), ValueError, "average, min, max"),
        (lambda a: rolling_rank(np.broadcast_to(0, 10**12), 2**24 + 1), ValueError, "at most"),
    ],
)
def test_bad_arguments(bad_call, error, message):
    with pytest.raises(error, match=message):
        bad_call(np.arange(4.0))
