"""What the contract requires, computed with any NumPy 2, and checks that raise AssertionError."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays.device_array import DeviceArray
from .._devices.listing import DeviceLike
from .._operations.creation import to_device
from .._operations.sort_by_key import sort_by_key
from .._operations.sorting import argsort, sort
from .._operations.top_k import top_k
from .inputs import Array, bits_of


@dataclass(frozen=True)
class Resident:
    """In place of a device: run on DeviceArrays there, and copy the results back."""

    device: DeviceLike = "vulkan"


def call(
    function: Callable[..., Any], where: DeviceLike | Resident, *args: Any, **options: Any
) -> Any:
    """Call one of gpusort's functions with NumPy arrays in and out, whatever `where` is."""
    if not isinstance(where, Resident):
        return function(*args, device=where, **options)
    moved = _moved(args, where.device)
    if options.get("offsets") is not None:
        options["offsets"] = to_device(options["offsets"], where.device)
    result = function(*moved, **options)
    return result.numpy() if isinstance(result, DeviceArray) else tuple(r.numpy() for r in result)


def _moved(x: Any, device: DeviceLike) -> Any:
    if isinstance(x, tuple):
        return tuple(_moved(it, device) for it in x)
    return to_device(x, device) if isinstance(x, np.ndarray) else x


def in_native_order(a: Array) -> Array:
    """The same elements in the host's byte order, NaN payloads intact."""
    return a if a.dtype.isnative else a.byteswap().view(a.dtype.newbyteorder())


def stable_order(a: Array, axis: int | None = -1, descending: bool = False) -> Array:
    """The indices of a stable sort that puts NaN and NaT last in both directions."""
    keys = in_native_order(a)
    if descending and keys.dtype.kind in "biu":
        keys = ~keys
    elif descending:
        keys = -(keys if keys.dtype.kind == "f" else keys.view("m8[s]"))  # NaN and NaT stay so.
    return np.argsort(keys, axis, kind="stable")


def assert_identical(got: Array, want: Array) -> None:
    """Require the same dtype, shape and bits."""
    np.testing.assert_equal((got.dtype, got.shape), (want.dtype, want.shape))
    if not np.array_equal(bits_of(got), bits_of(want)):  # Far quicker than the report below.
        np.testing.assert_array_equal(bits_of(got), bits_of(want))


def assert_equivalent(got: Array, want: Array, axis: int | None = -1) -> None:
    """As `assert_identical`, but zeros may change places along `axis`, and so may NaNs."""
    if want.dtype.kind == "f" and not np.array_equal(bits_of(got), bits_of(want)):
        with np.errstate(invalid="ignore"):
            np.testing.assert_array_equal(got, want, strict=True)
        got, want = np.sort(bits_of(got), axis), np.sort(bits_of(want), axis)
    assert_identical(got, want)


def check(
    a: Array, where: DeviceLike | Resident, axis: int | None = -1, descending: bool = False
) -> Array:
    """Require that sort, stable sort and argsort are right, and `a` unchanged. Return the order."""
    before = a.copy()
    order = stable_order(before, axis, descending)
    values = np.take_along_axis(before, order, axis)
    if isinstance(where, Resident):
        values = in_native_order(values)
    options = {"axis": axis, "descending": descending}
    assert_identical(call(argsort, where, a, **options), order)
    assert_identical(call(sort, where, a, stable=True, **options), values)
    assert_equivalent(call(sort, where, a, **options), values, axis)
    assert_identical(a, before)
    return order


def ragged_order(a: Array, offsets: Array, descending: bool = False) -> Array:
    """As `stable_order`, for ragged rows."""
    order = stable_order(a, 0, descending)
    rows = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets).astype(np.intp))
    return order[np.argsort(rows[order], kind="stable")]


def kept_places(offsets: Array, k: int) -> Array:
    """A mask of the first `k` places of each ragged row."""
    bounds = offsets.astype(np.intp)
    return np.arange(bounds[-1]) - np.repeat(bounds[:-1], np.diff(bounds)) < k


def check_ragged(
    a: Array, offsets: Array, where: DeviceLike | Resident, descending: bool = False, k: int = 3
) -> None:
    """Require that each function that takes offsets is right, and `a` unchanged."""
    before = a.copy()
    order = ragged_order(before, offsets, descending)
    values = (in_native_order(before) if isinstance(where, Resident) else before)[order]
    options = {"offsets": offsets, "descending": descending}
    assert_identical(call(argsort, where, a, **options), order)
    for got in call(sort_by_key, where, a, a, **options):
        assert_identical(got, values)

    unstable = call(sort, where, a, **options)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(unstable, values, strict=True)
    got_bits, want_bits = (it[ragged_order(it, offsets)] for it in map(bits_of, (unstable, values)))
    assert_identical(got_bits, want_bits)

    mode = "largest" if descending else "smallest"
    first = call(top_k, where, a, k, mode=mode, offsets=offsets)
    for got, want in zip(first, (values, order), strict=True):
        assert_identical(got, want[kept_places(offsets, k)])
    assert_identical(a, before)
