"""unique follows NumPy's."""

from itertools import product

import numpy as np
import pytest

import gpusort


@pytest.mark.parametrize("wanted", list(product([False, True], repeat=3)), ids=str)
@pytest.mark.parametrize(
    "a", [[[3, 1], [3, 2]], np.ones((0, 2)), 7, ["b", "a", "b"], np.array([2, 1], ">i2")], ids=str
)
def test_unique_with_any_options(a, wanted):
    got, want = gpusort.unique(a, *wanted), np.unique(a, *wanted)
    assert type(got) is type(want)
    for own, numpys in zip(*((it if any(wanted) else [it]) for it in (got, want)), strict=True):
        np.testing.assert_array_equal(own, numpys, strict=True)


def test_unique_keeps_a_subclass_and_leaves_masks_to_numpy():
    assert type(gpusort.unique(np.arange(3).view(np.recarray))) is np.recarray
    assert gpusort.unique(np.ma.masked_less([3, 1, 3], 2)).tolist() == [3, None]


@pytest.mark.vulkan
def test_what_unique_refuses():
    with pytest.raises(TypeError, match="takes host arrays"):
        gpusort.unique(gpusort.full(3, 1))
    with pytest.raises(TypeError, match="no kernel"):
        gpusort.unique([1j], device="vulkan")
