"""Dask: sorts of one long row of float64, and the lazy functions. On processes and on threads."""

import contextlib
import logging
import math
import os
import re
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import dask
import dask.array
import numpy as np
from dask import distributed
from support import Session, main, show

import gpusort
import gpusort.dask
from gpusort._support.table import Table, three_digits
from gpusort._support.timing import time_once
from gpusort._testing.inputs import make
from gpusort._testing.oracle import assert_identical

REPEATS = range(3)
SIGKILL = 9  # Windows lacks the name, but not the effect.


def sizes(session: Session, length: int, chunk_count: int) -> tuple[int, int]:
    """The lengths of a row and of its chunks. Dask is told that the row is too long for one."""
    length = session.size(length)
    chunk = max(-(-length // chunk_count), 1000)
    dask.config.set({"array.chunk-size": 8 * chunk})
    return length, chunk


def random_row(length: int, chunk: int) -> Any:
    return dask.array.random.default_rng(0).random(length, chunks=chunk)


@contextlib.contextmanager
def cluster(workers: int, memory_limit: str = "auto") -> Iterator[Any]:
    """A client of single-threaded worker processes, with Dask's default settings."""
    with (
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory_limit,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=logging.CRITICAL,
        ) as local,
        distributed.Client(local) as client,
    ):
        yield client


def finished(collection: Any) -> Any:
    """A collection, computed and left on the workers."""
    collection = collection.persist()
    distributed.wait(collection)
    return collection


def save(folder: Path, chunk: Any, block_id: tuple[int]) -> Any:
    np.save(folder / f"{block_id[0]}.npy", chunk)
    return np.ones(1, bool)


def peak_megabytes() -> float:
    """The most memory that this process has held, where the system tells."""
    status = Path("/proc/self/status").read_text("utf-8") if sys.platform == "linux" else ""
    found = re.search(r"VmHWM:\s*(\d+) kB", status)
    return int(found[1]) * 1024 / 1e6 if found else math.nan


def costs(dask_worker: Any) -> tuple[float, ...]:
    """A worker's tasks so far, the GB that it has sent and spilled, and its CPU seconds."""
    sent = dask_worker.transfer_outgoing_bytes_total
    spilled = dask_worker.data.cumulative_metrics["disk-write", "bytes"]
    return dask_worker.state.executed_count, sent / 1e9, spilled / 1e9, time.process_time()


def total_costs(client: Any) -> Any:
    """The workers' costs, and then the CPU seconds of this process, which runs the scheduler."""
    return np.append(np.sum(list(client.run(costs).values()), axis=0), time.process_time())


def sort_files(session: Session, title: str, kill: bool) -> None:
    """Sort 4 GB of .npy files on four workers of 500 MB, and check every file against NumPy."""
    length, chunk = sizes(session, 5 * 10**8, 250)
    with tempfile.TemporaryDirectory() as temporary:
        source, target = Path(temporary, "unsorted"), Path(temporary)
        dask.array.to_npy_stack(source, random_row(length, chunk))
        row = dask.array.from_npy_stack(source, mmap_mode=None)
        saved = gpusort.dask.sort(row).map_blocks(partial(save, target), chunks=(1,), dtype=bool)
        with cluster(4, "500MB") as client:
            processes = set(client.run(os.getpid).values())
            before, start = total_costs(client), time.perf_counter()
            future = client.compute(saved)
            if kill:
                while total_costs(client)[0] < len(saved.dask) / 2:
                    time.sleep(0.1)
                os.kill(min(processes), SIGKILL)
            future.result()
            seconds = time.perf_counter() - start
            restarted = len(processes - set(client.run(os.getpid).values()))
            peak = max(client.run(peak_megabytes).values())
            spent = total_costs(client) - before

        want = row.compute()
        want.sort()
        for number, first in enumerate(range(0, length, chunk)):
            assert_identical(np.load(target / f"{number}.npy"), want[first : first + chunk])

    figures = {
        "GB in the row": three_digits(row.nbytes / 1e9),
        "chunks, each equal to NumPy's": str(row.npartitions),
        "seconds": three_digits(seconds),
        "workers killed": str(int(kill)),
        "workers restarted": str(restarted),
        "peak MB of a worker": f"{peak:.0f}",
    }
    if not kill:  # A killed worker takes its counts with it.
        names = (
            "tasks",
            "GB sent",
            "GB spilled",
            "workers' CPU seconds",
            "scheduler's CPU seconds",
        )
        figures.update(zip(names, map(three_digits, spent), strict=True))
    show(Table(title, ["", "measured"], list(figures.items())))


def disk_to_disk(session: Session) -> None:
    sort_files(session, "From disk to disk", kill=False)


def killed_worker(session: Session) -> None:
    sort_files(session, "From disk to disk, with a worker killed after half the tasks", kill=True)


def beside_dataframe(session: Session) -> None:
    length, chunk = sizes(session, 2 * 10**8, 32)
    workers = gpusort.get_num_threads()
    with cluster(workers) as client:
        row = finished(random_row(length, chunk))

        def seconds_to_finish(sort: Callable[..., Any], *arguments: Any) -> float:
            inputs = client.who_has()
            seconds = time_once(lambda: finished(sort(*arguments)))[0]
            while client.who_has().keys() - inputs:  # Or a repeat would find its result there.
                time.sleep(0.1)
            return seconds

        seconds = {
            f"gpusort.dask.{sort.__name__}": min(seconds_to_finish(sort, row) for _ in REPEATS)
            for sort in (gpusort.dask.sort, gpusort.dask.argsort)
        }
        frame = finished(row.to_dask_dataframe(columns=["key"]))
        peer = seconds["sort_values"] = seconds_to_finish(frame.sort_values, "key")
    rows = [[name, three_digits(it), f"{peer / it:.1f}"] for name, it in seconds.items()]
    title = f"{length:,} keys in chunks of {chunk:,}, on {workers} workers"
    show(Table(title, ["call", "seconds", "speed-up over dask.dataframe"], rows))


def threads(session: Session, op: str, keys: int, cases: list[tuple[str, int]]) -> None:
    rows = []
    for pattern, chunk_count in cases:
        length, chunk = sizes(session, keys, chunk_count)
        a = make(length, "float64", pattern)
        lazy = getattr(gpusort.dask, op)(dask.array.from_array(a, chunk, name=False), device="cpu")
        in_memory = partial(getattr(gpusort, op), a, device="cpu")
        assert_identical(lazy.compute(), in_memory())
        whole, *chunked = session.seconds(in_memory, lazy.persist, lazy.compute)
        times = [f"{three_digits(it)} ({it / whole:.1f}x)" for it in chunked]
        rows.append([pattern, str(lazy.npartitions), three_digits(whole), *times])
    header = ["keys", "chunks", "in memory", "persist()", "compute()"]
    show(Table(f"{op} of {length:,} keys on threads, in seconds", header, rows))


def threaded_sort(session: Session) -> None:
    threads(
        session,
        "sort",
        2 * 10**8,
        [("random", 12), ("random", 32), ("random", 100), ("few_values", 32)],
    )


def threaded_argsort(session: Session) -> None:
    threads(session, "argsort", 10**8, [("random", 32), ("few_values", 32)])


def lazy_calls(session: Session) -> None:
    """Each call on a Dask array and on the plain one, both on one thread."""
    stack, series = session.array((32, 1024, 1024)), session.array((2**25,))
    image = session.array((4096, 4096))
    cases: list[tuple[str, Any, tuple[int, ...], dict[str, Any]]] = [
        ("median", stack, (1, 4, 4), {"axis": 0}),
        ("median", stack, (4, 2, 2), {"axis": 0}),
        ("nanquantile", stack, (16, 1, 1), {"q": [0.1, 0.9], "axis": 2}),
        ("median", series, (16,), {}),
        ("rankdata", stack, (16, 1, 1), {"axis": 2}),
        ("median_filter", image, (4, 4), {"size": 3}),
        ("median_filter", image, (4, 4), {"size": 7}),
        ("rolling_median", series, (16,), {"window": 101}),
    ]
    threads_before, rows = gpusort.get_num_threads(), []
    gpusort.set_num_threads(1)
    for name, a, counts, options in cases[:1] if session.is_quick else cases:
        chunks = [-(-length // count) for length, count in zip(a.shape, counts, strict=True)]
        call = partial(getattr(gpusort, name), **options, device="cpu")
        with dask.config.set({"scheduler": "sync", "array.chunk-size": a.nbytes // 2}):
            lazy = call(dask.array.from_array(a, chunks, name=False).map_blocks(np.copy).persist())
            assert_identical(np.asarray(lazy.compute()), np.asarray(call(a)))
            whole, *chunked = session.seconds(partial(call, a), lazy.persist, lazy.compute)
        times = [f"{three_digits(it)} ({it / whole:.2f}x)" for it in chunked]
        rows.append([f"{name} {options}", str(a.shape), str(counts), three_digits(whole), *times])
    gpusort.set_num_threads(threads_before)
    header = ["call", "shape", "chunks on each axis", "in memory", "persist()", "compute()"]
    show(Table("Lazy calls on one thread, in seconds", header, rows))


def beyond_memory(session: Session) -> None:
    """0.8 GB on two workers of 350 MB. Each chunk of each result is checked by a digest."""
    length, width = session.size(2 * 10**8) // 1000, 1000
    chunk = max(length // 100, 10)
    table = dask.array.random.default_rng(0).random(
        (length, width), np.float32, chunks=(chunk, width)
    )
    calls = {
        "median_filter, 5 x 5": partial(gpusort.median_filter, size=5),
        "median along axis 1": partial(gpusort.median, axis=1),
        "median along axis 0": partial(gpusort.median, axis=0),
        "median of all": partial(gpusort.median, keepdims=True),
    }
    in_memory, rows = table.compute(), []
    with dask.config.set({"array.chunk-size": 4 * chunk * width}), cluster(2, "350MB") as client:
        for name, call in calls.items():
            lazy, want = call(table), call(in_memory)
            digests = [dask.delayed(digest)(it) for it in lazy.to_delayed().flat]
            seconds, got = time_once(partial(dask.compute, *digests))
            parts = dask.array.core.slices_from_chunks(lazy.chunks)
            assert list(got) == [digest(want[it]) for it in parts]
            peak = max(client.run(peak_megabytes).values())
            rows.append([name, three_digits(seconds), f"{peak:.0f}"])
    title = f"{table.nbytes / 1e9:.2f} GB of float32 on two workers of 350 MB"
    show(Table(title, ["call", "seconds", "peak MB of a worker so far"], rows))


def digest(a: Any) -> int:
    return zlib.crc32(a.tobytes())


def graph_size(session: Session) -> None:
    rows = []
    for chunk_count in (10, 100, 1000):
        row = random_row(*sizes(session, chunk_count * 2**24, chunk_count))
        built, result = time_once(partial(gpusort.dask.sort, row))
        optimized = time_once(partial(dask.optimize, result))[0]
        times = map(three_digits, (built, optimized))
        rows.append([f"{row.npartitions:,}", f"{len(result.dask):,}", *times])
    show(Table("The graph", ["chunks", "tasks", "built in, s", "optimized by Dask in, s"], rows))


if __name__ == "__main__":
    main(
        __doc__,
        disk_to_disk,
        killed_worker,
        beside_dataframe,
        threaded_sort,
        threaded_argsort,
        lazy_calls,
        beyond_memory,
        graph_size,
    )
