"""Finds the libraries to compare with."""

import importlib.util
import warnings
from collections.abc import Iterable, Sequence
from copy import copy

from ._contenders import Peer
from ._gpu_peers import Cupy, Jax, Torch
from ._host_peers import Bottleneck, Numbagg, Pandas, Polars, Pyarrow, Scipy

PEERS: dict[str, type[Peer]] = {
    peer.name: peer
    for peer in (Torch, Cupy, Jax, Bottleneck, Numbagg, Scipy, Pandas, Polars, Pyarrow)
}


def load_peers(names: Sequence[str] | None, usual: Iterable[str] = PEERS) -> list[Peer]:
    """The named libraries, or the `usual` ones that are installed: on the host, then resident."""
    for name in names or ():
        if name not in PEERS:
            raise ValueError(f"a peer must be one of {', '.join(PEERS)}, not {name!r}")
    peers = [PEERS[name]() for name in names] if names is not None else _installed(usual)
    resident = [copy(peer) for peer in peers if peer.on_gpu]
    for peer in resident:
        peer.resident = True
    return peers + resident


def _installed(names: Iterable[str]) -> list[Peer]:
    peers = []
    for name in filter(importlib.util.find_spec, names):
        try:
            peers.append(PEERS[name]())
        except Exception as error:  # Installed, but for a GPU or driver that is not here.
            warnings.warn(f"{name} is left out, as it does not start: {error}", stacklevel=2)
    return peers
