"""Tuning that steers a plan, and the kernels that it then has."""

from functools import partial

import gpusort
from gpusort._tuner.profile import profile
from gpusort._tuner.space import SIZE_CLASSES

ITEM_CLASSES = ["key32", "key32_index", "key64", "key64_index"]


def shapes(threads, items, merge_ways=4, rank_work=0):
    """Tuning that gives every tile and merge kernel one shape."""
    tuning = {}
    for name in ITEM_CLASSES:
        tuning |= {f"{name}.merge_ways": merge_ways, f"{name}.rank_work": rank_work}
        for kernel in [*(f"tile{number}" for number in range(SIZE_CLASSES)), "merge"]:
            tuning |= {f"{name}.{kernel}.threads": threads, f"{name}.{kernel}.items": items}
    return tuning


def dispatches(a, device, axis=-1, function=gpusort.sort, dry_run=True):
    return profile(partial(function, gpusort.to_device(a, device), axis), dry_run=dry_run)


def kernels(*arguments, **options):
    return [step.kernel for step in dispatches(*arguments, **options)]
