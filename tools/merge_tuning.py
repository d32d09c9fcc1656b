"""Add a tuner's results to the shipped tuning, and derive the wider entries again.

The results, with every candidate's time, are kept in tools/tuning_results.json.
"""

import argparse
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gpusort._tuning import file
from gpusort._tuning.file import Entry, Value

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "tools" / "tuning_results.json"
SHIPPED = ROOT / "gpusort" / "_tuning" / "shipped.json"

# Vendors by their id, and architectures by the range of device ids that they are given.
FAMILIES = {
    "1002": "AMD",
    "106b": "Apple",
    "10de": "NVIDIA",
    "10de:2300-237f": "NVIDIA Hopper",
    "8086": "Intel",
}


def best_for_all(setting: str, devices: Sequence[Entry]) -> Value | None:
    """The value with the lowest summed relative time, among those timed on every device."""
    times = [device.times.get(setting, {}) for device in devices]
    chosen = [str(device.settings.get(setting)) for device in devices]

    def rank(value: str) -> tuple[float, int]:
        # A time below the chosen value's was judged to be noise.
        return sum(max(it[value], 1) for it in times), -chosen.count(value)

    best = min((it for it in times[0] if all(it in other for other in times)), key=rank, default="")
    return int(best) if best.isdecimal() else best or None


def derive(target: str, devices: Sequence[Entry]) -> Entry:
    """The entry for a vendor or an architecture."""
    best = {setting: best_for_all(setting, devices) for setting in devices[0].settings}
    entry = Entry(FAMILIES[target], {name: it for name, it in best.items() if it is not None})
    # A vendor's devices differ too much in speed to share costs.
    if file.tier_of(target) == "architecture":
        for name in devices[0].costs:
            entry.costs[name] = statistics.median(it.costs[name] for it in devices)
    return entry


def shipped_entries(default: Entry, results: Mapping[str, Entry]) -> dict[str, Entry]:
    """Everything that the package ships, in the order of the targets."""
    entries = {target: replace(entry, times={}) for target, entry in results.items()}
    for family in FAMILIES:
        if devices := [entry for it, entry in results.items() if file.covers(family, it)]:
            entries[family] = derive(family, devices)
    return dict(sorted(({"*": default} | entries).items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="what `gpusort tune` saved")
    results = file.read(RESULTS)
    try:
        for path in parser.parse_args().files:
            for target, entry in file.read(path).items():
                if file.tier_of(target) != "device" or not entry.times:
                    raise ValueError(f'entries["{target}"] of {path} is not a tuner\'s result')
                results[target] = entry
    except ValueError as error:
        parser.error(str(error))
    file.write(RESULTS, dict(sorted(results.items())))
    file.write(SHIPPED, shipped_entries(file.read(SHIPPED)["*"], results))


if __name__ == "__main__":
    main()
