"""What people sort for: ranks, the order of a table, and distinct values."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import submit
from .._arrays.lexical import Lexical, split_keys
from .._arrays.ranks import METHODS, POLICIES, Distinct, Ranks
from .._arrays.request import INDICES, VALUES
from .._devices.listing import DeviceLike


def rankdata(
    a: ArrayLike | DeviceArray,
    method: str = "average",
    *,
    axis: SupportsIndex | None = None,
    nan_policy: str = "propagate",
    descending: bool | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return the rank of each element, from 1, as ``scipy.stats.rankdata`` does.

    Parameters
    ----------
    a : array_like or DeviceArray
        Of a dtype that has a kernel. NaT and masked elements count as NaN.
    method : {'average', 'min', 'max', 'dense', 'ordinal'}, optional
        Equal elements get the mean, the least or the greatest of their ranks; or one more than the
        next smaller element; or their own, in the order of their positions.
    axis : int or None, optional
        The axis to rank along. By default the array is flattened.
    nan_policy : {'propagate', 'omit', 'raise'}, optional
        A NaN makes its whole row NaN, or gets NaN itself and is otherwise ignored, or is a
        ValueError.
    descending : bool, optional
        Give the largest element rank 1.
    offsets, device
        As for `sort`. Ranks start at 1 in each ragged row.

    Returns
    -------
    ndarray or DeviceArray
        Of float64.

    Examples
    --------
    >>> gpusort.rankdata([40, 10, 30, 10])
    array([4. , 1.5, 3. , 1.5])
    """
    for name, given, known in ("method", method, METHODS), ("nan_policy", nan_policy, POLICIES):
        if not isinstance(given, str) or given not in known:
            raise ValueError(f"{name} must be one of {', '.join(known)}, not {given!r}")
    step = Ranks(method, nan_policy)
    return submit(
        VALUES | INDICES, a, axis, offsets=offsets, descending=descending, step=step, device=device
    )[0]


def lexsort(
    keys: ArrayLike | DeviceArray | Sequence[ArrayLike | DeviceArray],
    axis: SupportsIndex = -1,
    *,
    descending: bool | Sequence[bool] | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return the indices of a stable sort by several keys, as ``np.lexsort`` does.

    Parameters
    ----------
    keys : sequence of array_like or of DeviceArray, or one array of them
        Arrays of one shape and of any dtypes. The last is the primary key.
    axis : int, optional
        The axis to sort along.
    descending : bool or sequence of bool, optional
        For all the keys, or for each. NaN comes last in both directions.
    device : str or Device, optional
        As for `sort`.

    Returns
    -------
    ndarray or DeviceArray

    Examples
    --------
    >>> teams, scores = [1, 0, 1, 0], [5.0, 3.0, 8.0, 4.0]
    >>> gpusort.lexsort((scores, teams), descending=[True, False])
    array([3, 1, 2, 0])
    """
    each = split_keys(keys)
    if not each:
        raise TypeError("lexsort needs at least one key")
    flags = np.array(descending, bool)
    if flags.ndim and flags.shape != (len(each),):
        raise ValueError(f"descending must be one flag, or one for each of the {len(each)} keys")
    step = Lexical(flags.tolist() if flags.ndim else [bool(flags)] * len(each))
    return submit(INDICES, each[-1], axis, carried=tuple(each[:-1]), step=step, device=device)[0]


def unique(
    a: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    device: DeviceLike = None,
) -> Any:
    """Return the distinct elements in sorted order, as ``np.unique`` does with no axis.

    All NaNs are one, and so are both zeros. The first occurrence stands for each.

    Parameters
    ----------
    a : array_like
        A host array, which is flattened.
    return_index : bool, optional
        Also return where each first occurs in the flattened array.
    return_inverse : bool, optional
        Also return, in the shape of `a`, each element's place among the distinct ones.
    return_counts : bool, optional
        Also return how often each occurs.
    device : str or Device, optional
        As for `sort`.

    Returns
    -------
    ndarray, or a tuple of them if more is asked for

    Examples
    --------
    >>> gpusort.unique([30, 10, 30, 20], return_inverse=True)
    (array([10, 20, 30]), array([2, 0, 2, 1]))
    """
    step = Distinct((bool(return_index), bool(return_inverse), bool(return_counts)))
    writes = VALUES | INDICES if return_index or return_inverse else VALUES
    results = submit(writes, a, None, step=step, device=device)
    return results if any(step.wanted) else results[0]
