"""What tuning gains on the reference shapes, resident, over the global default.

The user's own tuning file, if there is one, is timed beside the shipped entry.
"""

import statistics
from functools import partial

from session import Session, main, show

import gpusort
from gpusort._devices.listing import find_device
from gpusort._devices.tuning import file, lookup
from gpusort._devices.vulkan import OpenDevice
from gpusort._support.table import Table, three_digits
from gpusort._support.timing import median_seconds, warm_up

ROUNDS = 5


def tuned_devices(name: str) -> dict[str, OpenDevice]:
    devices = {it: OpenDevice(find_device(name)) for it in ("global default", "shipped")}
    lookup.apply_shipped(devices["global default"], tiers=("global",))
    lookup.apply_shipped(devices["shipped"])
    if file.user_file().exists():
        devices["own"] = OpenDevice(find_device(name))
        lookup.apply_file(devices["own"], file.user_file())
    return devices


def gain(session: Session) -> None:
    # One device takes each tuning in turn, because switching between devices costs time.
    tunings = {name: it.get_tuning() for name, it in tuned_devices(session.device).items()}
    device = OpenDevice(find_device(session.device))
    times: dict[str, list[float]] = {}
    for case in session.reference_cases("sort"):
        call = partial(gpusort.sort, gpusort.to_device(case.input(), device), case.axis)
        for tuning in tunings.values():
            device.set_tuning(tuning)
            call()
        warm_up(call, 0.2)
        samples: dict[str, list[float]] = {name: [] for name in tunings}
        for name in list(tunings) * ROUNDS:
            device.set_tuning(tunings[name])
            samples[name].append(median_seconds(call, 0.004))
        times[case.label] = [statistics.median(it) for it in samples.values()]

    gains = {label: [row[0] / it for it in row[1:]] for label, row in times.items()}
    rows = [
        [label, three_digits(1e3 * times[label][0]), *(f"{it:.2f}x" for it in row)]
        for label, row in gains.items()
    ]
    columns = list(zip(*gains.values(), strict=True))
    rows.append(
        ["geometric mean", "", *(f"{statistics.geometric_mean(it):.2f}x" for it in columns)]
    )
    rows.append(["worst", "", *(f"{min(it):.2f}x" for it in columns)])
    header = ["case", "global default, ms", *list(tunings)[1:]]
    show(Table("Speed-up from tuning", header, rows))


if __name__ == "__main__":
    main(__doc__, gain)
