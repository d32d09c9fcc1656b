"""Operations with either variant of the kernels. The baseline has the CPU finish its quantiles."""

import numpy as np
import pytest
from checks import check_ranks, check_statistics

import gpusort
from gpusort._testing.inputs import make, make_offsets
from gpusort._testing.oracle import Resident, assert_identical, call

pytestmark = pytest.mark.vulkan


def test_statistics(tuned):
    where = Resident(tuned({}))
    a = make((3, 20, 5), "float32")
    check_statistics(a, where, 1, q=(0.2, 0.9))
    for dtype in ("uint16", "int64"):
        check_statistics(a.ravel(), where, offsets=make_offsets(a.size, mean=6).astype(dtype))
    with pytest.warns(RuntimeWarning, match="All-NaN"):
        call(gpusort.nanmedian, where, np.full_like(a, np.nan), 1)


@pytest.mark.parametrize("method", ["average", "dense"])
def test_ranks(tuned, method):
    where = Resident(tuned({}))
    a = make((3, 20, 5), "float32")
    check_ranks(a, where, method, 1)
    check_ranks(a.ravel(), where, method, offsets=make_offsets(a.size, mean=6))


def test_views(tuned):
    a = make((3, 20, 5), "int8", "few_values")
    assert_identical(call(gpusort.lexsort, Resident(tuned({})), a), np.lexsort(a))
