"""Turns a user's choices into cases and contenders."""

import operator
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, DTypeLike

from .._catalog import OPERATIONS
from .._devices.listing import Device, device_name
from .._devices.listing import devices as list_devices
from .._extension import core
from .._support.progress import Progress
from .._testing.inputs import Array, make
from ._contenders import Contender, Gpusort
from ._examples import example
from ._jobs import Job
from ._numpy import Numpy, StableNumpy
from ._peers import as_resident, installed_peers, load_peers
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
    """Check gpusort's results, and time it beside NumPy and other libraries.

    Parameters
    ----------
    inputs : shape or ndarray, or a list of them, optional
        A shape stands for uniform random data. By default five shapes of up to 10**7 elements.
    axes : int or sequence of int, optional
        The axes to sort along.
    dtypes : data-type or sequence of them, optional
        The dtypes of the random data. An array keeps its own.
    ops : str or sequence of str, optional
        The names of gpusort's functions, or "all". Each is called in a typical way: for
        example top_k takes 10, the quantiles are the 0.1, 0.5 and 0.9, and unique gives the
        inverse.
    offsets : array_like of int, optional
        They cut each input, which must be 1-D, into ragged rows. NumPy is then timed in a loop.
    devices : str or Device, or a sequence of them, optional
        By default the CPU and the best Vulkan device. A Vulkan device is timed both from host to
        host and with its arrays resident.
    peers : str or sequence of str, optional
        Any of torch, cupy, jax, bottleneck, numbagg, scipy, astropy, opencv, pandas, polars and
        pyarrow. By default those that are installed. Each is timed on the functions that it has.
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
    sources = [
        source
        for given in (inputs if isinstance(inputs, list) else [inputs])
        for source in _sources(given, _each(dtypes))
    ]
    if "all" in _each(ops):
        choices = [
            (op, source, axis)
            for (op, description), source, axis in product(OPERATIONS.items(), sources, _each(axes))
            if source.dtype.kind.replace("V", "f") in description.dtype_kinds  # V is bfloat16.
            and (offsets is None or description.takes("offsets"))
        ]
    else:
        choices = list(product(_each(ops), sources, _each(axes)))
    if not choices:
        raise ValueError("there is nothing to compare: inputs, axes, dtypes or ops is empty")
    for op, source, axis in choices:
        if op not in OPERATIONS:
            raise ValueError(f"op must be one of {', '.join(OPERATIONS)}, not {op!r}")
        normalize_axis_index(axis, len(source.shape))
    contenders = _contenders(devices, peers)

    def jobs(bar: Progress) -> Iterator[Job]:
        for done, (op, source, axis) in enumerate(choices):
            bounds = None if offsets is None else np.asarray(offsets)
            job = example(op, source.array(), axis, source.pattern, bounds)
            bar.show(done / len(choices), job.case.label)
            yield job

    with Progress(progress) as bar:
        return Runner().run(jobs(bar), contenders)


class _Source(NamedTuple):
    """The user's array, or the description of a random one, which is made only when needed."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    given: Array | None = None

    @property
    def pattern(self) -> str:
        return "random" if self.given is None else "given"

    def array(self) -> Array:
        return make(self.shape, self.dtype, "random") if self.given is None else self.given


def _each(choices: Any) -> list[Any]:
    return list(choices) if isinstance(choices, list | tuple | range) else [choices]


def _sources(given: Any, dtypes: list[Any]) -> list[_Source]:
    if hasattr(given, "__array__") and not np.isscalar(given):
        a = np.asarray(given)
        sources = [_Source(a.shape, a.dtype, a)]
    else:
        shape = tuple(map(operator.index, _each(given)))
        sources = [_Source(shape, np.dtype(dtype)) for dtype in dtypes]
    for source in sources:
        if not core.has_kernel(source.dtype):
            raise TypeError(f"gpusort has no kernel to time for dtype {source.dtype}")
        if min(source.shape, default=0) < 1:
            raise ValueError(f"a shape needs one or more positive lengths, not {source.shape}")
    return sources


def _contenders(devices: Any, peer_names: Any) -> list[Contender]:
    if devices is None:
        devices = ["cpu", "vulkan"] if any(it.usable for it in list_devices()[1:]) else ["cpu"]
    names = [device_name(device) for device in _each(devices)]
    ours = [Gpusort(name) for name in names]
    ours += [Gpusort(name, resident=True) for name in names if name.startswith("vulkan")]
    peers = installed_peers() if peer_names is None else load_peers(_each(peer_names))
    return [Numpy(), StableNumpy(), *ours, *peers, *as_resident(peers)]
