"""Dask itself, or an ImportError that says how to install it."""

import sys

from .._support.optional import require

dask = require("dask", extra="dask")
dask_array = require("dask.array", extra="dask")


def on_cluster_worker() -> bool:
    """Whether this thread is running a task for `distributed`, which need not be installed."""
    try:
        sys.modules["distributed"].get_worker()
    except (KeyError, ValueError):
        return False
    return True
