"""Threads copy and check many offsets in parts, whose edges must not show."""

import numpy as np
import pytest

import gpusort

PART = 1 << 16
ROWS = 3 * PART - 1


@pytest.fixture(autouse=True)
def _three_threads(set_threads):
    set_threads(3)


@pytest.mark.parametrize("dtype", ["int32", "uint32", ">i4", "int64", ">u8"])
@pytest.mark.parametrize("step", [1, -2])
def test_top_k_of_many_rows(dtype, step):
    lengths = np.random.default_rng(0).integers(4, size=ROWS)
    offsets = np.zeros((ROWS + 1) * abs(step), dtype)[::step]
    offsets[1:] = lengths.cumsum()
    a = np.arange(lengths.sum())
    expected = a[a < np.repeat(offsets[:-1], lengths) + 2]
    values, _ = gpusort.top_k(a, 2, mode="smallest", offsets=offsets, device="cpu")
    np.testing.assert_array_equal(values, expected)


@pytest.mark.parametrize("position", [PART - 1, PART, PART + 1, 2 * PART, ROWS - 1])
@pytest.mark.parametrize("entry", [5, -1, -(2**63)])
def test_a_fall_is_found_anywhere(position, entry):
    offsets = np.arange(ROWS + 1)
    offsets[position] = entry
    with pytest.raises(ValueError, match=rf"never fall, but offsets\[{position}\] is {entry}"):
        gpusort.sort(np.zeros(ROWS), offsets=offsets, device="cpu")
