"""Other libraries' arrays: CUDA tensors beside torch and CuPy, and labelled arrays beside ndarrays.

A section that lacks its libraries is left out.
"""

import importlib
import importlib.util
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from session import Session, main, show

import gpusort
from gpusort._support.table import Table, three_digits
from gpusort._support.timing import median_seconds, warm_up

LENGTHS = (10**3, 10**4, 10**5, 10**6)
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sort": gpusort.sort,
    "argsort": gpusort.argsort,
    "sort_with_indices": gpusort.sort_with_indices,
    "sort_by_key": lambda a, **options: gpusort.sort_by_key(a, a, **options),
    "top_k": lambda a, **options: gpusort.top_k(a, 10, **options),
    "median": gpusort.median,
    "quantile": partial(gpusort.quantile, q=0.9),
    "rankdata": gpusort.rankdata,
    "lexsort": lambda a, **options: gpusort.lexsort([a, a], **options),
    "unique": gpusort.unique,
}


def installed(name: str) -> Any:
    return importlib.util.find_spec(name) and importlib.import_module(name)


def cuda_torch() -> Any:
    torch = installed("torch")
    return torch if torch and torch.cuda.is_available() else None


def in_turns(
    calls: Sequence[Callable[[], object]], seconds: float = 0.1, turn: float = 0.002
) -> list[float]:
    """The median time of each call. They take turns, at least three."""
    rounds: list[list[float]] = []
    end = perf_counter() + seconds
    while len(rounds) < 3 or perf_counter() < end:
        rounds.append([median_seconds(call, turn) for call in calls])
    return list(map(statistics.median, zip(*rounds, strict=True)))


def finished(torch: Any, call: Callable[[], object]) -> Callable[[], object]:
    return lambda: (call(), torch.cuda.synchronize())


def ms(seconds: float) -> str:
    return three_digits(1e3 * seconds)


def race(
    session: Session,
    title: str,
    shapes: Sequence[tuple[int, int]],
    ours: Callable[[Any], Sequence[Any]],
    peers: dict[str, Callable[[Any], Any]],
) -> None:
    """A CUDA tensor in and tensors out, beside the fastest peer."""
    torch, rows, ratios = cuda_torch(), [], []

    def wrapped(x: Any) -> list[Any]:
        return [torch.from_dlpack(it) for it in ours(x)]

    for shape in shapes:
        x = torch.rand(session.case("sort", shape).shape, device="cuda")
        calls = [finished(torch, partial(it, x)) for it in (wrapped, *peers.values())]
        warm_up(calls[0], 0.1)
        seconds = in_turns(calls)
        ratios.append(min(seconds[1:]) / seconds[0])
        rows.append(["x".join(map(str, x.shape)), *map(ms, seconds), f"{ratios[-1]:.2f}"])
    title += f" (ms): mean {statistics.geometric_mean(ratios):.2f}x, worst {min(ratios):.2f}x"
    show(Table(title, ["shape", "gpusort", *peers, "speed-up"], rows))


def tensors(session: Session) -> None:
    if not (torch := cuda_torch()):
        return
    x = torch.rand(100, 1000, device="cuda")
    assert torch.equal(torch.from_dlpack(gpusort.sort(x)), torch.sort(x).values)
    large = [(10**8 // length, length) for length in LENGTHS]
    sizes = (10**4, 10**6, 3 * 10**6, 10**7, 3 * 10**7)
    small = [(size // length, length) for length in (10**3, 10**5) for size in sizes]
    for title, shapes in ("10^8 keys", large), ("Fewer keys", [it for it in small if it[0]]):
        title = f"sort_with_indices, {title}"
        race(session, title, shapes, gpusort.sort_with_indices, {"torch": torch.sort})


def medians(session: Session) -> None:
    if not (torch := cuda_torch()):
        return
    peers: dict[str, Callable[[Any], Any]] = {"torch": partial(torch.median, dim=1)}
    if cupy := installed("cupy"):
        peers["cupy"] = lambda x: cupy.median(cupy.from_dlpack(x), 1)
    shapes = [(10**8 // length, length) for length in LENGTHS]
    race(session, "median, 10^8 keys", shapes, lambda x: [gpusort.median(x, 1)], peers)


def hand_over(session: Session) -> None:
    if not (torch := cuda_torch()):
        return
    rows = []
    for shape in (10, 1000), (10**4, 1000), (10**5, 1000), (100, 10**6):
        x = torch.rand(session.case("sort", shape).shape, device="cuda")
        whole = partial(lambda x: torch.from_dlpack(gpusort.sort(x)), x)
        copy = partial(torch.empty_like(x).copy_, x)
        resident = partial(gpusort.sort, gpusort.to_device(x))
        calls: list[Callable[[], object]] = [
            finished(torch, whole),
            resident,
            finished(torch, copy),
        ]
        warm_up(calls[0], 0.1)
        # The turns are long, as each change between CUDA and Vulkan is part of the hand-over.
        seconds = in_turns(calls, seconds=0.5, turn=0.02)
        rest = seconds[0] - seconds[1] - seconds[2]
        rows.append(["x".join(map(str, x.shape)), *map(ms, [*seconds, rest])])
    header = ["shape", "tensor in and out", "resident", "one copy", "hand-over"]
    show(Table("What a sort of a CUDA tensor is made of (ms)", header, rows))


def containers(session: Session) -> None:
    makers = {"pandas": "Series", "xarray": "DataArray", "torch": "from_numpy"}
    makers = {name: maker for name, maker in makers.items() if installed(name)}
    rows = []
    for size in 10**5, 10**6:
        a = session.case("sort", (size,)).input()
        # The keyword spares pandas a copy, which might be aligned differently.
        options: dict[str, Any] = {"pandas": {"copy": False}}
        arrays = [getattr(installed(it), makers[it])(a, **options.get(it, {})) for it in makers]
        for name, function in FUNCTIONS.items():
            plain, *others = in_turns([partial(function, it, device="cpu") for it in (a, *arrays)])
            rows.append([f"{name} {a.size}", ms(plain), *(f"{it / plain:.2f}" for it in others)])
        if "torch" in makers:  # The others are no targets.
            targets = a.copy(), arrays[-1].clone()
            plain, other = in_turns([partial(gpusort.fill, it, 1) for it in targets])
            blanks = [""] * (len(makers) - 1)
            rows.append([f"fill {a.size}", ms(plain), *blanks, f"{other / plain:.2f}"])
    show(Table("Time relative to an ndarray's", ["call", "ndarray (ms)", *makers], rows))


def bfloat16(session: Session) -> None:
    if not (ml_dtypes := installed("ml_dtypes")):
        return
    rows = []
    for shape in (128, 50_257), (10**4, 1000):
        a = np.random.default_rng(0).standard_normal(session.case("sort", shape).shape)
        on_host = [a.astype(np.float16), a.astype(ml_dtypes.bfloat16)]
        resident = [gpusort.to_device(it, session.device) for it in on_host]
        for name in "sort", "argsort", "top_k":
            rows.append([f"{name} {'x'.join(map(str, a.shape))}"])
            for arrays, device in (on_host, "cpu"), (resident, session.device):
                calls = [partial(FUNCTIONS[name], it, device=device) for it in arrays]
                half, brain = in_turns(calls)
                rows[-1].append(f"{brain / half:.2f}")
    show(Table("bfloat16's time relative to float16's", ["call", "CPU", "resident"], rows))


if __name__ == "__main__":
    main(__doc__, tensors, medians, hand_over, containers, bfloat16)
