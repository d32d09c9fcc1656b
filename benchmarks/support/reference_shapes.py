"""The 36 shapes that were published with TVM's merge-path sort."""

import csv
import math
from pathlib import Path
from typing import NamedTuple


class ReferenceShape(NamedTuple):
    """A line of reference_shapes.csv."""

    shape: tuple[int, ...]
    axis: int
    tvm_ms: str


def reference_shapes(least: float = 0, below: float = math.inf) -> list[ReferenceShape]:
    """The shapes whose number of elements is in the given range."""
    lines = Path(__file__).with_suffix(".csv").read_text().splitlines()
    shapes = [
        ReferenceShape(
            tuple(map(int, row["shape"].split("x"))),
            int(row["axis"]),
            row["tvm_mergepath_vulkan_ms"],
        )
        for row in csv.DictReader(line for line in lines if not line.startswith("#"))
    ]
    return [it for it in shapes if least <= math.prod(it.shape) < below]
