"""The Dask adapter, on a real cluster of two worker processes."""

import numpy as np
import pytest

from gpusort._testing.inputs import make
from gpusort._testing.oracle import assert_identical, stable_order

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")

import gpusort.dask  # noqa: E402

A = make((60, 50, 8))


def test_any_axis_on_a_cluster():
    chunked = da.from_array(A, (20, 7, 4))
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster),
        dask.config.set({"array.chunk-size": "8KiB"}),
    ):
        for axis, descending in [(0, False), (1, True), (-1, False)]:
            values = gpusort.dask.sort(chunked, axis, stable=True, descending=descending)
            indices = gpusort.dask.argsort(chunked, axis, descending=descending)
            assert values.npartitions > 1
            order = stable_order(A, axis, descending)
            assert_identical(indices.compute(), order)
            assert_identical(values.compute(), np.take_along_axis(A, order, axis))


def test_nothing_is_computed_until_asked():
    failing = da.from_delayed(dask.delayed(pytest.fail)("computed"), (4, 5), "float32")
    indices = gpusort.dask.argsort(failing, dtype=np.int32)
    assert (indices.shape, indices.dtype) == ((4, 5), np.int32)


def test_the_flattened_array():
    got = gpusort.dask.sort(da.from_array(A, 20), None, stable=True).compute(scheduler="sync")
    assert_identical(got, np.sort(A, None, kind="stable"))


def test_a_row_too_large_for_a_chunk_states_the_limit():
    with (
        dask.config.set({"array.chunk-size": "1KiB"}),
        pytest.raises(ValueError, match=r"row of 8000 bytes .* 1024 bytes"),
    ):
        gpusort.dask.sort(da.ones(1000, chunks=100))
