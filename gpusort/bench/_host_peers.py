"""The libraries that people use for statistics, filters, tables and groups of NumPy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._testing.inputs import Array
from ._contenders import Peer, only_if


class Scipy(Peer):
    name = "scipy"
    modules = ("scipy.stats", "scipy.ndimage")
    homonyms = ("median", "quantile")


class Astropy(Peer):
    name = "astropy"
    modules = ("astropy.stats",)


class Bottleneck(Peer):
    name = "bottleneck"
    modules = ("bottleneck",)

    def rankdata(self, a: Array, *, axis: int | None = None, nan_policy: str = "omit") -> Any:
        return self.library.nanrankdata(a, axis)

    def median_abs_deviation(self, x: Array, axis: int = 0) -> Any:
        centre = np.expand_dims(self.library.median(x, axis), axis)
        return self.library.median(abs(x - centre), axis)

    def rolling_median(
        self, a: Array, window: int, *, axis: int = -1, min_periods: int | None = None
    ) -> Any:
        only_if(window <= a.shape[axis])
        return self.library.move_median(a, window, min_periods, axis)


class Numbagg(Peer):
    name = "numbagg"
    compiles = True

    def nanmedian(self, a: Array, axis: int | None = None) -> Any:
        return self.library.nanmedian(a, axis=axis)

    def nanquantile(self, a: Array, q: Any, axis: int | None = None) -> Any:
        return self.library.nanquantile(a, q, axis=axis)

    def nanpercentile(self, a: Array, q: Any, axis: int | None = None) -> Any:
        return self.nanquantile(a, np.divide(q, 100), axis)


class Opencv(Peer):
    name = "opencv"
    package = "cv2"

    def median_filter(
        self, input: Array, size: Any, *, mode: str = "reflect", axes: Any = (0, 1)
    ) -> Any:
        only_if(input.ndim == len(axes) == 2 and isinstance(size, int) and size % 2)
        # OpenCV repeats the edge, which for the smallest window is the same as reflecting.
        only_if(mode == "nearest" or (mode == "reflect" and size == 3))
        only_if(input.dtype == "uint8" or (size <= 5 and input.dtype in ("uint16", "float32")))
        return self.library.medianBlur(input, size)


class Pyarrow(Peer):
    name = "pyarrow"

    def lexsort(self, keys: Sequence[Array], axis: int = -1) -> Any:
        from pyarrow.compute import sort_indices

        only_if(keys[0].ndim == 1)
        table = self.library.table({str(number): it for number, it in enumerate(keys[::-1])})
        return sort_indices(table, [(name, "ascending") for name in table.column_names])


class Pandas(Peer):
    name = "pandas"

    def unique(self, a: Array, return_inverse: bool) -> tuple[Array, Array]:
        inverse, values = self.library.factorize(a.ravel(), sort=True, use_na_sentinel=False)
        return values, inverse.reshape(a.shape)

    def rankdata(self, a: Array, *, axis: int, nan_policy: str = "omit") -> Any:
        only_if(a.ndim <= 2)
        ranks = self.library.DataFrame(a, copy=False).rank(axis=axis % a.ndim)
        return ranks.to_numpy().reshape(a.shape)

    def groups(self, labels: Array) -> Array:
        return self.unique(labels, return_inverse=True)[1]

    def isin(self, element: Array, test_elements: Array) -> Any:
        found = self.library.Series(element.ravel(), copy=False).isin(test_elements)
        return found.to_numpy().reshape(element.shape)

    def median(self, a: Array, axis: int | None = None, *, by: Array) -> Any:
        only_if(a.ndim == 1)
        return self.library.Series(a, copy=False).groupby(by).median()

    nanmedian = median

    def _rolling(self, a: Array, axis: int, statistic: str, *args: Any, **window: Any) -> Any:
        moved = np.moveaxis(a, axis, 0)
        frame = self.library.DataFrame(moved.reshape(len(moved), -1), copy=False)
        result = getattr(frame.rolling(**window), statistic)(*args).to_numpy()
        if a.dtype.kind == "f":
            result = result.astype(a.dtype if statistic != "rank" else float, copy=False)
        return np.moveaxis(result.reshape(moved.shape), 0, axis)

    def rolling_median(self, a: Array, window: int, *, axis: int = -1, **options: Any) -> Any:
        return self._rolling(a, axis, "median", window=window, **options)

    def rolling_quantile(
        self, a: Array, q: Any, window: int, *, axis: int = -1, **options: Any
    ) -> Any:
        each = [self._rolling(a, axis, "quantile", it, window=window, **options) for it in np.r_[q]]
        return np.stack(each) if np.ndim(q) else each[0]

    def rolling_rank(self, a: Array, window: int, *, axis: int = -1, **options: Any) -> Any:
        return self._rolling(a, axis, "rank", window=window, **options)


class Polars(Peer):
    """It takes vectors, and ragged rows as a column of lists."""

    name = "polars"

    def _series(self, a: Array) -> Any:
        only_if(a.ndim == 1)
        return self.library.Series(a)

    def _lists(self, a: Array, offsets: Array) -> Any:
        from pyarrow import LargeListArray

        return self.library.from_arrow(LargeListArray.from_arrays(offsets, a)).list

    def _in_each_row(self, a: Array, offsets: Array, expression: Any) -> Any:
        # list.sort is no faster than this on one thread, and many times slower on several.
        return self._lists(a, offsets).eval(expression).to_arrow().flatten()

    def sort(self, a: Array, axis: int = -1, *, offsets: Array) -> Any:
        return self._in_each_row(a, offsets, self.library.element().sort())

    def top_k(self, a: Array, k: int, axis: int = -1, *, offsets: Array) -> Any:
        values = self._in_each_row(a, offsets, self.library.element().sort(descending=True).head(k))
        return values, values

    def median(self, a: Array, axis: Any = None, *, offsets: Any = None, by: Any = None) -> Any:
        if offsets is not None:
            return self._lists(a, offsets).median()
        only_if(by is not None)
        frame = self.library.DataFrame({"value": self._series(a), "label": by})
        return frame.group_by("label").median().sort("label")["value"]

    def rankdata(
        self, a: Array, *, axis: Any = None, nan_policy: str = "omit", offsets: Any = None
    ) -> Any:
        if offsets is not None:
            return self._in_each_row(a, offsets, self.library.element().rank())
        only_if(a.ndim == 1)
        return self.library.Series(a, nan_to_null=True).rank()

    def lexsort(self, keys: Sequence[Array], axis: int = -1) -> Any:
        columns = {str(number): self._series(it) for number, it in enumerate(keys[::-1])}
        return (
            self.library.DataFrame(columns).select(self.library.arg_sort_by(*columns)).to_series()
        )

    def searchsorted(self, a: Array, v: Array, side: str = "left") -> Any:
        return self._series(a).search_sorted(self._series(v), side)

    def isin(self, element: Array, test_elements: Array) -> Any:
        return self._series(element).is_in(self._series(test_elements).implode())

    def rolling_median(self, a: Array, window: int, *, axis: int = -1) -> Any:
        return self._series(a).rolling_median(window)

    def rolling_quantile(self, a: Array, q: Any, window: int, *, axis: int = -1) -> Any:
        only_if(np.ndim(q) == 0)
        return self._series(a).rolling_quantile(q, "linear", window)
