"""The table of the public functions of arrays, with one file of descriptions for each family.

`explain`, `gpusort.bench`, the selftest and the contract tests all learn of a function from here.
"""

from collections.abc import Callable
from typing import Any

from .._devices.listing import DeviceLike
from .._testing.oracle import Resident
from .description import Call, Description
from .groups import GROUPS
from .quantiles import QUANTILES
from .ranks import RANKS
from .robust import ROBUST
from .searching import SEARCHING
from .sorting import SORTING
from .windows import WINDOWS

_FAMILIES = (
    SORTING,
    QUANTILES,
    RANKS,
    GROUPS,
    ROBUST,
    WINDOWS,
    SEARCHING,
)
OPERATIONS: dict[str, Description] = {it.name: it for family in _FAMILIES for it in family}


def verify(
    function: Callable[..., Any], where: DeviceLike | Resident, *args: Any, **options: Any
) -> None:
    """Raise AssertionError unless this call agrees with the function's reference."""
    OPERATIONS[function.__name__].verify(where, Call(*args, **options))
