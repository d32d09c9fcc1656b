"""What each subcommand does. Its docstring is its help."""

import argparse
from itertools import islice
from pathlib import Path

import numpy as np

from .._devices.info import as_lines, describe_driver, describe_system
from .._devices.listing import device_name, find_device
from .._extension import DeviceError
from .._patch.script import run_patched
from .._selftest import Trial, trials
from .._support.optional import require
from .._support.progress import Progress
from .._testing.inputs import Array
from .._tuner.search import tune
from ..bench import compare


def run_info(args: argparse.Namespace) -> int:
    """Show the devices, versions and settings."""
    print(as_lines(describe_system()))
    return 0


def run_bench(args: argparse.Namespace) -> int:
    """Time gpusort beside NumPy and the other libraries that are installed."""
    if args.plot:
        require("matplotlib", extra="bench")  # Say so now, not after the run.
    report = compare(
        [*(args.shapes or ()), *map(_read_array, args.arrays or ())] or None,
        axes=args.axes,
        dtypes=args.dtypes,
        ops=args.ops,
        offsets=args.offsets and _read_array(args.offsets),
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


def _read_array(path: Path) -> Array:
    with path.open("rb") as file:
        try:
            return np.lib.format.read_array(file, allow_pickle=False)
        except Exception as error:  # NumPy parses the header as Python, so it may raise anything.
            cause = str(error).partition("\n")[0] or type(error).__name__
            message = f"{path} is not one array of numbers from numpy.save: {cause}"
            raise ValueError(message) from None


def run_script(args: argparse.Namespace) -> int:
    """Run a Python script with gpusort in the place of NumPy's and SciPy's functions."""
    return run_patched(args.script)


def run_selftest(args: argparse.Namespace) -> int:
    """Check random calls against NumPy on one device."""
    name = device_name(args.device)
    print(f"Testing {find_device(name).name if name.startswith('vulkan') else name}")
    mismatches: list[Trial] = []
    done, ending = 0, ""
    try:
        with Progress() as progress:
            for trial in islice(trials(args.seed, args.elements), args.trials):
                progress.show(done / args.trials, f"{len(mismatches)} mismatches")
                try:
                    trial.run(name)
                except AssertionError:
                    mismatches.append(trial)
                done += 1
    except (DeviceError, MemoryError) as error:
        ending = f"{error}, in {trial}"
        raise
    except KeyboardInterrupt:
        ending = "Ctrl-C"
        raise
    finally:
        for trial in mismatches:
            print(f"Mismatch: {trial}")
        _print_report(args, done, mismatches, ending)
    return 1 if mismatches else 0


def _print_report(args: argparse.Namespace, done: int, wrong: list[Trial], ending: str) -> None:
    name = device_name(args.device)
    flags = f"--device {name} --trials {args.trials} --elements {args.elements} --seed {args.seed}"
    fields = {
        **describe_system(),
        **(describe_driver(find_device(name)) if name.startswith("vulkan") else {}),
        "command": f"gpusort selftest {flags}",
        "first mismatch": str(wrong[0]) if wrong else "",
        "stopped by": ending,
        "result": f"{done} trials, {len(wrong)} mismatches",
    }
    print("\nTo paste into a bug report:\n")
    print(as_lines({label: text for label, text in fields.items() if text}))


def run_tune(args: argparse.Namespace) -> int:
    """Measure and save the fastest kernel parameters for a Vulkan device."""
    tune(args.device, seconds=args.seconds)
    return 0
