"""Turns a user's choices into cases and contenders."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .._devices.listing import Device, device_name
from .._devices.listing import devices as list_devices
from .._extension import core
from ._cases import OPERATIONS, RAGGED_OPERATIONS, Case
from ._contenders import Contender, Gpusort
from ._numpy import Numpy
from ._peers import load_peers
from ._report import Report
from ._runner import Runner

_DEFAULT_SHAPES = [(1000,), (1_000_000,), (100_000, 32), (10_000, 1000), (100, 30_000)]


def compare(
    inputs: Any = None,
    *,
    axes: int | Sequence[int] = -1,
    dtypes: DTypeLike | Sequence[DTypeLike] = "float32",
    ops: str | Sequence[str] = "sort",
    offsets: ArrayLike | None = None,
    devices: str | Device | Sequence[str | Device] | None = None,
    peers: str | Sequence[str] | None = None,
    progress: bool = True,
) -> Report:
    """Check gpusort's results against NumPy's, and time it beside NumPy and other libraries.

    Parameters
    ----------
    inputs : shape or ndarray, or a list of them, optional
        A shape stands for uniform random data. By default five shapes of up to 10**7 elements.
    axes : int or sequence of int, optional
        The axes to sort along.
    dtypes : data-type or sequence of them, optional
        The dtypes of the random data. An array keeps its own.
    ops : str or sequence of str, optional
        The names of gpusort's functions, or "all". top_k takes 10, the quantiles are the 0.1,
        0.5 and 0.9, ranks are averages that omit NaN, and unique gives the inverse. sort_by_key
        carries, and lexsort first orders by, integers of 16 values.
    offsets : array_like of int, optional
        They cut each input, which must be 1-D, into ragged rows. NumPy is then timed in a loop.
    devices : str or Device, or a sequence of them, optional
        By default the CPU and the best Vulkan device. A Vulkan device is timed both from host to
        host and with its arrays resident.
    peers : str or sequence of str, optional
        Any of torch, cupy, jax, bottleneck, numbagg, scipy, pandas, polars and pyarrow. By
        default those that are installed. Each is timed on the functions that it has.
    progress : bool, optional
        Whether to draw a progress bar.

    Returns
    -------
    Report

    Examples
    --------
    >>> report = gpusort.bench.compare((100, 1000), axes=[0, 1], devices="cpu", peers=[])
    >>> len(report.measurements)
    4
    """
    if inputs is None:
        inputs = _DEFAULT_SHAPES
    if "all" in _each(ops):
        ops = OPERATIONS if offsets is None else RAGGED_OPERATIONS
    cases = [
        case if offsets is None else replace(case, offsets=np.asarray(offsets))
        for op, source in product(_each(ops), inputs if isinstance(inputs, list) else [inputs])
        for axis in _each(axes)
        for case in _cases(op, source, axis, _each(dtypes))
    ]
    if not cases:
        raise ValueError("there is nothing to compare: inputs, axes, dtypes or ops is empty")
    if devices is None:
        devices = ["cpu", "vulkan"] if any(it.usable for it in list_devices()[1:]) else ["cpu"]
    names = [device_name(device) for device in _each(devices)]
    contenders: list[Contender] = [Numpy(), Numpy(stable=True), *map(Gpusort, names)]
    contenders += [Gpusort(name, resident=True) for name in names if name.startswith("vulkan")]
    contenders += load_peers(None if peers is None else _each(peers))
    return Runner(progress).run(cases, contenders)


def _each(choices: Any) -> list[Any]:
    return list(choices) if isinstance(choices, list | tuple | range) else [choices]


def _cases(op: str, source: Any, axis: int, dtypes: list[Any]) -> list[Case]:
    is_array = hasattr(source, "__array__") and not np.isscalar(source)
    given = np.asarray(source) if is_array else None
    for dtype in map(np.dtype, dtypes if given is None else [given.dtype]):
        if not core.has_kernel(dtype):
            raise TypeError(f"gpusort has no kernel to time for dtype {dtype}")
    if given is not None:
        return [Case(op, given.shape, axis, given.dtype.name, "given", given=given)]
    shape = tuple(map(operator.index, _each(source)))
    return [Case(op, shape, axis, np.dtype(dtype).name) for dtype in dtypes]
