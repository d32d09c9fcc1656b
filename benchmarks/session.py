"""What the benchmark scripts share: their flags, the reference shapes and their output."""

import argparse
import csv
import math
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gpusort._devices.info import as_lines, describe_system
from gpusort._support.table import Table
from gpusort.bench._cases import Case
from gpusort.bench._contenders import Contender, Peer
from gpusort.bench._peers import PEERS, load_peers
from gpusort.bench._report import Report
from gpusort.bench._runner import Runner


class ReferenceShape(NamedTuple):
    """A line of reference_shapes.csv."""

    shape: tuple[int, ...]
    axis: int
    tvm_ms: str


def reference_shapes(least_elements: int = 0) -> list[ReferenceShape]:
    lines = Path(__file__).with_name("reference_shapes.csv").read_text().splitlines()
    shapes = [
        ReferenceShape(
            tuple(map(int, row["shape"].split("x"))),
            int(row["axis"]),
            row["tvm_mergepath_vulkan_ms"],
        )
        for row in csv.DictReader(line for line in lines if not line.startswith("#"))
    ]
    return [it for it in shapes if math.prod(it.shape) >= least_elements]


def show(table: Table) -> None:
    print(table, end="\n\n", flush=True)


class Session:
    """One run of a script, as its flags ask for it."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.device: str = args.device
        self.system: dict[str, str] = {}
        self._peer_names: list[str] | None = args.peers
        self._most_elements: int = int(args.most_elements)
        # Small cases are enough to show that a peer is being called rightly.
        self._runner = Runner(peer_check_limit=10**6)

    @cached_property
    def _peers(self) -> list[Peer]:
        return load_peers(self._peer_names, usual=("torch", "cupy", "jax"))

    def peers(self, resident: bool) -> list[Peer]:
        """The chosen libraries. They are imported on first use."""
        return [peer for peer in self._peers if peer.resident == resident]

    def case(
        self,
        op: str,
        shape: tuple[int, ...],
        axis: int = -1,
        dtype: str = "float32",
        pattern: str = "random",
        k: int = 10,
    ) -> Case:
        """A case, with its longest axes cut down as --most-elements asks."""
        lengths = list(shape)
        while math.prod(lengths) > self._most_elements:
            lengths[lengths.index(max(lengths))] //= 2
        return Case(op, tuple(lengths), axis, dtype, pattern, k)

    def reference_cases(self, op: str, least_elements: int = 0) -> list[Case]:
        """The reference shapes in float32."""
        return [self.case(op, it.shape, it.axis) for it in reference_shapes(least_elements)]

    def run(self, cases: Sequence[Case], contenders: Sequence[Contender]) -> Report:
        """Check and time the cases, and print why any library is missing from one."""
        report = self._runner.run(cases, contenders)
        self.system |= report.system
        for note in report.notes:
            print(note, end="\n\n")
        return report


def main(description: str | None, *sections: Callable[[Session], None]) -> None:
    """Run the sections that the command line names, or all of them."""
    by_name = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--sections", nargs="+", choices=by_name, default=list(by_name))
    parser.add_argument("--peers", nargs="*", choices=PEERS, help="default: those installed")
    parser.add_argument("--device", default="vulkan", help="the GPU; default: %(default)s")
    parser.add_argument(
        "--most-elements", type=float, default=1e12, help="shrink larger cases, for a quick run"
    )
    args = parser.parse_args()
    session = Session(args)
    durations = []
    for name in args.sections:
        start = time.perf_counter()
        by_name[name](session)
        durations.append(f"{name} {time.perf_counter() - start:.0f} s")
    print(as_lines(describe_system() | session.system | {"sections": ", ".join(durations)}))
