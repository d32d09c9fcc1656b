"""The object that stands in another library's module in place of one of its functions."""

import inspect
import math
import pkgutil
import sys
from collections.abc import Callable
from contextvars import ContextVar
from types import MethodType
from typing import Any, NamedTuple

import numpy as np

# gpusort itself calls NumPy, and must then reach the originals.
_is_serving = ContextVar("is_serving", default=False)


class Rule(NamedTuple):
    """How one function of another library is sped up."""

    module: str
    name: str
    # Takes the original's arguments. It gives the original's result, or else NotImplemented.
    # It names only the parameters that it understands, so any other is left to the original.
    serve: Callable[..., Any]
    # Which positional argument has to be a large array.
    position: int = 0


class Replacement:
    """Serves large calls by its rule, and passes all others to the original.

    It hashes and compares as the original does. Libraries keep tables of NumPy's functions for
    ``__array_function__``, and NumPy looks those up by the original, whenever they were built.
    """

    # Like NumPy's functions, it takes no weak reference. Numba would look it up by one if it could.
    __slots__ = ("__dict__",)

    def __init__(self, rule: Rule, original: Callable[..., Any]) -> None:
        self.rule, self.original = rule, original
        # Infinite while there is no patch, for the sake of those who imported the name under one.
        self.min_size = math.inf
        self.__wrapped__, self.__doc__ = self.original, self.original.__doc__
        self.__module__ = self.original.__module__

    def __call__(self, *args: Any, **options: Any) -> Any:
        position = self.rule.position
        array = args[position] if len(args) > position else None
        if type(array) in (tuple, list) and array:  # Such as the keys of a lexsort.
            array = array[0]
        if type(array) is np.ndarray and array.size >= self.min_size and not _is_serving.get():
            result = self._try_rule(args, options)
            if result is not NotImplemented:
                return result
        return self.original(*args, **options)

    def _try_rule(self, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        token = _is_serving.set(True)
        try:
            return self.rule.serve(*args, **options)
        except Exception:  # The original then has an answer, or an error in its own words.
            return NotImplemented
        finally:
            _is_serving.reset(token)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.original, name)

    def __eq__(self, other: object) -> bool:
        return bool(self.original == (other.original if isinstance(other, Replacement) else other))

    def __hash__(self) -> int:
        return hash(self.original)

    def __reduce__(self) -> Any:
        # A pickle names a function, and checks that the name leads back to the very object.
        if getattr(sys.modules[self.__module__], self.rule.name, None) is self:
            return self.rule.name
        return self.by_public_name()

    def __repr__(self) -> str:
        return repr(self.original)

    def by_public_name(self) -> tuple[Any, ...]:
        """What to pickle so that any process finds the function, with or without gpusort."""
        return pkgutil.resolve_name, (f"{self.rule.module}:{self.rule.name}",)


class FunctionReplacement(Replacement):
    """Replaces a function that is written in Python, and like it takes weak references."""


def replacement_for(rule: Rule) -> Replacement:
    """A replacement for the function that the rule's module holds now."""
    original = getattr(sys.modules[rule.module], rule.name)
    return (FunctionReplacement if inspect.isfunction(original) else Replacement)(rule, original)
