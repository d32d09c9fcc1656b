"""Filters and rolling functions: each chunk borrows a halo from its neighbours.

A chunk gets no halo at the array's own ends, so the operation treats those borders just as it does
in memory. Only a window that wraps around needs elements from the far end.
"""

from dataclasses import dataclass
from typing import Any

from .._arrays.locality import Halo
from ._chunk_call import ChunkCall, zeros_like
from ._library import dask, dask_array
from ._short_rows import check_sizes_are_known

_NO_HALO = Halo(0, 0, wraps=False)


def map_windows(call: ChunkCall, a: Any, halos: tuple[Halo, ...]) -> Any:
    """The lazy output of an operation whose windows reach as far as `halos`."""
    sample = call.sample_for(a)
    own_axes = sample.shape[: sample.ndim - a.ndim]  # Those of q.
    reaches = {axis: max(it.before, it.after) for axis, it in enumerate(halos) if any(it[:2])}
    check_sizes_are_known(a, reaches)

    # A halo comes from one neighbour, so chunks that are shorter than it are joined first.
    joined = {
        axis: dask_array.overlap.ensure_minimum_chunksize(min(reach, a.shape[axis]), a.chunks[axis])
        for axis, reach in reaches.items()
        if a.numblocks[axis] > 1
    }
    a = a.rechunk(joined) if joined else a
    needed = {axis: halos[axis] for axis, sizes in joined.items() if len(sizes) > 1}
    return dask_array.map_blocks(
        _WindowTask(call, tuple(needed.get(axis, _NO_HALO) for axis in range(a.ndim)), a.chunks),
        _with_halos(a, needed) if needed else a,
        name=f"gpusort-{call.operation.name}-{dask.base.tokenize(a, call)}",
        new_axis=list(range(len(own_axes))),
        chunks=(*((length,) for length in own_axes), *a.chunks),
        meta=zeros_like(sample, (0,) * sample.ndim),
    )


def _with_halos(a: Any, halos: dict[int, Halo]) -> Any:
    depths = {axis: it.before if it.wraps else (it.before, it.after) for axis, it in halos.items()}
    borders = {axis: "periodic" if it.wraps else "none" for axis, it in halos.items()}
    return dask_array.overlap.overlap(a, depths, borders, allow_rechunk=False)


@dataclass(frozen=True)
class _WindowTask:
    call: ChunkCall
    halos: tuple[Halo, ...]
    chunks: tuple[tuple[int, ...], ...]  # Without their halos.

    def __call__(self, chunk: Any, block_id: tuple[int, ...] = ()) -> Any:
        """The outputs for the chunk's own elements. Dask passes the chunk's place as `block_id`."""
        places = block_id[len(block_id) - chunk.ndim :]
        own = []
        for halo, sizes, place in zip(self.halos, self.chunks, places, strict=True):
            start = halo.before if place > 0 or halo.wraps else 0
            own.append(slice(None) if halo == _NO_HALO else slice(start, start + sizes[place]))
        return self.call(chunk)[..., *own]
