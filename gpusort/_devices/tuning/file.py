"""The tuning file, which docs/internals/tuning.md describes."""

import json
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from ..._extension import core
from ..._support.files import config_folder, read_shared, write_atomically
from ..costs import Costs
from .target import Target

VERSION = 2
_MOST_BYTES = 64 << 20
SHIPPED = Path(__file__).with_name("shipped.json")

# A number, or a workgroup's threads and items per thread, such as "128x15".
Value: TypeAlias = int | str

# Stored files may name these costs, which no estimate uses.
_UNUSED_COSTS = ("selection_per_element", "selection_per_nan_row")
_SHAPE = re.compile(r"([0-9]{1,9})x([0-9]{1,9})")


@dataclass
class Entry:
    """The settings for one `Target`."""

    name: str = ""
    settings: dict[str, Value] = field(default_factory=dict)
    costs: dict[str, float] = field(default_factory=dict)
    # For each setting, the time with each value that was tried, relative to the chosen one's.
    times: dict[str, dict[str, float]] = field(default_factory=dict)


def user_file() -> Path:
    """Where the tuner saves."""
    return config_folder() / "tuning.json"


def kernel_of(setting: str) -> str:
    """The setting without the number of its size class, since those share their kernels."""
    return setting.rstrip("0123456789")


def to_parameters(settings: Mapping[str, Value]) -> dict[str, int]:
    """Settings as the core names them, with each shape as two numbers."""
    parameters = {}
    for name, value in settings.items():
        if isinstance(value, str):
            parameters[f"{name}.threads"], parameters[f"{name}.items"] = map(int, value.split("x"))
        else:
            parameters[name] = value
    return parameters


def to_settings(parameters: Mapping[str, int]) -> dict[str, Value]:
    """The inverse of `to_parameters`."""
    settings: dict[str, Value] = {}
    for name, value in parameters.items():
        kernel, _, part = name.rpartition(".")
        if part == "threads":
            settings[kernel] = f"{value}x{parameters[f'{kernel}.items']}"
        elif part != "items":
            settings[name] = value
    return settings


def read(path: Path) -> dict[str, Entry]:
    """The file's entries by target, or a ValueError that names the file and the field."""
    doubts: list[str] = []

    def note_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        counts = Counter(key for key, _ in pairs)
        doubts.extend(
            f"{key!r} is repeated, and its last counts" for key in counts if counts[key] > 1
        )
        return dict(pairs)

    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError(f"it is larger than {_MOST_BYTES >> 20} MiB")
        entries = _parse(json.loads(read_shared(path), object_pairs_hook=note_repeats))
    except (OSError, RecursionError, ValueError) as error:
        raise ValueError(f"the tuning file {path} cannot be used: {error}") from None
    for doubt in chain(doubts, _doubts_about(entries)):
        warnings.warn(f"in the tuning file {path}, {doubt}", stacklevel=1)
    return entries


def _doubts_about(keys: Iterable[str]) -> Iterator[str]:
    seen: dict[Target, str] = {}
    for key in keys:
        target = Target.parse(key)
        if target.is_backward:
            yield f"the range {key!r} runs backward, so it covers no device"
        if seen.setdefault(target, key) != key:
            yield f"{key!r} repeats {seen[target]!r}, and is laid over it"


def write(path: Path, entries: Mapping[str, Entry]) -> None:
    """Replace the file atomically."""
    stored = {
        target: {key: value for key, value in asdict(entry).items() if value}
        for target, entry in entries.items()
    }
    text = json.dumps({"version": VERSION, "entries": stored}, indent=2)
    write_atomically(path, f"{text}\n".encode())


def _require(holds: object, where: str, expected: str, found: object) -> None:
    if not holds:
        raise ValueError(f"{where} must be {expected}, not {json.dumps(found):.60}")


def _fields(value: Any, where: str, known: Any = None) -> dict[str, Any]:
    _require(isinstance(value, dict), where, "an object", value)
    for name in value:
        if known is not None and name not in known:
            raise ValueError(f"{where} has an unknown field, {name!r}")
    return dict(value)


def _require_positive(numbers: Mapping[str, Any], where: str) -> None:
    for name, number in numbers.items():
        is_valid = type(number) in (int, float) and 0 < number < math.inf
        _require(is_valid, f"{where}.{name}", "a number above 0", number)


def _parse(document: Any) -> dict[str, Entry]:
    version: Any = _fields(document, "its top level").get("version")
    _require(type(version) is int and version > 0, "version", "a whole number", version)
    if version > VERSION:
        raise ValueError(f"its version is {version}, but this gpusort reads only up to {VERSION}")
    _fields(document, "its top level", ("version", "entries"))
    entries = _fields(document.get("entries"), "entries")
    for key in entries:
        if Target.parse(key).driver is not None and version < 2:
            raise ValueError(f"the key {json.dumps(key):.60} names a driver, which needs version 2")
    return {key: _parse_entry(key, entry) for key, entry in entries.items()}


def _parse_entry(target: str, stored: Any) -> Entry:
    where = f'entries["{target}"]'
    entry = Entry(**_fields(stored, where, [it.name for it in fields(Entry)]))
    _require(isinstance(entry.name, str), f"{where}.name", "text", entry.name)

    examples = to_settings(dict.fromkeys(core.tuning_names(), 0))
    for name, value in _fields(entry.settings, f"{where}.settings", examples).items():
        if isinstance(examples[name], str):
            is_shape = isinstance(value, str) and _SHAPE.fullmatch(value)
            _require(is_shape, f"{where}.settings.{name}", 'a shape such as "128x15"', value)
        else:
            is_count = type(value) is int and 0 <= value < 2**32
            _require(is_count, f"{where}.settings.{name}", "a whole number below 2**32", value)

    names = [it.name for it in fields(Costs)]
    costs = _fields(entry.costs, f"{where}.costs", [*names, *_UNUSED_COSTS])
    _require_positive(costs, f"{where}.costs")
    entry.costs = {name: cost for name, cost in costs.items() if name not in _UNUSED_COSTS}
    for name, times in _fields(entry.times, f"{where}.times", examples).items():
        _require_positive(_fields(times, f"{where}.times.{name}"), f"{where}.times.{name}")
    return entry
