"""NumPy's own functions, for the work that gpusort hands back to it.

They are bound on import. A program may later set ``np.nanmedian = gpusort.nanmedian``, and a
look-up in NumPy would then recurse.
"""

from numpy import (
    argsort,
    isin,
    median,
    nanmedian,
    nanpercentile,
    nanquantile,
    percentile,
    quantile,
    sort,
    unique,
)

__all__ = [
    "argsort",
    "isin",
    "median",
    "nanmedian",
    "nanpercentile",
    "nanquantile",
    "percentile",
    "quantile",
    "sort",
    "unique",
]
