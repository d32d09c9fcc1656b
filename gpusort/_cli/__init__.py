"""The `gpusort` command: its flags, and its exit status."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

from .._extension import DeviceError, __version__
from .commands import run_bench, run_info, run_script, run_selftest, run_tune

Command: TypeAlias = Callable[[argparse.Namespace], int]


def shape(text: str) -> tuple[int, ...]:
    """Read a shape such as 100x1000."""
    return tuple(map(positive, text.split("x")))


def positive(text: str) -> int:
    """Read a whole number above zero."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gpusort", description="Inspect, time, test and tune gpusort, or run a script on it."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, command: Command) -> Callable[..., object]:
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(command=command)
        return subparser.add_argument

    add("info", run_info)

    option = add("bench", run_bench)
    option("--shapes", nargs="+", type=shape, metavar="SHAPE", help="such as 100x1000")
    option("--arrays", nargs="+", type=Path, metavar="FILE", help="your own, from numpy.save")
    option("--offsets", type=Path, metavar="FILE", help="of ragged rows, likewise")
    option("--axes", nargs="+", type=int, default=[-1], metavar="AXIS", help="default: -1")
    option("--dtypes", nargs="+", default=["float32"], metavar="DTYPE", help="default: float32")
    option("--ops", nargs="+", default=["sort"], metavar="OP", help="or all; default: sort")
    option("--devices", nargs="+", metavar="DEVICE", help="default: cpu and vulkan")
    option("--peers", nargs="*", metavar="PEER", help="default: those that are installed")
    option("--json", type=Path, metavar="FILE", help="also save the results as JSON")
    option("--csv", type=Path, metavar="FILE", help="also save the results as CSV")
    option("--plot", type=Path, metavar="FILE", help="also save a chart")

    option = add("run", run_script)
    option("script", nargs=argparse.PARSER, metavar="SCRIPT", help="and its own arguments")

    option = add("selftest", run_selftest)
    option("--device", default="vulkan", help="default: %(default)s")
    option("--trials", type=positive, default=200, help="inputs to try; default: %(default)s")
    option("--elements", type=positive, default=10**6, help="most in one; default: %(default)s")
    option("--seed", type=int, default=0, help="default: %(default)s")

    option = add("tune", run_tune)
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
