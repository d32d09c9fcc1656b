"""Puts gpusort in the place of NumPy's and SciPy's functions, for code that cannot be changed."""

import copyreg
import math
import operator
import sys
import threading
from importlib import import_module
from typing import Any, Self

import numpy as np

from .numpy_rules import NUMPY_RULES
from .replacement import Replacement, replacement_for
from .scipy_rules import SCIPY_RULES

_NUMPYS_FUNCTION_TYPE = type(np.ravel)

_lock = threading.RLock()
_patches: list["Patch"] = []  # Those in force.
_replacements: list[Replacement] = []  # Empty while there are none.


class Patch:
    """One call of `patch`. As a context manager, it is undone on leaving."""

    __module__ = "gpusort"

    def __init__(self, min_size: int) -> None:
        self._min_size = min_size

    def undo(self) -> None:
        """End this patch. The originals are back once every patch has ended."""
        with _lock:
            if self in _patches:
                _patches.remove(self)
                _update()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()


def patch(*, min_size: int = 16384) -> Patch:
    """Make NumPy and SciPy use gpusort, for the whole process.

    This replaces NumPy's ``sort``, ``argsort``, ``lexsort``, ``unique``, ``searchsorted``,
    ``digitize``, ``isin``, and its medians, quantiles and percentiles. If SciPy is installed, it
    also imports it and replaces ``median_filter``, ``percentile_filter`` and ``rank_filter`` of
    ``scipy.ndimage``, and ``rankdata`` and ``median_abs_deviation`` of ``scipy.stats``.

    A patched call has the original's result and errors. Whatever gpusort would answer otherwise, or
    no faster, goes to the original. A name that was imported before the patch is not reached.

    Parameters
    ----------
    min_size : int, optional
        Arrays with fewer elements go to the originals.

    Returns
    -------
    Patch
        Its ``undo()`` ends the patch, and so does leaving it as a context manager.

    Examples
    --------
    >>> with gpusort.patch():
    ...     print(np.median(np.arange(20_001)))
    10000.0
    """
    if operator.index(min_size) < 0:
        raise ValueError(f"min_size must not be negative, not {min_size}")
    rules = [it for it in NUMPY_RULES + SCIPY_RULES if _can_import(it.module)]
    with _lock:
        if not _replacements:
            _replacements.extend(map(replacement_for, rules))
            _install()
        _patches.append(started := Patch(min_size))
        _update()
    return started


def _can_import(module: str) -> bool:
    try:
        import_module(module)
    except ImportError:
        return False
    return True


def _install() -> None:
    for it in _replacements:
        setattr(sys.modules[it.rule.module], it.rule.name, it)
    copyreg.pickle(_NUMPYS_FUNCTION_TYPE, _pickle_numpys_function)


def _update() -> None:
    min_size = min((it._min_size for it in _patches), default=math.inf)
    for it in _replacements:
        it.min_size = min_size
    if _patches:
        return
    del copyreg.dispatch_table[_NUMPYS_FUNCTION_TYPE]
    for it in _replacements:
        module = sys.modules[it.rule.module]
        if getattr(module, it.rule.name) is it:  # Otherwise someone else has patched it since.
            setattr(module, it.rule.name, it.original)
    _replacements.clear()


def _pickle_numpys_function(function: Any) -> Any:
    """An original that was imported before the patch is no longer found under its own name."""
    replacement = next((it for it in _replacements if it == function), None)
    return replacement.by_public_name() if replacement else function.__reduce__()
