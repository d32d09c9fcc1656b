"""The one generator of inputs: a dtype, a pattern of values and a layout in memory."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]

INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
FLOATS = ("float16", "float32", "float64")
TIMES = ("datetime64[ns]", "timedelta64[s]")
DTYPES = ("bool", *INTEGERS, *FLOATS, *TIMES)


def bits_of(a: Array) -> Array:
    """A view of the elements as unsigned integers."""
    return a.view(np.dtype(f"u{a.itemsize}").newbyteorder(a.dtype.byteorder))


def lengths_around(*sizes: int) -> list[int]:
    """Each size, with its two neighbours."""
    return sorted({size + step for size in sizes for step in (-1, 0, 1)})


def extremes(dtype: DType) -> Array:
    """Zeros, limits and NaT; for floats, subnormals, infinities and NaNs of either sign too."""
    sign = 1 << (8 * dtype.itemsize - 1)
    magnitudes = [0, 1, sign - 1]
    if dtype.kind == "f":
        infinity = int(bits_of(np.array(np.inf, dtype)))
        quiet_nan = int(bits_of(np.array(np.nan, dtype)))
        magnitudes += [infinity - 1, infinity, infinity + 1, quiet_nan]
    return _from_bits(np.array(magnitudes + [sign | m for m in magnitudes], np.uint64), dtype)


def _from_bits(bits: Array, dtype: DType) -> Array:
    return (bits & 1 if dtype.kind == "b" else bits).astype(f"u{dtype.itemsize}").view(dtype)


def _any_bits(rng: Generator, size: int, dtype: DType) -> Array:
    return _from_bits(
        rng.integers(256**dtype.itemsize, size=size, dtype=f"u{dtype.itemsize}"), dtype
    )


def _random(rng: Generator, size: int, dtype: DType) -> Array:
    if dtype.kind != "f":
        return _any_bits(rng, size, dtype)
    return rng.random(size, np.promote_types(dtype, np.float32)).astype(dtype, copy=False)


def _awkward(rng: Generator, size: int, dtype: DType) -> Array:
    repeated = np.concatenate([extremes(dtype), _any_bits(rng, 8, dtype)])
    return np.where(rng.random(size) < 0.5, rng.choice(repeated, size), _any_bits(rng, size, dtype))


def _few_values(rng: Generator, size: int, dtype: DType) -> Array:
    return _random(rng, 16, dtype)[rng.integers(16, size=size, dtype=np.uint8)]


def _constant(rng: Generator, size: int, dtype: DType) -> Array:
    return np.repeat(_random(rng, 1, dtype), size)


def _sorted(rng: Generator, size: int, dtype: DType) -> Array:
    return np.sort(_random(rng, size, dtype))


def _reversed(rng: Generator, size: int, dtype: DType) -> Array:
    return _sorted(rng, size, dtype)[::-1].copy()


def _nearly_sorted(rng: Generator, size: int, dtype: DType) -> Array:
    a = _sorted(rng, size, dtype)
    strays = rng.integers(size, size=math.ceil(size / 100))
    a[strays] = _random(rng, strays.size, dtype)
    return a


def _organ_pipe(rng: Generator, size: int, dtype: DType) -> Array:
    a = _sorted(rng, size, dtype)
    return np.concatenate([a[::2], a[1::2][::-1]])


def _sawtooth(rng: Generator, size: int, dtype: DType) -> Array:
    return np.resize(_sorted(rng, math.isqrt(size) + 1, dtype), size)


def _some_missing(rng: Generator, size: int, dtype: DType) -> Array:
    a = _random(rng, size, dtype)
    if dtype.kind in "fmM":
        a[rng.random(size) < 0.01] = np.nan if dtype.kind == "f" else "NaT"
    return a


def _shared_high_bits(rng: Generator, size: int, dtype: DType) -> Array:
    low = bits_of(_any_bits(rng, size, dtype)) >> (4 * dtype.itemsize)
    return _from_bits(low | (0x40 << (8 * dtype.itemsize - 8)), dtype)


def _shared_low_bits(rng: Generator, size: int, dtype: DType) -> Array:
    return _from_bits(bits_of(_any_bits(rng, size, dtype)) << (4 * dtype.itemsize), dtype)


def _clusters(rng: Generator, size: int, dtype: DType) -> Array:
    centres = bits_of(_few_values(rng, size, dtype))
    return _from_bits(centres ^ rng.integers(256, size=size, dtype=np.uint8), dtype)


PATTERNS: dict[str, Callable[[Generator, int, DType], Array]] = {
    "awkward": _awkward,  # Any bits at all, with many ties and extremes.
    "random": _random,  # Uniform: over [0, 1) for floats, else over the dtype's range.
    "few_values": _few_values,
    "constant": _constant,
    "sorted": _sorted,
    "reversed": _reversed,
    "nearly_sorted": _nearly_sorted,
    "organ_pipe": _organ_pipe,
    "sawtooth": _sawtooth,
    "some_missing": _some_missing,
    "shared_high_bits": _shared_high_bits,
    "shared_low_bits": _shared_low_bits,
    "clusters": _clusters,
}


def _copied_into(view: Array, a: Array) -> Array:
    bits_of(view)[...] = bits_of(a)
    return view


def _stepped(a: Array) -> Array:
    wider = np.zeros([2 * n + 1 for n in a.shape], a.dtype)
    return _copied_into(wider[(slice(1, None, 2),) * a.ndim], a)


def _window(a: Array) -> Array:
    wider = np.zeros([n + 3 for n in a.shape], a.dtype)
    return _copied_into(wider[(slice(1, -2),) * a.ndim], a)


def _unaligned(a: Array) -> Array:
    return _copied_into(np.zeros(a.nbytes + 1, np.uint8)[1:].view(a.dtype).reshape(a.shape), a)


def _record_field(a: Array) -> Array:
    return _copied_into(np.zeros(a.shape, [("pad", "u1"), ("key", a.dtype)])["key"], a)


# Each gives a writable copy with the same values.
LAYOUTS: dict[str, Callable[[Array], Array]] = {
    "c": lambda a: a.copy("C"),
    "fortran": lambda a: a.copy("F"),
    "rotated_axes": lambda a: np.moveaxis(np.moveaxis(a, 0, -1).copy(), -1, 0),
    "backwards": lambda a: np.flip(np.flip(a).copy()),
    "stepped": _stepped,
    "window": _window,
    "swapped": lambda a: _copied_into(np.empty(a.shape, a.dtype.newbyteorder()), a),
    "unaligned": _unaligned,
    "record_field": _record_field,
}


def make(
    shape: int | tuple[int, ...],
    dtype: DTypeLike = "float32",
    pattern: str = "awkward",
    layout: str = "c",
    seed: int = 0,
) -> Array:
    """An array of at least one axis; the same arguments always give the same one."""
    size = math.prod(np.atleast_1d(shape).tolist())
    a = PATTERNS[pattern](np.random.default_rng(seed), size, np.dtype(dtype)).reshape(shape)
    return a if layout == "c" else LAYOUTS[layout](a)


# Each draws the lengths of ragged rows, of very roughly the given mean.
LENGTHS: dict[str, Callable[[Generator, int, float], Array]] = {
    "poisson": lambda rng, rows, mean: rng.poisson(mean, rows),
    "uniform": lambda rng, rows, mean: rng.integers(int(2 * mean) + 1, size=rows),
    "lognormal": lambda rng, rows, mean: rng.lognormal(math.log(mean) - 2, 2, rows).astype(int),
    "zipf": lambda rng, rows, mean: np.minimum(rng.zipf(1.8, rows), int(rows * mean)),
    "mostly_empty": lambda rng, rows, mean: (
        rng.poisson(100 * mean, rows) * (rng.random(rows) < 0.01)
    ),
}


def make_offsets(size: int, lengths: str = "lognormal", mean: float = 30, seed: int = 0) -> Array:
    """Offsets that cut `size` elements into rows. The last row takes whatever the others leave."""
    rows = math.ceil(size / mean)
    ends = np.cumsum(LENGTHS[lengths](np.random.default_rng(seed), rows, mean))
    return np.concatenate([[0], np.minimum(ends, size), [size]]).astype(np.intp)
