"""Groups by label."""

from functools import cached_property
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays.dispatch import host_container
from .._arrays.grouping import Grouping
from .._containers import Container
from .._containers.lists import with_exact_integers
from .._devices.listing import DeviceLike, device_name
from .._devices.opening import open_device
from .unique import unique

_MOST_GROUPS = 1 << 32  # The core's codes have 32 bits.


@final
class Groups:
    """The groups that some labels make. `groups` gives one, and ``by=`` takes it.

    Attributes
    ----------
    labels : ndarray, column or tuple of them
        Each group's label, in sorted order. With several arrays of labels, a tuple of one for each.
    counts : ndarray of intp
        The number of elements in each group.
    """

    __module__ = "gpusort"

    def __init__(self, grouping: Grouping, labels: Any) -> None:
        self._grouping = grouping
        self.labels = labels
        self.counts = np.diff(grouping.offsets)

    @cached_property
    def inverse(self) -> NDArray[np.intp]:
        """For each element, the position of its group in `labels`."""
        return self._grouping.inverse()

    def __len__(self) -> int:
        return len(self._grouping)

    def __repr__(self) -> str:
        return f"<{len(self)} groups of {len(self._grouping.codes)} elements>"


GroupsLike: TypeAlias = ArrayLike | Groups | None


def groups(*labels: ArrayLike, device: DeviceLike = None) -> Groups:
    """Group elements by their labels, once for any number of calls with ``by=``.

    The groups are those of `unique`, in its order, so NaN and missing labels come at the end.

    Parameters
    ----------
    *labels : array_like
        1-D host arrays or columns of one length, in any order. With several, the groups are the
        combinations that occur, and the first array is the primary one.
    device : str or Device, optional
        As for `sort`.

    Returns
    -------
    Groups

    Examples
    --------
    >>> towns = gpusort.groups(["Oslo", "Lima", "Oslo", "Lima", "Oslo"])
    >>> towns.labels, towns.counts
    (array(['Lima', 'Oslo'], dtype='<U4'), array([2, 3]))
    >>> gpusort.median([3, 20, 1, 22, 8], by=towns)
    array([21.,  3.])
    """
    if not labels:
        raise TypeError("groups needs at least one array of labels")
    if device_name(device).startswith("vulkan"):
        open_device(device)  # It has to exist, even for labels that need no sort.
    columns = [_as_column(it) for it in labels]
    if len(lengths := {it.shape[0] for it in columns}) > 1:
        raise ValueError(f"the arrays of labels must have one length, not {sorted(lengths)}")
    grouping, *others = (_encode(it.sort_keys(), device) for it in columns)
    for other in others:
        pairs = grouping.inverse().view(np.uintp) * len(other) + other.inverse().view(np.uintp)
        grouping = _encode(pairs, device)
    first_members = grouping.order[grouping.offsets[:-1]]
    found = tuple(it.take(first_members, 0) for it in columns)
    return Groups(grouping, found if others else found[0])


def grouping_for(by: GroupsLike) -> Grouping | None:
    """What a request takes for the `by` of a public function."""
    if by is None:
        return None
    return by._grouping if isinstance(by, Groups) else _encode(_as_column(by).sort_keys(), "cpu")


def _as_column(labels: Any) -> Container:
    column = host_container(with_exact_integers(labels), "labels")
    if len(column.shape) != 1:
        raise ValueError(f"labels must be 1-D, not of shape {column.shape}")
    return column


def _encode(keys: NDArray[Any], device: DeviceLike) -> Grouping:
    """Integers in a narrow range are codes as they are. All other keys are first numbered."""
    if keys.dtype.kind in "biu" and keys.size:
        least = keys.min()
        span = int(keys.max()) - int(least) + 1
        if span <= min(keys.size, _MOST_GROUPS):
            # The cast wraps both operands, which leaves their difference as it is.
            return Grouping(np.subtract(keys, least, dtype=np.uint32, casting="unsafe"), span)
    distinct, numbers = unique(keys, return_inverse=True, device=device)
    if len(distinct) > _MOST_GROUPS:
        raise ValueError(f"there may be at most 2**32 groups, not {len(distinct)}")
    return Grouping(numbers.astype(np.uint32), len(distinct))
