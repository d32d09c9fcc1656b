"""Whole jobs on one thread, each beside every installed library that people use for it."""

from collections.abc import Iterator

import numpy as np
from support import Job, Session, main

from gpusort._testing.inputs import make_offsets

PEERS = ("numpy", "bottleneck", "numbagg", "scipy", "pandas", "polars", "pyarrow")


def jobs(session: Session) -> Iterator[Job]:
    yield session.example("nanmedian", (25, 640, 640), 0, pattern="some_missing")
    yield session.example("nanquantile", (1460, 60, 90), 0, pattern="some_missing")
    yield session.example("rankdata", (1250, 3000), 1, "float64", "some_missing")
    yield session.example("lexsort", (3 * 10**6,), 0, "float64")
    rng = np.random.default_rng(0)
    ids = rng.choice(rng.integers(2**62, size=10**5), session.size(4 * 10**6))
    yield Job("unique", ids, return_inverse=True)
    a = session.array((3 * 10**6,))
    yield Job("sort", a, offsets=make_offsets(a.size, "poisson")).noted("in ragged rows")
    yield session.example("top_k", (1000, 10**4))


def whole_jobs(session: Session) -> None:
    session.compare("Whole jobs on one thread", jobs(session), PEERS)


if __name__ == "__main__":
    main(__doc__, whole_jobs)
