"""Keeps a method that picks an element from returning it rounded.

A result that must be able to hold NaN is float64, which cannot hold every 64-bit integer.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ALL_EXACT_BELOW = 2**53


def may_be_rounded(keys: Any) -> bool:
    """Whether they are integers of which float64 holds only some."""
    return bool(keys.dtype.kind in "iu" and keys.dtype.itemsize == 8)


def refuse_rounding(keys: Any, result: Any, pick_from: Callable[[NDArray[Any]], Any]) -> None:
    """Raise a ValueError if `result`, which was picked from `keys`, has rounded any of them.

    `pick_from` makes the same call on other keys. It is given the ranks of these, which float64
    holds exactly, and so tells which elements were picked.
    """
    if not may_be_rounded(keys) or result.dtype != np.float64:
        return
    is_large = np.abs(np.asarray(result)) >= _ALL_EXACT_BELOW
    if not is_large.any():
        return
    distinct, ranks = np.unique(np.asarray(keys), return_inverse=True)
    picked = distinct[np.asarray(pick_from(ranks.reshape(keys.shape)))[is_large].astype(np.intp)]
    # float64 holds an integer whose set bits span no more than 53 places.
    magnitudes = np.abs(picked).astype(np.uint64)
    is_rounded = magnitudes // (magnitudes & -magnitudes) >= _ALL_EXACT_BELOW
    if is_rounded.any():
        raise ValueError(
            f"the element {picked[is_rounded][0]} would be rounded, since this call gives float64 "
            "to have room for NaN. For an exact result, pass the integers as timedelta64, as in "
            "a.astype('m8[s]'), or subtract a base from them first"
        )
