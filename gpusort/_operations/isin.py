"""Whether elements are members of a set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays.array_kind import WithKernels
from .._arrays.casting import exactly_in, is_float
from .._arrays.checks import check_choice
from .._arrays.dispatch import submit
from .._arrays.request import VALUES
from .._arrays.searching import Comparison, Operand, operands_of
from .._containers import Container
from .._containers.comparing import in_one_set
from .._containers.lists import with_exact_integers
from .._devices.listing import DeviceLike
from .._support import numpys


def isin(
    element: ArrayLike,
    test_elements: ArrayLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
    device: DeviceLike = None,
) -> NDArray[np.bool_]:
    """Test whether each element is in a set, as ``np.isin`` does.

    Different dtypes are compared exactly, as by `searchsorted`. NaN, NaT and what is missing are in
    no set. Both arrays must be on the host.

    Parameters
    ----------
    element : array_like
        The elements to test, in any shape.
    test_elements : array_like
        The members of the set, in any shape and order.
    assume_unique : bool, optional
        Changes nothing.
    invert : bool, optional
        Test whether each element is not in the set.
    kind : {None, 'sort', 'table'}, optional
        Checked as by NumPy, which takes 'table' only for integers. It changes nothing: a set with
        a narrow range becomes a bitmap, and any other is sorted and searched.
    device : str, optional
        A named device must exist, but the CPU does the work.

    Returns
    -------
    ndarray of bool
        In the shape of `element`.

    Examples
    --------
    >>> gpusort.isin([[0, 2], [4, 6]], [1, 2, 4, 8])
    array([[False,  True],
           [ True, False]])
    """
    if kind is not None:
        check_choice("kind", kind, ("sort", "table"))
    element, test_elements = with_exact_integers(element), with_exact_integers(test_elements)
    test = IsIn(bool(invert), needs_integers=kind == "table")
    (found,) = submit(VALUES, element, -1, operation=test, operands=(test_elements,), device=device)
    return cast("NDArray[np.bool_]", found)


@dataclass
class IsIn(Comparison):
    invert: bool
    needs_integers: bool

    name = "isin"
    host_only = "not resident ones"

    def in_common_terms(self, pair: Sequence[Container]) -> Sequence[Container]:
        return in_one_set(pair)

    def why_on_cpu(self, request: WithKernels) -> str:
        return "only the CPU tests for membership"

    def with_kernel(self, request: WithKernels) -> tuple[Any, ...]:
        elements, members = self._arguments(request)
        found = np.zeros(elements.keys.shape, bool)
        if found.size and members.size:
            members = _without_nan(exactly_in(members, elements.keys.dtype))
        if found.size and members.size:
            request.operate("isin", [elements.keys.reshape(-1), members], [found.reshape(-1)])
        return (self._finish(found, elements),)

    def without_kernel(self, request: Any) -> tuple[Any, ...]:
        elements, members = self._arguments(request)
        return (self._finish(numpys.isin(elements.keys, members), elements),)

    def _arguments(self, request: Any) -> tuple[Operand, NDArray[Any]]:
        """The elements, and the members that are not missing as a 1-D array."""
        elements, (members, mask) = operands_of(request)
        if self.needs_integers and not {elements.keys.dtype.kind, members.dtype.kind} <= set("biu"):
            raise ValueError("The 'table' method is only supported for boolean or integer arrays")
        return elements, members.reshape(-1) if mask is None else members[~mask]

    def _finish(self, found: NDArray[np.bool_], elements: Operand) -> NDArray[np.bool_]:
        if elements.mask is not None:
            found &= ~elements.mask
        return np.logical_not(found, out=found) if self.invert else found


def _without_nan(x: NDArray[Any]) -> NDArray[Any]:
    if not is_float(x.dtype) and x.dtype.kind not in "mM":
        return x
    with np.errstate(invalid="ignore"):
        is_nan = np.isnan(x)
    return x[~is_nan] if is_nan.any() else x
