"""What is timed: a call of one of gpusort's functions, and its description in a report."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

import gpusort

from .._catalog import OPERATIONS

Call: TypeAlias = Callable[[], Any]
Function: TypeAlias = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Case:
    """A row of a report. It describes a job without keeping the job's arrays alive."""

    op: str
    shape: tuple[int, ...]
    axis: int | None
    dtype: str
    pattern: str
    label: str

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)


class Rival(NamedTuple):
    """A call that is timed beside one job."""

    call: Call
    is_checked: bool


class Job:
    """The call ``function(*args, **options)``, which each contender makes in its own way.

    `function` is the name of one of gpusort's functions, or any function that takes ``device=``.
    For a resident run, `offsets` and the ndarrays among `args` are moved to the device.
    """

    def __init__(self, function: str | Function, /, *args: Any, **options: Any) -> None:
        self.function: Function = (
            getattr(gpusort, function) if isinstance(function, str) else function
        )
        self.op: str = function if isinstance(function, str) else function.__name__
        self.args = args
        self.options = options
        self.rivals: dict[str, Rival] = {}
        # If the operation's reference can do this job, this checks a result against it.
        self.verify: Callable[[Any], None] | None = None
        description = OPERATIONS.get(self.op)
        self.takes_resident = not description or description.takes_resident
        self.in_place = bool(description and description.in_place)
        first = args[0][0] if isinstance(args[0], tuple | list) else args[0]
        shape, dtype = np.shape(first), str(getattr(first, "dtype", type(first).__name__))
        words = [self.op, dtype, "x".join(map(str, shape))]
        words += [str(it) for it in args[1:] if np.isscalar(it)]
        words += [f"{name}={it!s}" for name, it in options.items() if np.isscalar(it)]
        self.case = Case(self.op, shape, options.get("axis"), dtype, "given", " ".join(words))

    @cached_property
    def arguments(self) -> dict[str, Any]:
        """All the arguments by name, with the function's defaults for those not given."""
        bound = inspect.signature(self.function).bind(*self.args, **self.options)
        bound.apply_defaults()
        return bound.arguments

    def named(self, label: str) -> Self:
        """Replace the label that tables show."""
        self.case = replace(self.case, label=label)
        return self

    def noted(self, note: str) -> Self:
        """Add a few words to the label."""
        return self.named(f"{self.case.label} {note}".strip())

    def beside(self, **rivals: Call | None) -> Self:
        """Also time these ways to get the same result, which is checked. None is left out."""
        self.rivals |= {name: Rival(call, True) for name, call in rivals.items() if call}
        return self

    def against(self, **yardsticks: Call | None) -> Self:
        """Also time these calls, which do a related job with another result."""
        self.rivals |= {name: Rival(call, False) for name, call in yardsticks.items() if call}
        return self
