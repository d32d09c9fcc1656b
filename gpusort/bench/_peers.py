"""Finds the libraries to compare with."""

import importlib.util
import warnings
from collections.abc import Iterable
from copy import copy

from ._contenders import Peer
from ._gpu_peers import Cupy, Jax, Torch
from ._host_peers import Astropy, Bottleneck, Numbagg, Opencv, Pandas, Polars, Pyarrow, Scipy

PEERS: dict[str, type[Peer]] = {
    peer.name: peer
    for peers in (
        (Torch, Cupy, Jax),
        (Bottleneck, Numbagg, Scipy, Astropy, Opencv, Pandas, Polars, Pyarrow),
    )
    for peer in peers
}


def load_peers(names: Iterable[str]) -> list[Peer]:
    """The named libraries, which must be installed."""
    for name in names:
        if name not in PEERS:
            raise ValueError(f"a peer must be one of {', '.join(PEERS)}, not {name!r}")
    return [PEERS[name]() for name in names]


def installed_peers(names: Iterable[str] = PEERS) -> list[Peer]:
    """Those of the named libraries that are installed and start."""
    peers = []
    for name in names:
        if importlib.util.find_spec(PEERS[name].package or name):
            try:
                peers.append(PEERS[name]())
            except Exception as error:  # It may need a GPU or a driver that is not here.
                warnings.warn(f"{name} is left out, as it does not start: {error}", stacklevel=2)
    return peers


def as_resident(peers: Iterable[Peer]) -> list[Peer]:
    """Copies of the peers that use a GPU, which keep their arrays there."""
    resident = [copy(peer) for peer in peers if peer.on_gpu]
    for peer in resident:
        peer.resident = True
    return resident
