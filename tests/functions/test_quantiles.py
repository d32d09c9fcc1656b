"""Quantiles and medians follow NumPy's in type, dtype and shape, and in value where it is right."""

import warnings
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import rational

import gpusort
from gpusort._operations.quantiles import METHODS
from gpusort._testing.inputs import DTYPES, FLOATS, INTEGERS, LAYOUTS, TIMES, extremes, make
from gpusort._testing.oracle import Resident, assert_identical, call

CALLS = [
    ("median", ()),
    ("nanmedian", ()),
    ("quantile", (0.3,)),
    ("quantile", ([[0.2], [0.8]],)),
    ("nanquantile", ([0, 0.1, 0.5, 0.99, 1],)),
    ("percentile", (np.float32(75),)),
    ("nanpercentile", (100,)),
]
each_call = pytest.mark.parametrize(("name", "args"), CALLS, ids=str)
# Earlier releases round positions and weights in other ways.
ROUNDS_AS_NUMPY = np.lib.NumpyVersion(np.__version__) >= "2.5.0"
# Earlier releases compute the positions for a float16 q in float16.
WIDENS_FLOAT16_Q = np.lib.NumpyVersion(np.__version__) >= "2.6.0"


def sample(shape, dtype="float32", nan_share=0.0):
    rng = np.random.default_rng(0)
    a = rng.uniform(1, 120, shape).astype(dtype)
    if nan_share:
        a[rng.random(shape) < nan_share] = np.nan
    return a


def assert_follows_numpy(name, a, *args, where="cpu", **options):
    with warnings.catch_warnings(action="ignore"):
        want = getattr(np, name)(a, *args, **options)
        got = call(getattr(gpusort, name), where, a, *args, **options)
        dtype = getattr(np, name)(np.ones_like(a), *args, **options).dtype.newbyteorder("=")
    assert type(got) is (np.ndarray if isinstance(where, Resident) else type(want)) or (
        dtype != want.dtype
    )
    tolerance = 0 if ROUNDS_AS_NUMPY and dtype == want.dtype else 0.02
    np.testing.assert_allclose(got, want.astype(dtype), rtol=tolerance, strict=True)


@each_call
@pytest.mark.parametrize("nan_share", [0, 0.1])
def test_any_axes(where, name, args, nan_share):
    a = sample((4, 7, 6), "float64", nan_share)
    for axis, keepdims in product([None, 0, 1, -1, (0, 2), (2, 1), (0, 1, 2), ()], [False, True]):
        assert_follows_numpy(name, a, *args, where=where, axis=axis, keepdims=keepdims)


@pytest.mark.parametrize("method", METHODS)
def test_any_method_dtype_and_q(method):
    grid = np.linspace(0, 1, 41)
    qs = [0.3, 1, True, np.int8(1), [0, 1], np.array(0.7), *map(grid.astype, [">f4", "f8"])]
    qs += [grid.astype("f2")] * WIDENS_FLOAT16_Q
    for dtype, length, q in product([*INTEGERS[::3], *FLOATS], [1, 2, 20, 33], qs):
        if method != "closest_observation" or ROUNDS_AS_NUMPY:  # 2.0.0 rounds the wrong way.
            assert_follows_numpy("quantile", sample((3, length), dtype), q, axis=1, method=method)


def test_a_float16_q_has_its_position_computed_in_float64(where):
    q = np.float16(0.3)  # 0.300048828125, so that 19 * q is 5.7009, and 5.699 in float16.
    assert call(gpusort.quantile, where, np.arange(20.0), q) == 5 + float(
        np.float16(0.700927734375)
    )
    assert call(gpusort.quantile, where, np.arange(11.0), q, method="higher") == 4
    # 10 * q is 0.99976, and its weight rounds up to the next element.
    assert call(gpusort.quantile, where, np.arange(11.0), np.float16(0.1)) == 1


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(device, layout):
    for dtype, (name, args) in zip(["uint8", "int16", "float32", "float64"], CALLS, strict=False):
        a = LAYOUTS[layout](sample((20, 3, 18), dtype))
        for axis in (0, 2, None, (0, 2)):
            assert_follows_numpy(name, a, *args, where=device, axis=axis)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_pair_of_extremes_in_exact_arithmetic(where, dtype):
    """Nothing wraps or overflows, and an infinity spoils nothing beside it."""
    values = np.r_[extremes(np.dtype(dtype)), make(6, dtype, seed=1)]
    values = values[values == values]
    rows = np.array(list(product(values, repeat=2)), dtype)
    q = [0, 0.125, 0.5, 0.75, 1]
    for row, median, quantiles in zip(
        rows,
        call(gpusort.median, where, rows, 1),
        call(gpusort.quantile, where, rows, q, 1).T,
        strict=True,
    ):
        for got, share in zip([median, *quantiles], [0.5, *q], strict=True):
            rational.assert_right(got, row, share)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_in_exact_arithmetic(where, method):
    lengths = np.arange(1, 18)
    offsets = np.r_[0, lengths.cumsum()]
    a = make(int(offsets[-1]), "float64", "random")
    q = tuple(np.arange(17) / 16)
    results = call(gpusort.quantile, where, a, q, method=method, offsets=offsets)
    for (number, row), (place, share) in product(
        enumerate(np.split(a, offsets[1:-1])), enumerate(q)
    ):
        rational.assert_right(results[place, number], row, share, method)


@pytest.mark.parametrize("function", [gpusort.quantile, gpusort.nanquantile])
@pytest.mark.parametrize("dtype", FLOATS)
def test_a_quantile_on_an_element_ignores_an_infinite_neighbour(where, dtype, function):
    a = np.array([7, np.inf, 2], dtype)
    assert [call(function, where, a, q) for q in (0.0, 0.5, 0.6, 1)] == [2, 7, np.inf, np.inf]


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_narrow_q_on_a_row_whose_length_it_cannot_hold(where, dtype):
    q = np.array([0.5, 1], "float16")
    for length in (2051, 65536, 70_001):
        got = call(
            gpusort.quantile, where, np.arange(length, dtype="float32"), list(q.astype(dtype))
        )
        assert got.tolist() == [(length - 1) / 2, length - 1]


@pytest.mark.vulkan
@pytest.mark.parametrize("dtype", DTYPES)
def test_devices_give_the_same_bits(dtype):
    a = np.r_[make((500, 3), dtype), make((500, 3), dtype, "shared_high_bits")]
    if dtype in FLOATS:
        a[::7] = make(a[::7].shape, dtype, "random") * np.finfo(dtype).smallest_normal
    grid = np.random.default_rng(0).random(9)
    qs = [1, 0.3, *(list(grid.astype(it)) for it in FLOATS)]
    for q, method in product(qs, ["linear", "median_unbiased", "averaged_inverted_cdf"]):
        with warnings.catch_warnings(action="ignore"):
            got, want = (
                call(gpusort.nanquantile, it, a, q, 1, method=method) for it in (Resident(), "cpu")
            )
        assert_identical(got, want)


@pytest.mark.parametrize("dtype", TIMES)
def test_times(where, dtype):
    a = np.array([[1, 9, 4, 6], [-1, -2, 5, -7], [3, 3, 2, 8]]).astype(dtype)
    a[2, 0] = "NaT"
    for function, last in (gpusort.median, "NaT"), (gpusort.nanmedian, 3):
        assert_identical(call(function, where, a, 1), np.array([5, -1, last], "m8[s]").view(dtype))


def test_bfloat16_follows_float16(where):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    a = np.array([[3e38, 3.3e38], [1, 2], [-1e-39, 0], [np.nan, 1]], bfloat16)
    want = (a.astype("f8").sum(1) / 2).astype(bfloat16)
    assert_identical(call(gpusort.median, where, a, 1), want)
    assert_identical(call(gpusort.nanquantile, where, a[1:2], [0.25], 1), np.array([[1.25]]))
    assert call(gpusort.quantile, where, a[1], bfloat16(0.25)) == 1.25


def test_bools(where):
    a = np.array([True, False, False, True])
    for got in call(gpusort.median, where, a), call(gpusort.quantile, where, a, 0.5):
        assert_identical(np.asarray(got), np.array(0.5))
    assert call(gpusort.quantile, where, a, 0.5, method="higher").dtype == bool


def test_nan_never_changes_the_dtype(where):
    a = np.float32([[np.nan] * 3, [1, np.nan, 3]])
    with warnings.catch_warnings(action="ignore"):
        for function, axis in product([gpusort.quantile, gpusort.nanquantile], [None, 1]):
            assert call(function, where, a, [0.5], axis).dtype == np.float64
            assert call(function, where, a, 0.5, axis).dtype == np.float32


@pytest.mark.parametrize("length", [2, 40_000])
def test_only_a_row_of_nan_warns(where, length):
    a = np.ones((2, length))
    a[0] = np.nan
    with pytest.warns(RuntimeWarning, match="All-NaN slice") as caught:
        np.testing.assert_array_equal(call(gpusort.nanmedian, where, a, 1), [np.nan, 1])
    assert len(caught) == 1
    assert caught[0].filename == __file__
    a[0, 1], a[1, ::2], a[1, 1::2] = 5, -np.inf, np.inf
    with warnings.catch_warnings(action="error"):
        np.testing.assert_array_equal(call(gpusort.nanmedian, where, a, 1), [5, np.nan])
        np.testing.assert_array_equal(call(gpusort.median, where, a, 1), [np.nan, np.nan])


@pytest.mark.parametrize("keepdims", [False, True])
def test_empty_axes(where, keepdims):
    with warnings.catch_warnings(action="error"):
        got = call(gpusort.quantile, where, np.ones((2, 0, 5)), [0.3], (0, 2), keepdims=keepdims)
        assert got.shape == ((1, 1, 0, 1) if keepdims else (1, 0))
        assert call(gpusort.quantile, where, np.ones((2, 3), int), [], 1).shape == (0, 2)
    for dtype, result in [("f4", "f4"), ("i2", "f8"), ("m8[s]", "m8[s]")]:
        a = np.ones((3, 0), dtype)
        with pytest.warns(RuntimeWarning, match="empty slice"):
            got = call(gpusort.nanquantile, where, a, [0, 1], 1, method="lower", keepdims=keepdims)
        assert (got.dtype, got.shape) == (result, (2, 3, 1) if keepdims else (2, 3))
        assert np.isnan(got).all()


@each_call
def test_one_element(where, name, args):
    assert_follows_numpy(name, np.array(3.0), *args, where=where)


def test_ragged_rows(where):
    a, offsets = np.array([4, 1, 3, 2, 8, 6], "int8"), np.array([0, 0, 4, 4, 6], "uint8")
    with warnings.catch_warnings(action="error"):
        got = call(gpusort.nanquantile, where, a, [[0, 1]], offsets=offsets, method="lower")
        assert_identical(got, np.array([[[np.nan, 1, np.nan, 6], [np.nan, 4, np.nan, 8]]]))
        for rows in (0, 2):
            got = call(gpusort.median, where, a[:0], offsets=np.zeros(rows + 1, int))
            assert_identical(got, np.full(rows, np.nan))
    with pytest.warns(RuntimeWarning, match="All-NaN"):
        call(gpusort.nanmedian, where, np.array([1, np.nan]), offsets=np.arange(3))
    with pytest.raises(ValueError, match=r"offsets\[2\] is 3"):
        call(gpusort.median, where, a, offsets=np.array([0, 4, 3, 6]))
    with pytest.raises(ValueError, match="keepdims"):
        call(gpusort.median, where, a, offsets=offsets, keepdims=True)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint32", "int64", "float32", ">f8", "m8[s]"])
@pytest.mark.parametrize(("shape", "axis"), [((9, 30), 0), ((9, 30), 1), ((300, 4), 0)], ids=str)
def test_masked_elements_never_count(device, dtype, shape, axis):
    data = make(shape, dtype)
    mask = make(shape, "bool", "random", "fortran" if "8" in dtype else "c")
    np.moveaxis(mask, axis, 1)[2] = True
    a = np.ma.array(data, mask=mask)
    plain = gpusort.quantile(a, [0.4, 1], axis, device=device)
    with pytest.warns(RuntimeWarning, match="All-NaN"):
        ignoring = gpusort.nanquantile(a, [0.4, 1], axis, device=device)
    assert (type(plain), type(ignoring)) == (np.ma.MaskedArray, np.ndarray)
    for number, row in enumerate(np.moveaxis(a, axis, 1)):
        assert plain.mask[:, number].tolist() == [row.mask.all()] * 2
        if row.mask.all():
            assert np.isnan(ignoring[:, number]).all()
            continue
        with warnings.catch_warnings(action="ignore"):
            for got, function in (plain.data, gpusort.quantile), (ignoring, gpusort.nanquantile):
                assert_identical(got[:, number], function(row.compressed(), [0.4, 1]))


def test_masked_scalars_and_integers():
    a = np.ma.masked_less([5, 1, 9], 2)
    assert gpusort.median(a) == 7
    assert gpusort.median(a[1:2]) is np.ma.masked
    assert gpusort.quantile(a, [1], method="lower").dtype == a.dtype
    assert gpusort.nanquantile(a, [1], method="lower").dtype == np.float64
    assert gpusort.median(np.ma.array([[1, 2]]), 1).tolist() == [1.5]


class Measured(np.ndarray):
    def __array_finalize__(self, source):
        self.unit = getattr(source, "unit", None)


@each_call
@pytest.mark.parametrize("axis", [None, 1])
def test_subclasses_keep_their_type(device, tmp_path, name, args, axis):
    a = np.array([[6.0, np.nan, 1.0], [4.0, 9.0, 5.0]])
    np.save(tmp_path / "a.npy", a)
    mapped = np.load(tmp_path / "a.npy", mmap_mode="r")
    assert_follows_numpy(name, mapped, *args, where=device, axis=axis)
    a = a.view(Measured)
    a.unit = "kg"
    got = getattr(gpusort, name)(a, *args, axis=axis, device=device)
    assert got.unit == "kg" if got.ndim or not args else type(got) is np.float64


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("axis", [0, 1])
def test_a_matrix(axis):
    assert_follows_numpy("median", np.matrix(sample((2, 3))), axis=axis)
    got = gpusort.quantile(np.matrix([[1, 2], [2, 5]]), 0.5, axis)
    assert (type(got), got.tolist()) == (np.matrix, [[1.5, 3.5]])


def test_what_has_no_kernel_goes_to_numpy():
    assert gpusort.median([1j, 3j]) == 2j
    assert gpusort.percentile(np.longdouble([1, 3]), 50).dtype == np.longdouble
    assert gpusort.quantile([0, 3], Fraction(1, 3)) == 1
    assert gpusort.quantile([0, 4], np.longdouble(0.25)) == 1
    for a, q in [([1j], 0.5), ([1.0], Fraction(1))]:
        with pytest.raises(TypeError, match="ragged rows and groups need a kernel"):
            gpusort.quantile(a, q, offsets=[0, 1])


@pytest.mark.parametrize("function", [gpusort.quantile, gpusort.nanquantile])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"q": 1.5}, "not 1.5"),
        ({"q": [0.5, -2]}, "not -2"),
        ({"q": np.nan}, "not nan"),
        ({"q": 0.5, "method": "guess"}, "'guess'"),
        ({"q": 0.5, "axis": 1}, "axis 1"),
        ({"q": 0.5, "axis": (0, 0)}, "repeated axis"),
        ({"q": 0.5, "method": "lower", "device": "gpu"}, "'gpu'"),
    ],
)
def test_a_bad_argument_is_named(function, options, message):
    with pytest.raises(ValueError, match=message):
        function([1.0, 2.0], **options)


def test_percentiles_go_up_to_100():
    with pytest.raises(ValueError, match=r"Percentiles .* \[0, 100\], not 101"):
        gpusort.percentile([1], 101)


@pytest.mark.parametrize(
    "a", [np.ones(3, ">f4"), np.ma.masked_less([1, 2], 2), np.ones(0), np.ones(())], ids=repr
)
def test_a_named_device_must_exist(a):
    with pytest.raises(gpusort.DeviceError):
        gpusort.nanquantile(a, 1, method="lower", device="vulkan:77")


@pytest.mark.vulkan
def test_a_device_array_gives_one():
    d = gpusort.full(3, 1.0)
    assert repr(gpusort.median(d)) == repr(gpusort.empty(()))
    with pytest.raises(ValueError, match="conflicts"):
        gpusort.median(d, device="cpu")


@pytest.mark.parametrize("op", [name for name, _ in CALLS])
def test_explain(device, op):
    a = np.ma.masked_less(np.ones((300, 300)), 0)
    assert gpusort.explain(a, op=op, device=device).device.startswith(device)
    assert "statistic costs less" in gpusort.explain(a, None, op=op, device="auto").reason


@pytest.mark.parametrize("q", [None, "0.5", [b"1"], 0.5j, np.timedelta64(1, "s")], ids=repr)
def test_a_q_that_is_no_real_number_is_named(where, q):
    with pytest.raises(TypeError, match="q must be real numbers"):
        call(gpusort.quantile, where, np.arange(3), q)


@pytest.mark.vulkan
def test_a_resident_array_cannot_go_to_numpy_for_its_q():
    with pytest.raises(TypeError, match="none for a q of type Fraction"):
        gpusort.quantile(gpusort.full(3, 1), Fraction(1, 2))
