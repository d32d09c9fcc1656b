"""The libraries that people use for medians, ranks, tables and groups of NumPy arrays."""

import importlib
from functools import partial
from typing import Any

from .._testing.inputs import Array
from ._cases import QUANTILES, Case
from ._contenders import Function, Peer


class HostPeer(Peer):
    """A library that is given NumPy arrays, and uses as many threads as it does by default."""

    def __init__(self) -> None:
        self._library = importlib.import_module(self.name)
        self.version = self._library.__version__


class Bottleneck(HostPeer):
    name = "bottleneck"

    def operations(self, case: Case) -> dict[str, Function]:
        names = {"median": "median", "nanmedian": "nanmedian", "rankdata": "nanrankdata"}
        return {op: partial(getattr(self._library, it), axis=case.axis) for op, it in names.items()}


class Numbagg(HostPeer):
    name = "numbagg"

    def operations(self, case: Case) -> dict[str, Function]:
        def quantiles(a: Array) -> Any:
            return self._library.nanquantile(a, QUANTILES, axis=case.axis)

        median = partial(self._library.nanmedian, axis=case.axis)
        return {"nanmedian": median, "nanquantile": quantiles, "nanpercentile": quantiles}


class Scipy(HostPeer):
    name = "scipy"

    def operations(self, case: Case) -> dict[str, Function]:
        from scipy.stats import rankdata

        return {"rankdata": partial(rankdata, axis=case.axis, nan_policy="omit")}


class Pandas(HostPeer):
    name = "pandas"

    def operations(self, case: Case) -> dict[str, Function]:
        def unique(a: Array) -> tuple[Array, Array]:
            inverse, values = self._library.factorize(a.ravel(), sort=True, use_na_sentinel=False)
            return values, inverse.reshape(a.shape)

        return {"unique": unique}


class Pyarrow(HostPeer):
    name = "pyarrow"

    def operations(self, case: Case) -> dict[str, Function]:
        from pyarrow.compute import sort_indices

        def lexsort(a: Array) -> Any:
            table = self._library.table({"label": case.labels(), "key": a})
            return sort_indices(table, [("label", "ascending"), ("key", "ascending")])

        return {"lexsort": lexsort} if len(case.shape) == 1 else {}


class Polars(HostPeer):
    name = "polars"

    def operations(self, case: Case) -> dict[str, Function]:
        polars = self._library

        def lexsort(a: Array) -> Any:
            frame = polars.DataFrame({"label": case.labels(), "key": a})
            return frame.select(polars.arg_sort_by("label", "key")).to_series()

        def rankdata(a: Array) -> Any:
            return polars.Series(a, nan_to_null=True).rank()

        return {"lexsort": lexsort, "rankdata": rankdata} if len(case.shape) == 1 else {}

    def ragged_operations(self, case: Case) -> dict[str, Function]:
        import pyarrow

        polars, each = self._library, self._library.element()

        def rows(a: Array) -> Any:
            return polars.from_arrow(pyarrow.LargeListArray.from_arrays(case.offsets, a)).list

        def joined(expression: Any, a: Array) -> Any:
            return rows(a).eval(expression).to_arrow().flatten()

        # list.sort is no faster than these on one thread, and many times slower on several.
        return {
            "sort": partial(joined, each.sort()),
            "top_k": lambda a: (joined(each.sort(descending=True).head(case.k), a),),
            "rankdata": partial(joined, each.rank()),
            "median": lambda a: rows(a).median(),
        }
