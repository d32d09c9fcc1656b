"""The `gpusort` command."""

import argparse
import sys
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from ._devices import device_name, find_device
from ._extension import DeviceError, __version__
from ._info import as_lines, describe_system
from ._optional import require
from ._progress import Progress
from ._testing.soak import Trial, trials
from ._tuning.search import tune
from .bench import compare

Command: TypeAlias = Callable[[argparse.Namespace], int]


def shape(text: str) -> tuple[int, ...]:
    """Read a shape such as 100x1000."""
    return tuple(map(positive, text.split("x")))


def positive(text: str) -> int:
    """Read a whole number above zero."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _info(args: argparse.Namespace) -> int:
    """Show the devices, versions and settings."""
    print(as_lines(describe_system()))
    return 0


def _bench(args: argparse.Namespace) -> int:
    """Time gpusort beside NumPy and any of torch, CuPy and JAX."""
    if args.plot:
        require("matplotlib", extra="bench")  # Say so now, not after the run.
    report = compare(
        args.shapes,
        axes=args.axes,
        dtypes=args.dtypes,
        ops=args.ops,
        devices=args.devices,
        peers=args.peers,
    )
    print(report)
    if args.json:
        args.json.write_text(report.to_json())
    if args.csv:
        args.csv.write_text(report.to_csv())
    if args.plot:
        report.plot().savefig(args.plot)
    return 0


def _selftest(args: argparse.Namespace) -> int:
    """Check random calls against NumPy on one device."""
    name = device_name(args.device)
    print(f"Testing {find_device(name).name if name.startswith('vulkan') else name}")
    mismatches: list[Trial] = []
    with Progress() as progress:
        for done, trial in enumerate(islice(trials(args.seed, args.elements), args.trials)):
            progress.show(done / args.trials, f"{len(mismatches)} mismatches")
            try:
                trial.run(name)
            except AssertionError:
                mismatches.append(trial)
    for trial in mismatches:
        print(f"Mismatch: {trial}")
    print(f"{args.trials} trials of 5 calls each, {len(mismatches)} mismatches")
    return 1 if mismatches else 0


def _tune(args: argparse.Namespace) -> int:
    """Measure and save the fastest kernel parameters for a Vulkan device."""
    tune(args.device, seconds=args.seconds)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gpusort", description="Inspect, time, test and tune gpusort."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, command: Command) -> Callable[..., object]:
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(command=command)
        return subparser.add_argument

    add("info", _info)

    option = add("bench", _bench)
    option("--shapes", nargs="+", type=shape, metavar="SHAPE", help="such as 100x1000")
    option("--axes", nargs="+", type=int, default=[-1], metavar="AXIS", help="default: -1")
    option("--dtypes", nargs="+", default=["float32"], metavar="DTYPE", help="default: float32")
    option("--ops", nargs="+", default=["sort"], metavar="OP", help="default: sort")
    option("--devices", nargs="+", metavar="DEVICE", help="default: cpu and vulkan")
    option("--peers", nargs="*", metavar="PEER", help="default: torch, cupy and jax, if installed")
    option("--json", type=Path, metavar="FILE", help="also save the results as JSON")
    option("--csv", type=Path, metavar="FILE", help="also save the results as CSV")
    option("--plot", type=Path, metavar="FILE", help="also save a chart")

    option = add("selftest", _selftest)
    option("--device", default="vulkan", help="default: %(default)s")
    option("--trials", type=positive, default=2000, help="inputs to try; default: %(default)s")
    option("--elements", type=positive, default=10**6, help="most in one; default: %(default)s")
    option("--seed", type=int, default=0, help="default: %(default)s")

    option = add("tune", _tune)
    option("--device", default="vulkan", help="default: %(default)s")
    option("--seconds", type=positive, default=120, help="the time budget; default: %(default)s")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return the process's exit status."""
    args = _parser().parse_args(argv)
    try:
        return int(args.command(args))
    except (DeviceError, ImportError, MemoryError, OSError, TypeError, ValueError) as error:
        print(f"gpusort: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
