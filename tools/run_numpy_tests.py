"""Runs the sort tests of the installed NumPy, with gpusort in place of np.sort and np.argsort."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pytest

import gpusort
from gpusort._arrays.kinds import as_native

MODULES = [
    "_core/tests/test_datetime.py",
    "_core/tests/test_multiarray.py",
    "_core/tests/test_numeric.py",
    "_core/tests/test_regression.py",
    "ma/tests/test_core.py",
    "matrixlib/tests/test_interaction.py",
]
NUMPYS = {name: getattr(np, name) for name in ("sort", "argsort")}


def replacement(name: str, device: str, calls: Counter[str]) -> Callable[..., Any]:
    def function(a: Any, *args: Any, **options: Any) -> Any:
        has_kernel = not isinstance(as_native(a, name), str)
        calls[device if has_kernel else "NumPy"] += 1
        # gpusort hands what it has no kernel for to the real function.
        with mock.patch.object(np, name, NUMPYS[name]):
            return getattr(gpusort, name)(
                a, *args, **options, device=device if has_kernel else "cpu"
            )

    return function


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    device = parser.parse_args().device
    calls: Counter[str] = Counter()
    root = Path(np.__file__).parent
    selection = ["-k", "sort and not searchsorted and not lexsort"]
    isolation = ["-c", "/dev/null", "--rootdir", str(root), "-p", "no:cacheprovider"]
    for name in NUMPYS:
        setattr(np, name, replacement(name, device, calls))
    status = pytest.main(["-q", *selection, *isolation, *(str(root / it) for it in MODULES)])
    print(f"Calls that reached gpusort, by who did the work: {dict(calls)}")
    return status or int(not calls[device])


if __name__ == "__main__":
    sys.exit(main())
