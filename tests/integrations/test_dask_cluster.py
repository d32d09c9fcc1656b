"""gpusort.dask on a real cluster of two worker processes."""

import numpy as np
import pytest

from gpusort._testing.inputs import make
from gpusort._testing.oracle import assert_identical, stable_order

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")

import gpusort.dask  # noqa: E402
from gpusort.dask._runs import Run  # noqa: E402


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster) as client,
        dask.config.set({"array.chunk-size": "2KiB"}),
    ):
        yield client


@pytest.mark.parametrize(("axis", "descending"), [(0, False), (1, True), (None, True)])
def test_long_and_short_rows(client, axis, descending):
    a = make((540, 4))
    chunked = da.from_array(a, (30, 4))
    values = gpusort.dask.sort(chunked, axis, stable=True, descending=descending)
    indices = gpusort.dask.argsort(chunked, axis, descending=descending)
    assert values.npartitions > 1
    order = stable_order(a, axis, descending)
    assert_identical(indices.compute(), order)
    assert_identical(values.compute(), np.take_along_axis(a, order, axis))


@pytest.mark.parametrize("axis", [0, 1])
def test_masks_survive_the_journey(client, axis):
    a = np.ma.masked_less(make((600, 8), "float64", "random"), 0.2)
    with dask.config.set({"array.rechunk.method": "p2p"}):
        got = gpusort.dask.sort(da.from_array(a, (150, 4)), axis).compute()
    assert got.tolist() == gpusort.sort(a, axis).tolist()


def test_a_piece_does_not_pin_its_run_on_a_worker(client):
    def is_view():
        return Run(np.arange(9), None).piece(slice(3)).keys.base is not None

    assert is_view()
    assert not client.submit(is_view).result()
