"""Add a tuner's results to the shipped tuning, and derive the wider entries again.

The results, with every candidate's time, are kept in tools/tuning_results.json.
"""

import argparse
import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gpusort._devices.tuning import file
from gpusort._devices.tuning.file import Entry, Value
from gpusort._devices.tuning.target import Target

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "tools" / "tuning_results.json"
SHIPPED = ROOT / "gpusort" / "_devices" / "tuning" / "shipped.json"

# Vendors by their id, and architectures by the range of device ids that they are given.
FAMILIES = {
    "1002": "AMD",
    "106b": "Apple",
    "10de": "NVIDIA",
    "10de:2300-237f": "NVIDIA Hopper",
    "8086": "Intel",
}


def ranked_values(setting: str, devices: Sequence[Entry]) -> list[Value]:
    """The values that were timed on every device, by their summed relative time."""
    times = [device.times.get(setting, {}) for device in devices]
    chosen = [str(device.settings.get(setting)) for device in devices]

    def rank(value: str) -> tuple[float, int, str]:
        # A time below the chosen value's was judged to be noise.
        return math.fsum(max(it[value], 1) for it in times), -chosen.count(value), value

    common = sorted(set.intersection(*map(set, times)), key=rank)
    return [int(value) if value.isdecimal() else value for value in common]


def derive(target: str, devices: Sequence[Entry]) -> Entry:
    """The entry for a vendor or an architecture."""
    entry = Entry(FAMILIES[target])
    taken = set()
    for setting in devices[0].settings:
        # Devices may keep one shape in different size classes, and a repeat would waste one.
        kernel = file.kernel_of(setting)
        if values := [it for it in ranked_values(setting, devices) if (kernel, it) not in taken]:
            entry.settings[setting] = values[0]
            taken.add((kernel, values[0]))
    # A vendor's devices differ too much in speed to share costs, and the fastest one's submission
    # could set off the watchdog on the slowest.
    if Target.parse(target).tier == "vendor":
        entry.settings.pop("submission_items", None)
    else:
        for name in devices[0].costs:
            entry.costs[name] = statistics.median(it.costs[name] for it in devices)
    return entry


def shipped_entries(default: Entry, results: Mapping[str, Entry]) -> dict[str, Entry]:
    """Everything that the package ships, in the order of the targets."""
    entries = {target: replace(entry, times={}) for target, entry in results.items()}
    for family in FAMILIES:
        covers = Target.parse(family).covers
        if devices := [entry for it, entry in results.items() if covers(Target.parse(it))]:
            entries[family] = derive(family, devices)
    return dict(sorted(({"*": default} | entries).items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="what `gpusort tune` saved")
    results = file.read(RESULTS)
    try:
        for path in parser.parse_args().files:
            for target, entry in file.read(path).items():
                if Target.parse(target).tier != "device" or not entry.times:
                    raise ValueError(f'entries["{target}"] of {path} is not a tuner\'s result')
                results[target] = entry
    except ValueError as error:
        parser.error(str(error))
    file.write(RESULTS, dict(sorted(results.items())))
    file.write(SHIPPED, shipped_entries(file.read(SHIPPED)["*"], results))


if __name__ == "__main__":
    main()
