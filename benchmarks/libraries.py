"""The libraries that the benchmarks compare with, each on one thread if it is installed."""

import importlib
import importlib.util
import os
from typing import Any

os.environ["NUMBA_NUM_THREADS"] = os.environ["POLARS_MAX_THREADS"] = "1"


def installed(*names: str) -> dict[str, Any]:
    found = [name for name in names if importlib.util.find_spec(name.partition(".")[0])]
    return {name: importlib.import_module(name) for name in found}
