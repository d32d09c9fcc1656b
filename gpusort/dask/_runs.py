"""Parts of one row, and the order in which they are sorted and merged.

Every step of a long sort must agree on one total order, or neighbouring chunks would lose or
repeat elements. Keys that travel with their indices are ordered by key and then by index. Keys that
travel alone are in `gpusort.sort`'s order, in which only identical bits tie.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

import gpusort

from ._library import dask_array, on_cluster_worker


class Run(NamedTuple):
    """Elements of one row, and where the order needs them, their indices in it."""

    keys: NDArray[Any]
    indices: NDArray[Any] | None

    def view(self, part: slice) -> "Run":
        """Some of the elements, in this run's memory."""
        return Run(self.keys[part], None if self.indices is None else self.indices[part])

    def piece(self, part: slice) -> "Run":
        """Some of the elements, as a task's result.

        A cluster's worker gets a copy, since a view would pin memory that the worker believes it
        has freed or spilled. Other schedulers keep no such account, and are spared the copy.
        """
        if not on_cluster_worker():
            return self.view(part)
        keys, indices = self.view(part)
        return Run(keys.copy(), None if indices is None else indices.copy())


def concatenate(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """As ``np.concatenate``, but masks and the byte order are kept."""
    kind = type(max(arrays, key=lambda array: array.__array_priority__))
    joined: NDArray[Any] = dask_array.dispatch.concatenate_lookup.dispatch(kind)(arrays)
    return joined.astype(arrays[0].dtype, copy=False)


def join(runs: Sequence[Run]) -> Run:
    """The runs end to end, in new memory."""
    indices = [run.indices for run in runs if run.indices is not None]
    if 0 < len(indices) < len(runs):
        raise TypeError("some chunks are masked, but the Dask array's meta is not a masked array")
    return Run(concatenate([run.keys for run in runs]), concatenate(indices) if indices else None)


@dataclass(frozen=True)
class Order:
    """What a call asks for."""

    result: Literal["keys", "indices"]
    stable: bool
    descending: bool
    device: str | None

    @property
    def options(self) -> dict[str, Any]:
        """The arguments that each of gpusort's sorts takes."""
        return {"descending": self.descending, "device": self.device}

    def needs_indices(self, keys: NDArray[Any]) -> bool:
        """Whether the result could depend on how equal `keys` are ordered."""
        if self.result == "indices" or hasattr(keys, "mask"):  # NumPy's or astropy's.
            return True
        if keys.dtype.kind == "f" and keys.itemsize <= 8:
            return self.stable
        return keys.dtype.kind not in "biumM"

    def sort(self, run: Run, *, overwrite: bool = False) -> Run:
        """The run in this order."""
        options = self.options
        if run.indices is None:
            return Run(gpusort.sort(run.keys, out=run.keys if overwrite else None, **options), None)
        keys, indices = gpusort.sort_by_key(run.keys, run.indices, **options)
        tied = self._may_tie_with_next(keys)
        if np.any(tied & (indices[:-1] > indices[1:])):
            ties = np.append(tied, False) | np.append(False, tied)
            tied_indices, tied_keys = gpusort.sort_by_key(
                indices[ties], keys[ties], device=self.device
            )
            keys[ties], indices[ties] = gpusort.sort_by_key(tied_keys, tied_indices, **options)
        return Run(keys, indices)

    def merge(self, *runs: Run) -> Run:
        """Sorted runs as one, by sorting them end to end, which beats NumPy's merging sort."""
        return self.sort(join(runs), overwrite=True)

    def ranks(self, run: Run) -> NDArray[np.intp]:
        """The place that each element takes when the run is sorted."""
        before, after = (np.argsort(_identities(it), stable=True) for it in (run, self.sort(run)))
        ranks = np.empty_like(after)
        ranks[before] = after
        return ranks

    def _may_tie_with_next(self, keys: NDArray[Any]) -> NDArray[np.bool_]:
        """True for every sorted key that equals the next, and for a few more, as beside a NaN."""
        if issubclass(keys.dtype.type, np.void):  # Records have no "<".
            return np.ones(keys[1:].shape, bool)
        lesser, greater = (keys[1:], keys[:-1]) if self.descending else (keys[:-1], keys[1:])
        with np.errstate(invalid="ignore"):
            return ~np.ma.filled(lesser < greater, False)


def _identities(run: Run) -> NDArray[Any]:
    """Integers that tell apart any two elements that the order does."""
    return (
        np.asarray(run.keys).view(f"u{run.keys.itemsize}") if run.indices is None else run.indices
    )
