"""What tuning gains on the reference shapes, resident, over the global default.

The user's own tuning file, if there is one, is timed beside the shipped entry.
"""

import statistics
from functools import partial

from support import Session, main, show
from support.reference_shapes import reference_shapes

import gpusort
from gpusort._devices.listing import find_device
from gpusort._devices.tuning import file, lookup
from gpusort._devices.vulkan import OpenDevice
from gpusort._support.table import Table, three_digits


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
    for shape, axis, _ in reference_shapes():
        job = session.example("sort", shape, axis)
        call = partial(gpusort.sort, gpusort.to_device(job.args[0], device), axis)
        times[job.case.label] = []
        for tuning in tunings.values():
            device.set_tuning(tuning)
            times[job.case.label] += session.seconds(call, on_gpu=True)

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
