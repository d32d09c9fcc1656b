"""Runs NumPy's and SciPy's own tests, from their installed packages, on gpusort's functions.

A test function counts if it calls one of ours, and passes if all its cases do. The run fails if one
that numpy_test_exceptions.toml does not list fails, or if under 95% pass.
"""

import argparse
import functools
import importlib
import random
import sys
import tomllib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import gpusort

STATISTICS = ["median", "quantile", "percentile", "nanmedian", "nanquantile", "nanpercentile"]
# By public module, the functions that gpusort's of the same names replace.
FUNCTIONS = {
    "numpy": [
        "sort",
        "argsort",
        "lexsort",
        "unique",
        "searchsorted",
        "digitize",
        "isin",
        *STATISTICS,
    ],
    "scipy.stats": ["rankdata", "median_abs_deviation"],
    "scipy.ndimage": ["median_filter", "percentile_filter", "rank_filter"],
}
# By file, words of which a test's class or name must have one. Case does not matter.
SUITES = {
    "numpy/_core/tests/test_datetime.py": ["sort"],
    "numpy/_core/tests/test_multiarray.py": ["sort"],
    "numpy/_core/tests/test_numeric.py": ["sort"],
    "numpy/_core/tests/test_regression.py": ["sort", "unique"],
    "numpy/lib/tests/test_arraysetops.py": ["unique", "isin"],
    "numpy/lib/tests/test_function_base.py": [*STATISTICS, "digitize", "unique"],
    "numpy/lib/tests/test_nanfunctions.py": STATISTICS,
    "numpy/ma/tests/test_core.py": ["sort"],
    "numpy/matrixlib/tests/test_interaction.py": ["sort"],
    "scipy/stats/tests/test_rank.py": ["rankdata"],
    "scipy/stats/tests/test_stats.py": ["MedianAbsDeviation"],
    "scipy/ndimage/tests/test_filters.py": [
        *("rank", "median", "percentile", "axes", "footprint"),
        *("origins", "tuple_length", "gh_22", "gh_23"),
    ],
}
TOO_SLOW_FOR_A_SOFTWARE_DRIVER = ("sort_unique_crash", "largearrays", "sort_degraded", "big_tie")
EXCEPTIONS = Path(__file__).with_name("numpy_test_exceptions.toml")
LEAST_SHARE = 0.95


class Tally:
    """A pytest plugin that selects the tests, and notes which of them reach gpusort and fail."""

    def __init__(self, device: str, most_cases: int) -> None:
        self.device, self.most_cases = device, most_cases
        self.left_out = () if device == "cpu" else TOO_SLOW_FOR_A_SOFTWARE_DRIVER
        self.current = ""  # The test function that is running.
        self.reached: set[str] = set()
        self.failed: set[str] = set()
        self.called: set[str] = set()

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Keep the tests that `SUITES` names, and a sample of the cases of each."""
        cases = defaultdict(list)
        for item in items:
            cases[_function_of(item.nodeid)].append(item)
        items.clear()
        for test, found in cases.items():
            path, _, name = test.partition("::")
            is_named = any(word.lower() in name.lower() for word in SUITES[path])
            if is_named and not name.endswith(self.left_out):
                items += random.Random(0).sample(found, min(len(found), self.most_cases))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        """Note the test function."""
        self.current = _function_of(nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Note a failure. A test that its authors expect to fail may pass here."""
        if report.failed and "XPASS" not in report.longreprtext:
            self.failed.add(self.current)


class StandIn:
    """Our function of the same name. It equals the original, by which SciPy's tests look it up."""

    def __init__(self, original: Callable[..., Any], tally: Tally) -> None:
        functools.update_wrapper(self, original)
        self.original, self.tally = original, tally

    def __call__(self, *args: Any, **options: Any) -> Any:
        """Call ours on the device, or on the CPU if the device has no kernel for the input."""
        name, tally = self.original.__name__, self.tally
        tally.reached.add(tally.current)
        tally.called.add(name)
        try:
            return getattr(gpusort, name)(*args, **options, device=tally.device)
        except TypeError as error:
            if f"device {tally.device!r} has no kernel" not in str(error):
                raise
        return getattr(gpusort, name)(*args, **options, device="cpu")

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.original

    def __hash__(self) -> int:
        return hash(self.original)


def _function_of(node_id: str) -> str:
    return node_id.partition("[")[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    parser.add_argument(
        "--most-cases", type=int, default=sys.maxsize, help="of each test function; default: all"
    )
    arguments, for_pytest = parser.parse_known_args()
    tally = Tally(arguments.device, arguments.most_cases)
    modules = {name: importlib.import_module(name) for name in FUNCTIONS}
    for name, module in modules.items():
        for function in FUNCTIONS[name]:
            setattr(module, function, StandIn(getattr(module, function), tally))

    root = Path(modules["numpy"].__path__[0]).parent
    isolation = ["-c", "/dev/null", "--rootdir", str(root), "-p", "no:cacheprovider"]
    quiet = ["-q", "--tb=no", "-rN", "--disable-warnings", "--assert=plain"]
    usual = ["-m", "not slow and not xslow"]  # As in numpy.test(). One of those needs 21 GB.
    files = [str(root / it) for it in SUITES]
    status = pytest.main([*quiet, *isolation, *usual, *for_pytest, *files], [tally])

    counted = (tally.reached | tally.failed) - {""}
    reasons = tomllib.loads(EXCEPTIONS.read_text("utf-8"))
    for test in sorted(tally.failed):
        print(
            f"{test}: {reasons.get(test.partition('::')[2], 'FAILED, and is no listed exception')}"
        )
    passed = len(counted - tally.failed)
    print(f"{passed} of the {len(counted)} test functions that call gpusort pass")
    uncalled = {it for names in FUNCTIONS.values() for it in names} - tally.called
    if uncalled:
        print(f"No test called {', '.join(sorted(uncalled))}")
    is_listed = all(it.partition("::")[2] in reasons for it in tally.failed)
    has_run = status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
    return int(
        not (has_run and is_listed and not uncalled and passed >= LEAST_SHARE * len(counted))
    )


if __name__ == "__main__":
    sys.exit(main())
