"""Random calls checked against NumPy, for trying gpusort on a device that it has never met."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._arrays.ranks import METHODS as RANK_METHODS
from .._devices.listing import DeviceLike, device_name
from .._operations.family import top_k
from .._operations.sorting import fill
from . import inputs, oracle, steps


@dataclass(frozen=True)
class Trial:
    """One random input and the choices for the calls on it. Its repr is enough to repeat it."""

    shape: tuple[int, ...]
    dtype: str
    pattern: str
    layout: str
    axis: int | None
    descending: bool
    resident: bool
    lengths: str | None  # Of the ragged rows into which the elements are cut, too.
    seed: int

    def run(self, device: DeviceLike) -> None:
        """Check every kind of call, or raise AssertionError."""
        a = inputs.make(self.shape, self.dtype, self.pattern, self.layout, self.seed)
        resident = self.resident and device_name(device).startswith("vulkan")
        where = oracle.Resident(device) if resident else device
        order = oracle.check(a, where, self.axis, self.descending)

        k = math.isqrt(order.shape[self.axis or 0])
        mode = "largest" if self.descending else "smallest"
        _, indices = oracle.call(top_k, where, a, k, axis=self.axis, mode=mode)
        oracle.assert_identical(indices, order.take(np.arange(k), self.axis or 0))

        method = RANK_METHODS[self.seed % len(RANK_METHODS)]
        steps.check_statistics(a, where, self.axis)
        steps.check_ranks(a, where, method, self.axis, descending=self.descending)
        primary = inputs.make(self.shape, "int32", "few_values", seed=self.seed)
        steps.check_lexsort([a, primary], where, self.axis or 0, [self.descending, False])
        steps.check_unique(a, device)

        if self.lengths:
            mean = a.size ** np.random.default_rng(self.seed).random()
            offsets = inputs.make_offsets(a.size, self.lengths, mean, self.seed)
            oracle.check_ragged(a.reshape(-1), offsets, where, self.descending, k)
            steps.check_statistics(a.reshape(-1), where, offsets=offsets)
            steps.check_ranks(a.reshape(-1), where, method, offsets=offsets)

        want = a.copy()
        want.fill(a.flat[0])
        fill(a, a.flat[0], device=device)
        oracle.assert_identical(a, want)


def trials(seed: int, most_elements: int) -> Iterator[Trial]:
    """An endless stream whose sizes spread evenly over the orders of magnitude."""
    rng = np.random.default_rng(seed)
    while True:
        ndim = int(rng.integers(1, 5))
        shares = rng.dirichlet(np.full(ndim, 0.5)) * rng.random()
        yield Trial(
            shape=tuple(int(most_elements**share) for share in shares),
            dtype=str(rng.choice(inputs.DTYPES)),
            pattern=str(rng.choice(list(inputs.PATTERNS))) if rng.random() < 0.5 else "awkward",
            layout=str(rng.choice(list(inputs.LAYOUTS))),
            axis=None if rng.random() < 0.1 else int(rng.integers(-ndim, ndim)),
            descending=bool(rng.integers(2)),
            resident=bool(rng.integers(2)),
            lengths=str(rng.choice(list(inputs.LENGTHS))) if rng.random() < 0.25 else None,
            seed=int(rng.integers(2**32)),
        )
