"""Bundles of calls that the tests of many folders compare with the references."""

import gpusort
from gpusort._catalog import verify


def check_statistics(a, where, axis=-1, offsets=None, q=(0.3,)):
    """Quantiles take the right elements, and interpolate as the CPU does. `a` is not empty."""
    rows = {"axis": axis, "offsets": offsets}
    # The float64 results of ragged rows cannot hold every 64-bit integer.
    if offsets is None or a.dtype.kind not in "iu" or a.itemsize < 8:
        verify(gpusort.nanquantile, where, a, q, method="lower", **rows)
        verify(gpusort.quantile, where, a, q, method="higher", **rows)
    verify(gpusort.nanmedian, where, a, **rows)
    verify(gpusort.nanquantile, where, a, q, **rows)


def check_ranks(a, where, method="average", axis=-1, omits=True, **options):
    policy = "omit" if omits else "propagate"
    verify(gpusort.rankdata, where, a, method, axis=axis, nan_policy=policy, **options)


def check_lexsort(keys, where, axis, descending):
    verify(gpusort.lexsort, where, tuple(keys), axis, descending=descending)


def check_unique(a, device):
    """With and without the outputs that need the sort's indices."""
    verify(gpusort.unique, device, a, True, True, True)
    verify(gpusort.unique, device, a, return_counts=True)
