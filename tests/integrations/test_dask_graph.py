"""What lets a long Dask row outgrow any worker: few tasks, small ones, and in a good order."""

import numpy as np
import pytest

from gpusort._testing.inputs import make
from gpusort._testing.oracle import assert_identical

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

import gpusort.dask  # noqa: E402
from gpusort.dask._long_rows import _indices_in_row  # noqa: E402


@pytest.fixture(autouse=True)
def every_row_is_long():
    with dask.config.set({"array.chunk-size": 1, "scheduler": "sync"}):
        yield


def task_count(chunk_count):
    return len(gpusort.dask.sort(da.ones(chunk_count * 10**6, chunks=10**6)).dask)


@pytest.mark.parametrize("chunk_count", [*range(2, 20), 32, 100])
def test_four_times_the_chunks_make_at_most_ten_times_the_tasks(chunk_count):
    assert task_count(4 * chunk_count) <= 10 * task_count(chunk_count)


def test_ten_times_the_chunks_make_at_most_forty_times_the_tasks():
    assert task_count(1000) <= 40 * task_count(100)


def bytes_in(result):
    if isinstance(result, list | tuple):
        return sum(map(bytes_in, result))
    return result.nbytes if isinstance(result, np.ndarray) else 0


def largest_intake(lazy):
    """The most bytes that one task takes in, and the result."""
    intakes = []

    def note(key, graph, state):
        intakes.append(bytes_in([state["cache"][it] for it in state["dependencies"][key]]))

    with dask.callbacks.Callback(pretask=note):
        result = lazy.persist()
    return max(intakes), result.compute()


def crowding_inputs(count, length):
    blocks = np.arange(count * length).reshape(count, length)
    side = int(count**0.5)
    return {
        "random": make(blocks.shape, "int64", "random"),
        "constant": np.zeros_like(blocks),
        "sorted": blocks,
        "reversed": blocks[::-1, ::-1],
        "transposed chunks": blocks[np.arange(count).reshape(side, -1).T.ravel()],
        "skewed": np.random.default_rng(0).zipf(1.5, blocks.shape),
    }


@pytest.mark.parametrize("kind", crowding_inputs(1, 1))
@pytest.mark.parametrize(("count", "length", "most_chunks"), [(64, 20_000, 1.2), (64, 64, 8)])
def test_no_order_of_the_input_crowds_a_task(kind, count, length, most_chunks):
    a = crowding_inputs(count, length)[kind].ravel()
    intake, order = largest_intake(gpusort.dask.argsort(da.from_array(a, length)))
    assert intake <= most_chunks * length * (a.itemsize + 4)
    assert_identical(order, gpusort.argsort(a))


def test_flattening_never_joins_chunks():
    a = make((20, 20_000), "float64")
    intake, got = largest_intake(gpusort.dask.sort(da.from_array(a, (20, 500)), None))
    assert intake <= 1.3 * a[:, :500].nbytes
    assert_identical(got, gpusort.sort(a, None))


@pytest.mark.parametrize("chunk_count", [12, 100])
def test_dask_plans_to_cut_each_run_at_once(chunk_count):
    """Otherwise a worker would read a spilled run again for each piece."""
    (lazy,) = dask.optimize(gpusort.dask.sort(da.ones(chunk_count * 100, chunks=100)))
    graph = dict(lazy.dask)
    places = dask.order.order(graph)
    cuts = sorted((key for key in graph if "-cut-" in key[0]), key=places.get)
    runs = [frozenset(graph[key].dependencies) for key in cuts]
    assert np.count_nonzero(np.not_equal(runs[1:], runs[:-1])) < 2 * len(set(runs))


def test_indices_beyond_32_bits():
    box = [range(2**16 - 2, 2**16), range(5, 7)]
    indices = _indices_in_row(np.arange(4), box, (2**16, 2**17))
    assert indices.tolist() == [(2**16 - i) * 2**17 + j for i in (2, 1) for j in (5, 6)]
