"""Runs a script's sections on the harness of `gpusort.bench`, as the command line asks."""

import argparse
import importlib
import importlib.util
import math
import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

import gpusort
from gpusort._devices.info import as_lines, describe_system
from gpusort._extension import core
from gpusort._support.table import Table
from gpusort._testing.inputs import Array, make
from gpusort.bench._contenders import Contender, Gpusort, Peer
from gpusort.bench._examples import example
from gpusort.bench._gpu_peers import ArrayLibrary
from gpusort.bench._jobs import Call, Job
from gpusort.bench._numpy import Numpy, StableNumpy
from gpusort.bench._peers import PEERS, as_resident, installed_peers
from gpusort.bench._report import Report, SpeedUp
from gpusort.bench._runner import Runner, Timed

ALL_THREADS = gpusort.get_num_threads()

# Libraries on the host are compared on one thread, unless the environment says otherwise.
for variable in "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "OPENCV_FOR_THREADS_NUM":
    os.environ.setdefault(variable, "1")


def library(name: str) -> Any:
    """The imported module, or None if it is not installed."""
    return importlib.util.find_spec(name.partition(".")[0]) and importlib.import_module(name)


def show(table: Table) -> None:
    print(table, end="\n\n", flush=True)


@cache
def _peer(name: str) -> list[Peer]:
    numpys = {it.name: it for it in (Numpy, StableNumpy)}
    return [numpys[name]()] if name in numpys else installed_peers([name])


@lru_cache(maxsize=4)
def _elements(size: int, dtype: str, pattern: str, seed: int) -> Array:
    return make(size, dtype, pattern, seed=seed)


class Session:
    """One run of a script."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.device: str = args.device
        self.plot: Path | None = args.plot
        self.system: dict[str, str] = {}
        self._most_elements = int(args.most_elements)
        # A quick run shows only that the script works, so it spends no time on accuracy.
        self.is_quick = self._most_elements <= 10**5
        self._runner = Runner(turns=1, turn_seconds=0) if self.is_quick else Runner(args.turns)
        self._left_out = set(PEERS) - set(PEERS if args.peers is None else args.peers)
        if self.is_quick and args.peers is None:
            self._left_out = {"numbagg", "jax"}  # They take seconds to compile.

    def shape(self, *lengths: int) -> tuple[int, ...]:
        """The shape, with its longest axes halved until --most-elements allows it."""
        cut = list(lengths)
        while math.prod(cut) > self._most_elements:
            cut[cut.index(max(cut))] //= 2
        return tuple(cut)

    def size(self, length: int) -> int:
        """The same for one axis."""
        return self.shape(length)[0]

    def array(
        self, shape: Sequence[int], dtype: str = "float32", pattern: str = "random", seed: int = 0
    ) -> Array:
        """An input with one of the patterns of gpusort._testing.inputs. Do not write to it."""
        cut = self.shape(*shape)
        return _elements(math.prod(cut), dtype, pattern, seed).reshape(cut)

    def example(
        self,
        op: str,
        shape: Sequence[int],
        axis: int = -1,
        dtype: str = "float32",
        pattern: str = "random",
    ) -> Job:
        """The operation's typical call, as `gpusort bench` makes it."""
        return example(op, self.array(shape, dtype, pattern), axis, pattern)

    def peers(self, *names: str) -> list[Peer]:
        """Those of the named libraries that are installed, and that --peers allows."""
        return [peer for name in names if name not in self._left_out for peer in _peer(name)]

    def cuda(self, name: str) -> ArrayLibrary | None:
        """torch, cupy or jax if it has a GPU, for its `library`, `upload` and `finished`."""
        found = (it for it in as_resident(self.peers(name)) if isinstance(it, ArrayLibrary))
        return next(found, None)

    def compare(
        self,
        title: str,
        jobs: Iterable[Job],
        peers: Sequence[str | Contender] = (),
        *,
        where: Literal["cpu", "default", "gpu", "resident"] = "cpu",
        threads: int | Sequence[int] | None = None,
        each_peer: bool = False,
        worst: int | None = None,
    ) -> Report:
        """Check and time the jobs, and show a table that ends in the mean and worst speed-ups.

        `where` gpusort runs: on the "cpu", on its "default" device, on the "gpu" with host arrays,
        or on "resident" ones. `threads` is one count or several; by default the CPU has one
        thread and the others have all. A speed-up is over the fastest of the peers and the job's
        rivals, or with `each_peer` over each. With `worst`, only that many rows are shown.
        """
        resident = where == "resident"
        device = {"cpu": "cpu", "default": None}.get(where, self.device)
        threads = threads or (1 if where == "cpu" else None)
        counts = dict.fromkeys(threads) if isinstance(threads, Sequence) else [threads]
        ours = [Gpusort(device, resident, count) for count in counts]
        named = self.peers(*(it for it in peers if isinstance(it, str)))
        given = [it for it in peers if not isinstance(it, str)]
        report = self.run(jobs, [*(as_resident(named) if resident else named), *given, *ours])
        names = dict.fromkeys(it.library for it in report.measurements)
        others = [name for name in names if not name.startswith("gpusort")]
        over_each = [SpeedUp(f"over {name}", ours[0].name, [name]) for name in others]
        table = report.table(resident, over_each if each_peer else None, title)
        show(_worst_rows(table, worst) if worst and others else table)
        return report

    def run(self, jobs: Iterable[Job], contenders: Sequence[Contender]) -> Report:
        """Check and time the jobs, and print why any library is missing from one."""
        report = self._runner.run(jobs, contenders)
        self.system |= report.system
        for note in report.notes:
            print(note, end="\n\n")
        return report

    def seconds(self, *calls: Call, on_gpu: bool = False) -> list[float]:
        """The times of calls that are not jobs, for a table that the script lays out itself."""
        for call in calls:
            call()
        entries = [Timed(call, on_gpu and not self.is_quick) for call in calls]
        self._runner.take_turns(entries)
        return [timed.seconds for timed in entries]


def _worst_rows(table: Table, count: int) -> Table:
    def speed_up(row: Sequence[str]) -> float:
        return float(row[-1].replace(",", "").removesuffix("x") or math.inf)

    *rows, mean, _ = table.rows
    losses = sum(speed_up(row) < 1 for row in rows)
    summary = [f"geometric mean of {len(rows)}, with {losses} under 1x", *mean[1:]]
    return replace(table, rows=[*sorted(rows, key=speed_up)[:count], summary])


def main(description: str | None, *sections: Callable[[Session], None]) -> None:
    """Run the sections that the command line names, or all of them."""
    by_name = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--sections", nargs="+", choices=by_name, default=list(by_name))
    parser.add_argument("--peers", nargs="*", choices=PEERS, help="default: those installed")
    parser.add_argument("--device", default="vulkan", help="the GPU; default: %(default)s")
    parser.add_argument("--turns", type=int, default=3, help="more give steadier times")
    parser.add_argument("--plot", type=Path, help="where to save the chart, if the script has one")
    parser.add_argument(
        "--most-elements", type=float, default=1e12, help="shrink larger cases, for a quick run"
    )
    parser.add_argument("--isa", help="gpusort's instruction set, such as avx2; default: the best")
    args = parser.parse_args()
    if args.isa:
        core.set_cpu_isa(args.isa)
    session = Session(args)
    durations = []
    for name in args.sections:
        start = time.perf_counter()
        by_name[name](session)
        durations.append(f"{name} {time.perf_counter() - start:.0f} s")
    print(as_lines(describe_system() | session.system | {"sections": ", ".join(durations)}))
