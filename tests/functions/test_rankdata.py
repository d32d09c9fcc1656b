"""rankdata follows SciPy's. The tests of long runs of ties check unique on the same inputs."""

from itertools import product

import numpy as np
import pytest
from checks import check_ranks, check_unique

import gpusort
from gpusort._operations.rankdata import METHODS
from gpusort._testing.inputs import DTYPES, LAYOUTS, make, make_offsets
from gpusort._testing.oracle import assert_identical, call


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("policy", ["propagate", "omit"])
def test_as_scipy(where, method, policy):
    stats = pytest.importorskip("scipy.stats")
    a = np.random.default_rng(0).choice([-np.inf, -0.0, 0.0, 1, 2, 3, np.inf], (4, 9, 5))
    a[1, 2, 3] = a[0, :, 0] = np.nan
    for axis, sign in product([None, 0, 1, -1], [1, -1]):
        options = {"axis": axis, "nan_policy": policy}
        got = call(gpusort.rankdata, where, a, method, descending=sign < 0, **options)
        want = stats.rankdata(sign * a, method, **options)
        np.testing.assert_array_equal(got, want.astype(float), strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_dtype(where, dtype):
    a = make((3, 200), dtype)
    for number, method in enumerate(METHODS):
        check_ranks(a, where, method, descending=number % 2 == 0)
    check_unique(a, getattr(where, "device", where))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(device, layout):
    a = make((20, 3, 18), "float32", layout=layout)
    for axis in (0, 2, None):
        check_ranks(a, device, axis=axis)
    check_unique(a, device)


@pytest.mark.parametrize("pair", [(-0.0, 0.0), (np.nan, -np.nan), (5, 5), (-1, 1)], ids=str)
def test_a_lone_tie(pair):
    a = np.r_[2:5, pair, 6:9].astype("float64")
    check_ranks(a, "cpu")
    check_unique(a, "cpu")


def test_bfloat16(where):
    a = np.array([2, -0.0, np.nan, 3e38, 0, 2], pytest.importorskip("ml_dtypes").bfloat16)
    got = call(gpusort.rankdata, where, a, nan_policy="omit")
    assert_identical(got, np.array([3.5, 1.5, np.nan, 5, 1.5, 3.5]))
    assert_identical(gpusort.unique(a), a[[1, 0, 3, 2]])


@pytest.mark.parametrize("distinct", [1, 3, 300, 10**6])
def test_runs_across_batches_threads_and_levels(where, set_threads, distinct):
    set_threads(3)
    a = np.random.default_rng(0).integers(distinct, size=70_002).astype("float32")
    a[::3] *= np.where(np.arange(a[::3].size) % 2, -1, np.nan).astype("float32")
    for method in ("average", "dense"):
        check_ranks(a.reshape(2, -1), where, method)
    if where == "cpu":
        check_unique(a, where)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("layout", ["swapped", "backwards"])
@pytest.mark.parametrize("dtype", ["int8", "float16", "uint32", "float64", "m8[s]"])
def test_a_long_row_of_repeats(set_threads, dtype, layout, threads):
    set_threads(threads)
    picks = np.random.default_rng(0).integers(3000, size=66_000 * threads)
    a = LAYOUTS[layout](make(3000, dtype)[picks])
    method = METHODS[(threads + a.itemsize + (layout == "swapped")) % 4]
    check_ranks(a, "cpu", method, descending=threads == 1, omits=a.itemsize != 2)
    check_unique(a, "cpu")


def test_rows_in_many_blocks(set_threads):
    set_threads(3)
    a = make((1500, 70), "float64", "some_missing")
    for axis in (0, 1):
        check_ranks(a, "cpu", axis=axis, omits=axis == 0)
    offsets = np.r_[make_offsets(60_000), a.size, a.size]
    check_ranks(a.ravel(), "cpu", "dense", offsets=offsets)


def test_ragged_rows(where):
    a, offsets = np.array([4, 1, 4, np.nan, 8, 6]), np.array([0, 0, 3, 5, 6])
    got = call(gpusort.rankdata, where, a, offsets=offsets)
    assert_identical(got, np.array([2.5, 1, 2.5, np.nan, np.nan, 1]))
    with pytest.raises(ValueError, match=r"offsets\[2\] is 3"):
        call(gpusort.rankdata, where, a, offsets=np.array([0, 4, 3, 6]))


def test_only_nan_and_nat_raise(where):
    least = np.array([3, -(2**63)])
    for a in least, np.array([np.inf, -np.inf]):
        assert call(gpusort.rankdata, where, a, nan_policy="raise").tolist() == [2, 1]
    for a in least.view("m8[s]"), np.array([1, np.nan]):
        with pytest.raises(ValueError, match="The input contains nan"):
            call(gpusort.rankdata, where, a, nan_policy="raise")


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "int64", "uint64", ">f4", "M8[s]"])
def test_masked_elements_count_as_nan(device, dtype):
    data = make((2, 50), dtype)
    mask = np.arange(100).reshape(2, 50) % 7 == 3
    mask[1] = False
    a = np.ma.array(data, mask=mask)
    options = {"nan_policy": "omit", "descending": True, "device": device}
    want = np.full(a.shape, np.nan)
    for row in range(2):
        want[row, ~mask[row]] = gpusort.rankdata(data[row, ~mask[row]], **options)
    assert_identical(gpusort.rankdata(a, axis=1, **options), want)
    assert np.isnan(gpusort.rankdata(a, axis=1, device=device)[0]).all()


def test_empty_and_single(where):
    assert_identical(call(gpusort.rankdata, where, np.ones((3, 0), int), axis=1), np.ones((3, 0)))
    assert_identical(call(gpusort.rankdata, where, np.ones((3, 0))), np.ones(0))
    assert_identical(call(gpusort.rankdata, where, np.array(7)), np.ones(1))


@pytest.mark.parametrize(
    ("a", "options", "error", "message"),
    [
        ([1], {"method": "first"}, ValueError, "'first'"),
        ([1], {"nan_policy": "skip"}, ValueError, "'skip'"),
        ([1], {"axis": 1}, ValueError, "axis 1"),
        ([1j], {}, TypeError, "no kernel for dtype complex"),
    ],
)
def test_a_bad_argument_is_named(a, options, error, message):
    with pytest.raises(error, match=message):
        gpusort.rankdata(a, **options)


def test_objects_are_ranked_exactly():
    a = np.array([2**70 + 1, np.nan, 0.5, 2**70, 0.5], object)
    np.testing.assert_array_equal(gpusort.rankdata(a, nan_policy="omit"), [4, np.nan, 1.5, 3, 1.5])
