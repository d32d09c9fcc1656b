"""Dask itself, or an ImportError that says how to install it.

With ``array.query-planning`` set, Dask's arrays are of another class, which lacks many methods.
This package uses only what both classes have.
"""

import sys

from .._support.optional import require

dask = require("dask", extra="dask")
dask_array = require("dask.array", extra="dask")


def chunk_limit() -> int:
    """The most bytes that Dask's settings want in a chunk."""
    return int(dask.utils.parse_bytes(dask.config.get("array.chunk-size")))


def on_cluster_worker() -> bool:
    """Whether this thread is running a task for `distributed`, which need not be installed."""
    try:
        sys.modules["distributed"].get_worker()
    except (KeyError, ValueError):
        return False
    return True
