"""Runs NumPy's tests of sorting and SciPy's of rankdata, on gpusort's functions."""

import argparse
import importlib.util
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np
import pytest

import gpusort
from gpusort._arrays.dispatch import as_native

MODULES = [
    "_core/tests/test_datetime.py",
    "_core/tests/test_multiarray.py",
    "_core/tests/test_numeric.py",
    "_core/tests/test_regression.py",
    "lib/tests/test_arraysetops.py",
    "ma/tests/test_core.py",
    "matrixlib/tests/test_interaction.py",
]
ORIGINALS = {name: getattr(np, name) for name in ("sort", "argsort", "lexsort", "unique")}


def serves(name: str, a: Any, args: tuple[Any, ...], options: dict[str, Any]) -> bool:
    """Whether the call is within gpusort's contract."""
    if name == "rankdata":
        return np.asarray(a).dtype.kind not in "OU"
    return name != "unique" or (len(args) < 4 and all(it.startswith("return_") for it in options))


def has_kernels(name: str, a: Any) -> bool:
    if name == "lexsort":
        return all(has_kernels("sort", a[i]) for i in range(len(a)))
    return not isinstance(as_native(a, "argsort" if name == "argsort" else "sort"), str)


def replace(module: Any, name: str, device: str, calls: Counter[str]) -> None:
    original = getattr(module, name)

    def function(a: Any, *args: Any, **options: Any) -> Any:
        # gpusort hands what it has no kernel for to the real functions.
        with mock.patch.multiple(np, **ORIGINALS):
            if not serves(name, a, args, options):
                return original(a, *args, **options)
            who = device if has_kernels(name, a) else "NumPy"
            calls[f"{name} on {who}"] += 1
            return getattr(gpusort, name)(a, *args, **options, device=who.replace("NumPy", "cpu"))

    setattr(module, name, function)


def run(root: Path, selection: str, paths: list[str], *plugins: object) -> int:
    isolation = ["-c", "/dev/null", "--rootdir", str(root), "-p", "no:cacheprovider"]
    files = [str(root / it) for it in paths]
    return pytest.main(["-q", "-k", selection, *isolation, *files], list(plugins))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    device = parser.parse_args().device
    calls: Counter[str] = Counter()
    names = list(ORIGINALS)
    for name in names:
        replace(np, name, device, calls)
    selection = "(sort and not searchsorted) or TestUnique"
    if device != "cpu":  # Its many large calls are too slow for a software driver.
        selection = f"({selection}) and not sort_unique_crash"
    status = run(Path(np.__file__).parent, selection, MODULES)
    if importlib.util.find_spec("scipy"):
        names.append("rankdata")
        root = Path(importlib.import_module("scipy").__path__[0]).parent
        # Collecting those tests needs the real function.
        plugin = SimpleNamespace(
            pytest_collection_finish=lambda session: replace(
                session.items[0].module, "rankdata", device, calls
            )
        )
        status |= run(root, "TestRankData", ["scipy/stats/tests/test_rank.py"], plugin)
    print(f"Calls that reached gpusort, by who did the work: {dict(calls)}")
    return status or int(not all(calls[f"{name} on {device}"] for name in names))


if __name__ == "__main__":
    sys.exit(main())
