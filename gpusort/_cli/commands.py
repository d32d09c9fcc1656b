"""What each subcommand does. Its docstring is its help."""

import argparse
from itertools import islice

from .._devices.info import as_lines, describe_system
from .._devices.listing import device_name, find_device
from .._support.optional import require
from .._support.progress import Progress
from .._testing.soak import Trial, trials
from .._tuner.search import tune
from ..bench import compare


def run_info(args: argparse.Namespace) -> int:
    """Show the devices, versions and settings."""
    print(as_lines(describe_system()))
    return 0


def run_bench(args: argparse.Namespace) -> int:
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


def run_selftest(args: argparse.Namespace) -> int:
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


def run_tune(args: argparse.Namespace) -> int:
    """Measure and save the fastest kernel parameters for a Vulkan device."""
    tune(args.device, seconds=args.seconds)
    return 0
