"""A pytest plugin that points SciPy's own tests of its rank filters at gpusort's."""

import functools
import inspect
import re

import pytest
from scipy import ndimage

import gpusort

NAMES = ("median_filter", "percentile_filter", "rank_filter")
ORIGINALS = {name: getattr(ndimage, name) for name in NAMES}
calls = []


class BadArgumentError(ValueError, RuntimeError):
    """gpusort raises a ValueError for some arguments for which SciPy raises a RuntimeError."""


def stand_in(name):
    @functools.wraps(ORIGINALS[name])
    def function(*args, **options):
        calls.append(name)
        try:
            return getattr(gpusort, name)(*args, **options, device="cpu")
        except ValueError as error:
            raise BadArgumentError(*error.args) from error

    return function


def pytest_configure():
    from scipy._lib._array_api import xp_capabilities_table

    for name, original in ORIGINALS.items():
        setattr(ndimage, name, function := stand_in(name))
        xp_capabilities_table[function] = xp_capabilities_table[original]


def uses_a_rank_filter(item):
    """In its parameters if those name any filter, and otherwise in its code."""
    given = item.callspec.params.values() if hasattr(item, "callspec") else ()
    named = [
        it.__name__ for it in given if callable(it) and "filter" in getattr(it, "__name__", "")
    ]
    text = " ".join(named) or inspect.getsource(item.function)
    return re.search(rf"\b({'|'.join(NAMES)})\b", text)


def intended_difference(item):
    """Why this test must fail, if it must."""
    if item.originalname == "test_rank08_1":
        return "gpusort takes a mode for each axis"
    if item.originalname == "test_minmax_nonseparable_axes":
        first, second = (axis % 3 for axis in item.callspec.params["axes"])
        return first > second and "a footprint's axes follow the order of `axes`"
    return None


def pytest_collection_modifyitems(items):
    items[:] = filter(uses_a_rank_filter, items)
    for item in items:
        if reason := intended_difference(item):
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"{len(calls)} calls of gpusort")
