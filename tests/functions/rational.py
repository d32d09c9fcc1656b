"""Quantiles in exact arithmetic, from Hyndman and Fan's definitions."""

import math
from fractions import Fraction

import numpy as np

HALF = Fraction(1, 2)
ALPHA_AND_BETA = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (HALF, HALF),
    "weibull": (0, 0),
    "linear": (1, 1),
    "median_unbiased": (Fraction(1, 3), Fraction(1, 3)),
    "normal_unbiased": (Fraction(3, 8), Fraction(3, 8)),
}


def position(n, q, method):
    """Counted from 0."""
    linear = (n - 1) * q
    if method in ALPHA_AND_BETA:
        alpha, beta = ALPHA_AND_BETA[method]
        found = (n + 1 - alpha - beta) * q + alpha - 1
    else:
        found = {
            "inverted_cdf": math.ceil(n * q) - 1,
            "averaged_inverted_cdf": (math.ceil(n * q) - 1 + math.floor(n * q)) * HALF,
            "closest_observation": round(n * q) - 1,
            "lower": math.floor(linear),
            "higher": math.ceil(linear),
            "midpoint": (math.floor(linear) + math.ceil(linear)) * HALF,
            "nearest": round(linear),
        }[method]
    return min(max(found, 0), n - 1)


def number(element):
    """A Fraction, or an infinite float."""
    if element.dtype.kind != "f":
        return Fraction(int(element.view("i8") if element.dtype.kind in "mM" else element))
    return Fraction(float(element)) if np.isfinite(element) else float(element)


def assert_right(got, row, q, method="linear"):
    """`row` has no NaN. The error may be a few roundings of the elements around the position."""
    ordered = np.sort(row)
    place = position(len(row), Fraction(q), method)
    low, high = number(ordered[math.floor(place)]), number(ordered[math.ceil(place)])
    context = (got, low, high, q, method)
    if infinities := [it for it in (low, high) if isinstance(it, float)]:
        np.testing.assert_equal(float(got), sum(infinities), str(context))
        return
    error = abs(number(got) - low - (high - low) * (place % 1))
    if got.dtype.kind != "f" or (low == high and row.dtype.kind == "f"):
        allowed = 0 if low == high else 1
    else:
        floats = np.finfo(row.dtype if row.dtype.kind == "f" else got.dtype)
        allowed = 3 * max(abs(low), abs(high)) * number(floats.eps)
        allowed += number(floats.smallest_subnormal)
    if method == "median_unbiased":  # Its position has thirds, and is rounded.
        allowed += (number(ordered[-1]) - number(ordered[0])) * Fraction(len(row), 2**51)
    assert error <= allowed, context
