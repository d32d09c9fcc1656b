"""Ranks and distinct elements as last steps of a sort."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .array_kind import WithKernels
from .checks import INTP
from .no_kernel import NoKernel
from .request import Request, Step
from .resident import Resident

METHODS = ("average", "min", "max", "dense", "ordinal")  # In the order of gs_rank_method.
POLICIES = ("propagate", "omit", "raise")
_FLOAT64 = np.dtype(np.float64)


@dataclass(slots=True)
class Ranks(Step):
    method: str = "average"
    nan_policy: str = "propagate"

    def check(self, request: Request) -> None:
        if isinstance(request, NoKernel):
            raise TypeError(f"rankdata has no kernel for {request.obstacle}")

    def serve(self, request: WithKernels) -> tuple[Any]:
        if isinstance(request.a, np.ndarray):
            request.a = _with_nan(request) if np.ma.is_masked(request.a) else np.asarray(request.a)
        a, _, shape = request.find_rows()
        ranks = request.output(a, shape, _FLOAT64, "K")
        raises = self.nan_policy == "raise"
        fields = METHODS.index(self.method), self.nan_policy == "omit", bool(request.descending)
        if request.run_step(a, ranks, ("ranks", raises, fields)):
            raise ValueError("The input contains nan values, which nan_policy='raise' forbids")
        return (ranks,)


def _with_nan(request: WithKernels) -> Any:
    """An array in the same order as the masked input, with NaN or NaT in its masked places."""
    a = np.asarray(request.a)
    if a.dtype.kind in "iu" and a.itemsize == 8:  # No float holds them all.
        dense = replace(request, a=a, axis=None, descending=None, step=Ranks("dense"))
        a = dense.sort()[0].reshape(a.shape)
    elif a.dtype.kind in "biu":
        a = a.astype(np.promote_types(a.dtype, np.float32))
    return np.where(request.a.mask, np.array("NaT" if a.dtype.kind in "mM" else np.nan, a.dtype), a)


@dataclass(slots=True)
class Distinct(Step):
    """What ``np.unique`` computes."""

    wanted: tuple[bool, bool, bool] = (False, False, False)  # The index, inverse and counts.

    takes_masks = False

    def check(self, request: Request) -> None:
        if isinstance(request, Resident):
            raise TypeError("unique takes host arrays, as the size of its result is not known")

    def without_kernel(self, request: Request) -> tuple[Any, ...]:
        found = np.unique(request.a, *self.wanted)  # type: ignore[call-overload]
        return tuple(found) if any(self.wanted) else (found,)

    def serve(self, request: WithKernels) -> tuple[Any, ...]:
        self.check(request)
        given = request.a
        request.a = np.asarray(given)
        a = request.find_rows()[0]
        # Pages that are never written cost nothing, and are given back.
        values = np.empty(a.size, a.dtype.newbyteorder("="))
        index, inverse, counts = (np.empty(a.size, INTP) if it else None for it in self.wanted)
        count = request.run_step(a, (values, index, inverse, counts), ("unique", True, ()))
        for output in values, index, counts:
            if output is not None:
                output.resize(count, refcheck=False)
        values = values if a.dtype.isnative else values.byteswap().view(a.dtype)
        if type(given) not in (np.ndarray, np.memmap, np.matrix):
            values = np.ndarray.__array_wrap__(given, values)
        inverse = None if inverse is None else inverse.reshape(given.shape)
        return tuple(it for it in (values, index, inverse, counts) if it is not None)
