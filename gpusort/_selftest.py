"""Random calls checked against NumPy, for trying gpusort on a device that it has never met."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ._catalog import OPERATIONS
from ._devices.listing import DeviceLike, device_name
from ._testing import inputs, oracle


@dataclass(frozen=True)
class Trial:
    """One random input and the choices for the calls on it. Its repr is enough to repeat it."""

    shape: tuple[int, ...]
    dtype: str
    pattern: str
    layout: str
    axis: int | None
    resident: bool
    lengths: str | None  # Of the ragged rows into which the elements are cut, too.
    seed: int

    def run(self, device: DeviceLike) -> None:
        """Check a call of every function, or raise AssertionError."""
        a = inputs.make(self.shape, self.dtype, self.pattern, self.layout, self.seed)
        resident = self.resident and device_name(device).startswith("vulkan")
        where = oracle.Resident(device) if resident else device
        before, rng = a.copy(), np.random.default_rng(self.seed)
        for operation in OPERATIONS.values():
            if a.dtype.kind not in operation.dtype_kinds:
                continue
            operation.verify(where, operation.draw(a, self.axis, rng))
            if self.lengths and operation.takes("offsets"):
                mean = a.size ** rng.random()
                offsets = inputs.make_offsets(a.size, self.lengths, mean, self.seed)
                on_flat = operation.draw(a.reshape(-1), 0, rng)
                operation.verify(where, on_flat.on_ragged_rows(offsets))
        oracle.assert_identical(a, before)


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
            resident=bool(rng.integers(2)),
            lengths=str(rng.choice(list(inputs.LENGTHS))) if rng.random() < 0.25 else None,
            seed=int(rng.integers(2**32)),
        )
