"""Turns any library's array into keys, a mask of what is missing, and a way to give values back.

Each library has one module here, with a function `unpack`. A module is imported when an array of
its library is first met, so gpusort imports no library that the program has not.
"""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import Any

from .container import Container
from .table import Table

__all__ = ["Container", "Table", "overrides", "unpack"]

# The start of the name of a module that defines a class, and the module here that unpacks it.
# The first match counts, since astropy's classes derive from NumPy's.
_LIBRARIES = {
    "astropy.units.": "astropy",
    "astropy.utils.masked.": "astropy",
    "numpy.ma.": "masked",
    "pandas.": "pandas",
    "polars.": "polars",
    "pyarrow.": "arrow",
    "xarray.": "xarray",
    "jax.": "jax",
    "jaxlib.": "jax",
    "scipy.sparse.": "sparse",
}


def unpack(x: Any) -> Container | Table | None:
    """What `x` holds, or None if NumPy's own conversion of it loses nothing."""
    cls: type = type(x)
    unpacker = _unpacker_of(cls)
    return unpacker(x) if unpacker else None


@lru_cache(256)
def overrides(cls: type, method: str) -> bool:
    """Whether the class has this method from anywhere but NumPy or a library that is known here."""
    home = next((base.__module__ for base in cls.__mro__ if method in vars(base)), "numpy")
    return home != "numpy" and not f"{home}.".startswith(tuple(_LIBRARIES))


@lru_cache(256)
def _unpacker_of(cls: Any) -> Callable[[Any], Container | Table | None] | None:
    lists = import_module(".lists", __name__)  # It imports this module in turn.
    if lists.is_list(cls):
        return lists.unpack  # type: ignore[no-any-return]
    if overrides(cls, "__array_function__"):
        return None
    homes = [f"{base.__module__}." for base in cls.__mro__]
    for start, name in _LIBRARIES.items():
        if any(home.startswith(start) for home in homes):
            return import_module(f".{name}", __name__).unpack  # type: ignore[no-any-return]
    return None
