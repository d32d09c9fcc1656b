"""Says where a call would run, and why."""

from dataclasses import dataclass
from typing import SupportsIndex

from numpy.typing import ArrayLike

from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import adopt
from .._arrays.lexical import Lexical
from .._arrays.quantiles import Quantiles
from .._arrays.ranks import Distinct, Ranks
from .._arrays.request import CONSTANT, INDICES, VALUES, Step
from .._devices.listing import DeviceLike

STATISTICS = ("median", "nanmedian", "quantile", "nanquantile", "percentile", "nanpercentile")
_STEPS: dict[str, Step] = {name: Quantiles(name) for name in STATISTICS}
_STEPS |= {"rankdata": Ranks(), "lexsort": Lexical(), "unique": Distinct()}
_WRITES = {
    "sort": VALUES,
    "argsort": INDICES,
    "lexsort": INDICES,
    "unique": VALUES,
    "fill": CONSTANT,
    **dict.fromkeys(("sort_with_indices", "sort_by_key", "top_k", "rankdata"), VALUES | INDICES),
    **dict.fromkeys(STATISTICS, VALUES),
}


@dataclass(frozen=True)
class Explanation:
    """Where a call would run.

    Attributes
    ----------
    device : str
        A device's id.
    reason : str
        Why, in words.
    tuning : str
        Where a Vulkan device's tuning comes from.
    """

    device: str
    reason: str
    tuning: str = ""


def explain(
    a: ArrayLike | DeviceArray,
    axis: SupportsIndex | None = -1,
    *,
    op: str = "sort",
    k: SupportsIndex | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> Explanation:
    """Say where a call would run now, and why, without making it or changing any later choice.

    Parameters
    ----------
    a, axis, offsets, device
        As for `sort`. For ``'lexsort'``, `a` is one of the keys.
    op : str, optional
        The name of the function in question.
    k : int, optional
        For ``'top_k'``. By default, the whole row.

    Returns
    -------
    Explanation
        With the id of the device in ``device``, and a sentence in ``reason``.

    Examples
    --------
    >>> gpusort.explain([3, 1, 2], device="auto").reason
    'the array is small'
    """
    if op not in _WRITES:
        raise ValueError(f"op must be one of {', '.join(_WRITES)}, not {op!r}")
    if k is not None and op != "top_k":
        raise ValueError(f"k is for op='top_k', not for {op!r}")
    if offsets is not None and op in ("lexsort", "unique"):
        raise ValueError(f"{op} takes no offsets")
    axis = None if op == "unique" else axis
    request = adopt(_WRITES[op], a, axis, k=k, offsets=offsets, step=_STEPS.get(op), device=device)
    gpu, reason = request.explain()
    return (
        Explanation(gpu.info.id, reason, gpu.tuning_source) if gpu else Explanation("cpu", reason)
    )
