"""Ragged rows that stay on the GPU, beside CUB's segmented sort."""

from collections.abc import Callable, Iterator

import numpy as np
from cub_peer import Rows, beside_cub
from session import Session, main

from gpusort._testing.inputs import Array

# The number of rows, and how to draw their lengths.
DISTRIBUTIONS: dict[str, tuple[int, Callable[[np.random.Generator, int], Array]]] = {
    "Poisson, mean 16": (2**20, lambda rng, rows: rng.poisson(16, rows)),
    "uniform up to 2,000": (2**14, lambda rng, rows: rng.integers(2000, size=rows)),
    "lognormal (4, 2)": (2**16, lambda rng, rows: rng.lognormal(4, 2, rows).astype(int)),
    "Zipf (1.8)": (2**19, lambda rng, rows: np.minimum(rng.zipf(1.8, rows), 3 * 10**6)),
}


def cases(session: Session) -> Iterator[Rows]:
    rng = np.random.default_rng(0)
    for name, (rows, draw) in DISTRIBUTIONS.items():
        lengths = draw(rng, rows)
        size = session.case("sort", (int(lengths.sum()),)).size
        ends = np.cumsum(lengths)
        offsets = np.r_[0, ends[ends < size], size]
        label = f"{name}: {size:,} keys in {len(offsets) - 1:,} rows"
        yield Rows(label, rng.random(size, "float32"), offsets)


def cub(session: Session) -> None:
    beside_cub("Resident ragged rows, with int32 indices", cases(session), session.device)


if __name__ == "__main__":
    main(__doc__, cub)
