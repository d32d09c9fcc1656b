"""The filters' arguments and rules. tests/cpu/test_cpu_windows.py covers the CPU's methods."""

from itertools import product

import numpy as np
import pytest

import gpusort
from gpusort import median_filter, percentile_filter, rank_filter
from gpusort._catalog import verify
from gpusort._testing.inputs import make
from gpusort._testing.oracle import Resident, assert_identical, call

MODES = ("reflect", "constant", "nearest", "mirror", "wrap")
NAN = np.nan


def same(got, want, dtype=None):
    np.testing.assert_array_equal(got, np.asarray(want, dtype), strict=True)


@pytest.mark.parametrize("mode", MODES)
def test_they_agree_with_scipy(mode):
    ndimage = pytest.importorskip("scipy.ndimage")
    a, rng = make((23, 41), "float32", "random"), np.random.default_rng(0)
    for window in [{"size": 4}, {"size": (9, 8)}, {"footprint": rng.random((5, 7)) < 0.6}]:
        options = {**window, "mode": mode, "cval": 0.25, "origin": (-1, 1)}
        same(median_filter(a, **options), ndimage.median_filter(a, **options))
        same(percentile_filter(a, -30, **options), ndimage.percentile_filter(a, -30, **options))
        same(rank_filter(a, -3, **options), ndimage.rank_filter(a, -3, **options))


@pytest.mark.parametrize("mode", MODES)
def test_windows_longer_than_their_axis(where, mode):
    for length, origin in product((1, 2, 3, 5), (-11, 0, 11)):
        a = make((length, 4), "int16", "random")
        verify(percentile_filter, where, a, 30, size=23, axes=0, mode=mode, origin=origin)


def test_aliases_of_modes():
    a = make((6, 7), "uint8", "random")
    for alias, mode in {"mirror": "reflect", "constant": "constant", "wrap": "wrap"}.items():
        same(median_filter(a, 5, mode=f"grid-{alias}"), median_filter(a, 5, mode=mode))


def test_each_argument_follows_the_order_of_axes(where):
    a, footprint = make((7, 3, 9), "int32", "random"), np.tri(3, 4, dtype=bool)
    options = {"axes": (2, 0), "mode": ("wrap", "constant"), "origin": (1, -2), "cval": 5}
    verify(median_filter, where, a, footprint=footprint, **options)
    swapped = {"axes": (0, 2), "mode": ("constant", "wrap"), "origin": (-2, 1), "cval": 5}
    same(
        median_filter(a, footprint=footprint, **options),
        median_filter(a, footprint=footprint.T, **swapped),
    )


def test_a_series_with_a_footprint_that_has_holes(where):
    a = np.array([5, 1, 9, 3, 7])
    same(call(rank_filter, where, a, 0, footprint=[1, 0, 1], mode="nearest"), [1, 5, 1, 7, 3])


def test_many_axes():
    verify(median_filter, "cpu", make((3, 2, 3, 2, 3, 4), "float64", "random"), size=3)
    a = make((1,) * 60 + (4, 5), "int8", "random")
    same(median_filter(a, 3, axes=(-2, -1)).reshape(4, 5), median_filter(a.reshape(4, 5), 3))


def test_scalars_empty_arrays_and_no_axes():
    same(median_filter(np.float32(2), 3), 2, "float32")
    same(median_filter(np.empty((0, 3), "int8"), 3), np.empty((0, 3), "int8"))
    same(median_filter([[3, 1]], 3, axes=()), [[3, 1]])


def test_64_bit_integers_are_exact(where):
    a = 2**64 - 1 - np.array([3, 0, 2, 1], "uint64")
    got = call(median_filter, where, a, 3, mode="constant", cval=2**64 - 1)
    same(got, a[[1, 2, 3, 3]])


def test_negative_zero_comes_first(where):
    a = np.array([0.0, -0.0, 0.0, 0.0])
    same(np.signbit(call(rank_filter, where, a, 0, 3)), [True, True, True, False])
    same(np.signbit(call(rank_filter, where, a, 1, 3)), [False] * 4)


@pytest.mark.parametrize("size", [3, 11])
def test_a_nan_spoils_only_the_windows_that_hold_it(where, size):
    a = make((40, 50), "float32", "random")
    want = median_filter(a, size, device="cpu")
    a[20, 25] = NAN
    want[20 - size // 2 : 21 + size // 2, 25 - size // 2 : 26 + size // 2] = NAN
    assert_identical(call(median_filter, where, a, size), want)


def test_infinities_are_not_nan(where):
    a = np.array([np.inf, np.inf, -np.inf, -np.inf, 1])
    for policy in ("propagate", "omit", "raise"):
        same(call(median_filter, where, a, 3, nan_policy=policy), [*a[:4], 1])


def test_omitting_nan(where):
    a = np.array([1, NAN, NAN, NAN, 4, 2])
    same(call(median_filter, where, a, 3, nan_policy="omit"), [1, 1, NAN, 4, 4, 2])


def test_raising_for_nan_leaves_the_output_alone(where):
    for a in np.array([1, NAN, 3]), np.array([1, "NaT", 3], "m8[s]"):
        with pytest.raises(ValueError, match="contains nan"):
            call(median_filter, where, a, 3, nan_policy="raise")
    a = np.array([1, NAN, 3])
    with pytest.raises(ValueError, match="contains nan"):
        median_filter(a, 3, output=a, nan_policy="raise")
    same(a, [1, NAN, 3])
    assert median_filter(np.ma.masked_invalid(a), 3, nan_policy="raise").tolist() == [1, 3, 3]


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "datetime64[s]"])
def test_a_constant_of_nan_that_is_omitted_cuts_windows_off(where, dtype):
    a = make((9, 20), dtype)
    verify(median_filter, where, a, size=(4, 3), mode="constant", cval=NAN, nan_policy="omit")


def test_an_empty_window_of_integers_is_refused():
    options = {"footprint": [1, 0, 0], "mode": "constant", "cval": NAN, "nan_policy": "omit"}
    with pytest.raises(ValueError, match="wholly outside"):
        median_filter([1, 2, 3], **options)
    same(median_filter([1.0, 2, 3], **options), [NAN, 1, 2])
    assert median_filter(np.ma.array([1, 2, 3]), **options).tolist() == [None, 1, 2]


@pytest.mark.parametrize(
    ("dtype", "cval", "element"),
    [
        ("float16", 1e9, np.inf),
        ("float32", 0.1, np.float32(0.1)),
        ("float64", NAN, NAN),
        ("int8", -128.0, -128),
        ("int64", 2**63 - 1, 2**63 - 1),
        ("bool", 1, True),
        ("m8[s]", np.timedelta64(2, "m"), 120),
        ("M8[s]", np.datetime64("1970-01-02"), 86_400),
        ("M8[s]", NAN, "NaT"),
    ],
)
def test_constants(dtype, cval, element):
    got = median_filter(np.zeros(1, dtype), 3, mode="constant", cval=cval)
    same(got, [element], dtype)


@pytest.mark.parametrize(
    ("dtype", "cval"),
    [
        *(("uint8", it) for it in (-1, 256, 0.5, NAN, np.inf, "1")),
        *(("float32", it) for it in (1j, None, [1, 2], "1")),
        ("int64", 2.0**63),
        ("bool", 2),
        ("m8[s]", np.timedelta64(1, "ms")),
        ("M8[ns]", np.datetime64("3000-01-01")),
        ("M8[s]", np.timedelta64(1, "s")),
    ],
)
def test_a_constant_that_does_not_fit_is_refused_only_where_it_is_read(dtype, cval):
    a = np.zeros(3, dtype)
    with pytest.raises(ValueError, match="cval"):
        median_filter(a, 3, mode="constant", cval=cval)
    same(median_filter(a, 3, cval=cval), a)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32"])
@pytest.mark.parametrize("policy", ["propagate", "omit"])
def test_masked_elements_never_count(device, dtype, policy):
    mask = np.random.default_rng(0).random((20, 30)) < 0.2
    mask[5:12, 5:12] = True
    a = np.ma.MaskedArray(make(mask.shape, dtype), mask)
    verify(median_filter, device, a, size=5, nan_policy=policy)
    hidden = np.zeros_like(mask)
    hidden[7:10, 7:10] = True
    same(median_filter(a, 5, nan_policy=policy, device=device).mask, hidden)


def test_a_masked_array_with_nothing_masked():
    a = np.ma.array([3, 0, 2])
    assert isinstance(median_filter(a, 3), np.ma.MaskedArray)
    with pytest.raises(TypeError, match="masked"):
        rank_filter(a, 0, 3)


def test_output_as_a_dtype_or_an_array():
    a = make((30, 40), "float64", "random") * 100
    want = median_filter(a, 3)
    for dtype in "uint8", np.float32, np.dtype(">f8"), bool:
        same(median_filter(a, 3, output=dtype), want.astype(dtype))
        output = np.zeros((80, 30), dtype).T[:, ::-2]
        assert median_filter(a, 3, output=output) is output
        same(output, want.astype(dtype))
    same(median_filter([2**60 + 1], 1, output=float), [2.0**60])


def test_an_output_may_overlap_the_input(where):
    a = make((200, 300), "int16", "random")
    want = median_filter(a, 5, device="cpu")
    if isinstance(where, Resident):
        a = gpusort.to_device(a, where.device)
        same(median_filter(a, 5, output=a).numpy(), want)
        with pytest.raises(ValueError, match="keeps its dtype"):
            median_filter(a, 5, output="float32")
        return
    for view in (lambda it: it, lambda it: it[::-1]):
        b = a.copy()
        same(median_filter(b, 5, output=view(b), device=where), want)


def test_size_is_ignored_beside_a_footprint():
    with pytest.warns(UserWarning, match="ignoring size"):
        same(median_filter([3, 1, 2], 3, [1]), [3, 1, 2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "size or a footprint"),
        ({"size": 0}, "at least 1"),
        ({"size": (3,)}, "size must have one entry for each"),
        ({"size": 3, "origin": 2}, "invalid origin 2"),
        ({"size": 4, "origin": (0, 2)}, "from -2 to 1"),
        ({"size": 3, "mode": "edge"}, "mode must be one of"),
        ({"size": 3, "mode": ["wrap"] * 3}, "mode must have one entry for each"),
        ({"size": 3, "axes": 2}, "out of range"),
        ({"size": 3, "axes": (0, -2)}, "unique"),
        ({"size": 3, "nan_policy": "skip"}, "nan_policy must be one of"),
        ({"size": 3, "output": np.empty((4, 4))}, "shape"),
        ({"size": 3, "output": np.broadcast_to(0.0, (4, 5))}, "read-only"),
        ({"footprint": [1, 1]}, "footprint.ndim"),
        ({"footprint": np.zeros((3, 3))}, "footprint is empty"),
        ({"footprint": np.ones((3, 0))}, "footprint is empty"),
        ({"size": (4096, 4097)}, "at most 16,777,216 cells, not 4096 x 4097"),
        ({"size": 2.5}, "size must hold integers, not 2.5"),
        ({"size": 3, "origin": "1"}, "origin must hold integers"),
        ({"size": 10**30}, "at most 16,777,216 cells"),
        ({"footprint": np.broadcast_to(1.0, (10**6, 10**6))}, "at most 16,777,216 cells"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        median_filter(np.zeros((4, 5)), **options)


def test_bad_ranks_and_percentiles():
    for rank in (-4, 3):
        with pytest.raises(ValueError, match="rank must be from -3 to 2"):
            rank_filter([1, 2], rank, 3)
    for percentile in (-101, 100.5, NAN):
        with pytest.raises(ValueError, match="from -100 to 100"):
            percentile_filter([1, 2], percentile, 3)
    with pytest.raises(TypeError, match="no kernel for dtype complex128"):
        median_filter([1j], 3)


def test_a_masked_result_never_passes_for_a_value_in_a_plain_output():
    a = np.ma.MaskedArray([[1, 2, 3], [4, 5, 6]], [[0, 0, 0], [1, 1, 1]])
    got = median_filter(a, (1, 3), output=np.zeros((2, 3)))
    assert_identical(got, np.array([[1, 2, 3], [np.nan] * 3]))
    got = gpusort.quantile(a, [0, 1], 1, out=np.zeros((2, 2)), method="lower")
    assert_identical(got, np.array([[1, np.nan], [3, np.nan]]))
    with pytest.raises(ValueError, match="some results are masked"):
        median_filter(a, (1, 3), output=np.zeros((2, 3), int))


def test_the_cast_to_an_output_dtype_is_that_of_astype():
    a = np.ma.MaskedArray([1.5, 2.5], [0, 1])
    assert median_filter(a, 1, output=int).tolist() == [1, None]  # With no warning.
    assert median_filter(a.data, 1, output=str).tolist() == ["1.5", "2.5"]
    assert median_filter(np.zeros(2, "M8[s]"), 1, output="M8").dtype == "M8[s]"
