"""Folding a mask into keys keeps their order, whatever room their dtype has left."""

import numpy as np
import pytest

from gpusort._containers.missing import missing_as_nan, missing_last, replace_missing

DTYPES = ["?", "u1", ">i2", "i4", "i8", "u8", "f2", ">f4", "f8", "M8[s]", "m8[s]", "g", "O", "U1"]


def levels(dtype):
    """Values in rising order, from the dtype's least to its greatest; and its NaN, if any."""
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return np.array([limits.min, limits.min + 1, 7, limits.max - 1, limits.max], dtype), False
    if dtype.kind == "f":
        return np.array([-np.inf, -1, 0, 2, np.inf, -np.nan], dtype), True
    if dtype.kind == "m":
        return np.array([-4, -1, 5, 2**50, -(2**63)]).view(dtype), True
    if dtype.kind == "M":
        return np.array([1 - 2**63, -1, 5, 2**63 - 1, -(2**63)]).view(dtype), True
    return np.array([False, True] if dtype.kind == "b" else list("abc"), dtype), False


def cases(dtype):
    """Keys from some of the levels, with each one's level, where they are NaN, and a mask."""
    rng = np.random.default_rng(0)
    values, has_nan = levels(dtype)
    for _ in range(30):
        level = rng.choice(rng.choice(len(values), 3), (4, 6))
        mask = rng.random(level.shape) < rng.choice([0.2, 1])
        yield values[level], level, has_nan & (level == len(values) - 1), mask


def dense(a):
    return np.unique(a, return_inverse=True)[1].ravel().tolist()


@pytest.mark.parametrize("dtype", DTYPES)
def test_missing_comes_after_nan_and_ties_with_its_like(dtype, descending):
    for keys, level, is_nan, mask in cases(dtype):
        want = np.select([mask, is_nan], [11, 10], -level if descending else level)
        got = missing_last(keys, mask, descending)
        places = np.reshape(dense(got), got.shape)
        if descending:
            places = np.where(got != got, 99, -places)
        assert dense(places) == dense(want)


@pytest.mark.parametrize("dtype", DTYPES)
def test_missing_as_nan_keeps_the_order_of_the_rest(dtype):
    for keys, level, is_nan, mask in cases(dtype):
        got = missing_as_nan(keys, mask)
        np.testing.assert_array_equal(got != got, mask | is_nan)
        assert dense(got[got == got]) == dense(level[got == got])


@pytest.mark.parametrize("dtype", ["u1", ">i2", "f4", ">m8[s]"])
def test_a_replacement_keeps_every_layout(set_threads, dtype):
    set_threads(3)
    rng = np.random.default_rng(0)
    whole, key = rng.integers(99, size=(3, 400, 500)).astype(dtype), np.array(101, dtype)
    for keys in whole, whole[:, :9].transpose(1, 2, 0), whole[0, ::-2, 3], whole[0, 0, 0, ...]:
        mask = np.asarray(rng.random(keys.shape) < 0.3)
        got = replace_missing(keys, mask, key)
        np.testing.assert_array_equal(got, np.where(mask, key, keys))
        assert (got.dtype, got.strides) == (keys.dtype, np.empty_like(keys).strides)
