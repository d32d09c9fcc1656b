"""The description of `groups`."""

from typing import Any

import numpy as np
from numpy.random import Generator

from .._operations.groups import groups
from .._operations.unique import unique
from .._testing.inputs import Array, make
from .._testing.oracle import in_native_order
from .description import Call, Description, pick


def _as_arrays(found: Any) -> tuple[Array, ...]:
    labels = found.labels if isinstance(found.labels, tuple) else (found.labels,)
    return found.inverse, found.counts, *labels


def _expected(*labels: Array) -> tuple[Array, ...]:
    combined: Any = 0
    for column in labels:
        with np.errstate(invalid="ignore"):
            combined = combined * column.size + np.unique(in_native_order(column), False, True)[1]
    _, first_members, inverse, counts = np.unique(combined, True, True, True)
    return inverse, counts, *(it[first_members] for it in labels)


def _draw(a: Array, axis: int | None, rng: Generator) -> Call:
    others = [make(a.size, pick(rng, ("int8", "int64")), "few_values")] * int(rng.integers(2))
    return Call(*others, a.reshape(-1))


GROUPS = (
    Description(
        groups,
        example=lambda a, axis: Call(a.reshape(-1)),
        draw=_draw,
        reference=_expected,
        as_arrays=_as_arrays,
        rehearse=lambda a, **options: unique(a, return_inverse=True, **options),
        takes_resident=False,
    ),
)
