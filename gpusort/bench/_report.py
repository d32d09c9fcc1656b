"""The outcome of a benchmark, as tables, a plot and data."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from statistics import geometric_mean
from typing import Any, NamedTuple

from .._devices.info import as_lines
from .._support.optional import require
from .._support.table import Table, three_digits
from ._jobs import Case
from ._plot import plot_panels

PLACEMENTS = {False: "NumPy array in and out", True: "Resident on the device"}


class Measurement(NamedTuple):
    """The median time of one library on one case."""

    case: Case
    library: str
    resident: bool
    seconds: float


class SpeedUp(NamedTuple):
    """A column that divides the time of the fastest of `against` by that of `library`."""

    title: str
    library: str
    against: Sequence[str]

    def of(self, seconds: dict[str, float]) -> float | None:
        """The ratio among one case's times, if both sides were measured."""
        others = [seconds[name] for name in self.against if name in seconds]
        return min(others) / seconds[self.library] if others and self.library in seconds else None


@dataclass(repr=False)
class Report:
    """What `compare` measured. It shows as tables in a terminal and in a notebook.

    Attributes
    ----------
    measurements : list
        Each with a ``case``, a ``library``, ``resident`` and the median ``seconds``.
    system : dict
        The hardware, versions and settings.
    notes : list of str
        Why a library is missing from a case.
    """

    measurements: list[Measurement]
    system: dict[str, str]
    notes: list[str]

    def seconds(self, resident: bool) -> dict[Case, dict[str, float]]:
        """Return the host-to-host or the resident times, by case and then by library."""
        times: dict[Case, dict[str, float]] = {}
        for it in self.measurements:
            if it.resident == resident:
                times.setdefault(it.case, {})[it.library] = it.seconds
        return times

    def table(
        self, resident: bool, speed_ups: Sequence[SpeedUp] | None = None, title: str = ""
    ) -> Table:
        """Return the host-to-host or the resident times, with their speed-ups.

        By default each of gpusort's devices is set against the fastest other library. More than
        three peers share one column, which names the fastest.
        """
        times = self.seconds(resident)
        names = dict.fromkeys(name for row in times.values() for name in row)
        ours = [name for name in names if name.startswith("gpusort")]
        others = [name for name in names if name not in ours]
        columns = {name: [name] for name in others + ours}
        if len(peers := [name for name in others if not name.startswith("numpy")]) > 3:
            columns = {name: [name] for name in others if name not in peers}
            columns |= {"fastest peer": peers} | {name: [name] for name in ours}
        if speed_ups is None:
            speed_ups = [
                SpeedUp(f"{name.removeprefix('gpusort ')} speed-up", name, others) for name in ours
            ]
        ratios = {it.title: [it.of(row) for row in times.values()] for it in speed_ups}
        ratios = {name: column for name, column in ratios.items() if any(column)}
        rows = [
            [
                case.label,
                *(_fastest(row, libraries) for libraries in columns.values()),
                *(_times(column[index]) for column in ratios.values()),
            ]
            for index, (case, row) in enumerate(times.items())
        ]
        if ratios and len(rows) > 1:
            for label, summary in (("geometric mean", geometric_mean), ("worst", min)):
                cells = [_times(summary(filter(None, column))) for column in ratios.values()]
                rows.append([label, *[""] * len(columns), *cells])
        header = ["case", *columns, *ratios]
        return Table(f"{title or PLACEMENTS[resident]} (ms)", header, rows)

    def plot(self) -> Any:
        """Draw each library's speed on each case, and return the matplotlib figure.

        A library has the same colour in every plot, and each plot names the hardware.
        """
        panels = {title: self.seconds(resident) for resident, title in PLACEMENTS.items()}
        shown = {title: times for title, times in panels.items() if times}
        return plot_panels(shown, self.system.get("timed on", ""))

    def to_pandas(self) -> Any:
        """Return a DataFrame with a row for each measurement, and the system in its ``attrs``."""
        frame = require("pandas", extra="bench").DataFrame(self._records())
        frame.attrs.update(self.system)
        return frame

    def to_json(self) -> str:
        """Return the system, the notes and the measurements as JSON."""
        document = {"system": self.system, "notes": self.notes, "measurements": self._records()}
        return json.dumps(document, indent=2) + "\n"

    def to_csv(self) -> str:
        """Return CSV with a row for each measurement; every row repeats the system."""
        records = [record | self.system for record in self._records()]
        text = io.StringIO()
        writer = csv.DictWriter(text, list(records[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(records)
        return text.getvalue()

    def _records(self) -> list[dict[str, Any]]:
        return [
            {
                "op": case.op,
                "shape": "x".join(map(str, case.shape)),
                "axis": case.axis,
                "dtype": case.dtype,
                "pattern": case.pattern,
                "library": library,
                "resident": resident,
                "seconds": seconds,
            }
            for case, library, resident, seconds in self.measurements
        ]

    def _tables(self) -> list[Table]:
        return [self.table(resident) for resident in PLACEMENTS if self.seconds(resident)]

    def _footnote(self) -> str:
        return "\n".join([*self.notes, as_lines(self.system)])

    def __repr__(self) -> str:
        return "\n\n".join([*map(str, self._tables()), self._footnote()])

    def _repr_html_(self) -> str:
        tables = "".join(table._repr_html_() for table in self._tables())
        return f"{tables}<pre>{escape(self._footnote())}</pre>"


def _fastest(seconds: dict[str, float], libraries: Sequence[str]) -> str:
    name = min((it for it in libraries if it in seconds), key=seconds.__getitem__, default=None)
    if name is None:
        return ""
    return f"{name} " * (len(libraries) > 1) + three_digits(1e3 * seconds[name])


def _times(ratio: float | None) -> str:
    return f"{three_digits(ratio)}x" if ratio else ""
