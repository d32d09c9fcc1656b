"""The median absolute deviation has SciPy's bits, and skips what is masked."""

import numpy as np
import pytest

import gpusort
from gpusort._catalog import verify
from gpusort._testing.inputs import PATTERNS, make
from gpusort._testing.oracle import assert_identical

mad = gpusort.median_abs_deviation


@pytest.mark.parametrize("dtype", ["float16", "float32", ">f8", "uint8", "int64"])
@pytest.mark.parametrize("scale", [1.0, "normal", -3])
def test_the_bits_are_scipys(dtype, scale):
    stats = pytest.importorskip("scipy.stats")
    a = np.random.default_rng(0).uniform(0, 200, (6, 7, 12)).astype(dtype)
    for axis in 0, 1, -1, None, (0, 2):
        for keepdims in False, True:
            options = {"axis": axis, "scale": scale, "keepdims": keepdims}
            got, want = mad(a, **options), stats.median_abs_deviation(a, **options)
            assert type(got) is type(want)
            assert_identical(np.asarray(got), np.asarray(want))


@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_short_length(where, pattern):
    offsets = np.arange(24).cumsum()
    a = make(int(offsets[-1]), "float32", pattern)
    verify(mad, where, a, offsets=np.r_[0, offsets], nan_policy="omit")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ([7], 0),
        ([5, 5, 5, 9], 0),
        ([1, 2, 4, np.inf], 1.5),
        ([-np.inf, 1, np.inf], np.inf),
        ([1, np.inf, np.inf], np.nan),
        ([-np.inf, np.inf], np.nan),
        ([1.5e308, 1.7e308], 1e307),
        ([], np.nan),
    ],
)
def test_infinities_ties_and_nothing(row, expected):
    np.testing.assert_allclose(mad(row), expected, rtol=1e-14)


def test_nan_policies():
    a = np.array([[1, 2, np.nan, 8], [np.nan] * 4, [0, 1, 2, 3]])
    np.testing.assert_array_equal(mad(a, 1), [np.nan, np.nan, 1])
    np.testing.assert_array_equal(mad(a, 1, nan_policy="omit"), [1, np.nan, 1])
    assert mad(a[2], nan_policy="raise") == 1
    with pytest.raises(ValueError, match="contains nan"):
        mad(a, nan_policy="raise")


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_masked_elements_and_empty_rows_never_count(dtype):
    a = np.ma.array([1, 200, 2, 8, 9, 9, 255, 251], dtype=dtype, mask=[0, 1, 0, 0, 1, 1, 0, 0])
    assert mad(a[:4], nan_policy="raise") == 1
    np.testing.assert_array_equal(mad(a, offsets=[0, 4, 4, 6, 8]), [1, np.nan, np.nan, 2])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"scale": "uniform"}, ValueError, "a number or 'normal'"),
        ({"scale": 0}, ValueError, "not zero"),
        ({"scale": [1, 2]}, TypeError, "one number"),
        ({"nan_policy": "skip"}, ValueError, "nan_policy must be"),
        ({"x": np.arange(3).astype("m8[s]")}, TypeError, "takes numbers"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        mad(**{"x": [1.0, 2.0]} | options)
