"""Other libraries' arrays: CUDA tensors beside torch and CuPy, and labelled arrays beside ndarrays.

A section that lacks its libraries is left out.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from statistics import geometric_mean
from typing import Any

import numpy as np
from support import Job, Session, library, main, show

import gpusort
from gpusort._support.table import Table, three_digits

LARGE = [(10**8 // length, length) for length in (10**3, 10**4, 10**5, 10**6)]
OPERATIONS = ["sort", "argsort", "sort_with_indices", "sort_by_key", "top_k", "median", "quantile"]
OPERATIONS += ["rankdata", "unique"]


def milliseconds(times: Sequence[float]) -> list[str]:
    return [three_digits(1e3 * it) for it in times]


def race(
    session: Session,
    title: str,
    shapes: Sequence[tuple[int, int]],
    ours: Callable[[Any], Sequence[Any]],
    peers: dict[str, Callable[[Any], Any]],
) -> None:
    """Time a CUDA tensor in and tensors out, beside the fastest peer."""
    torch, rows, ratios = session.cuda("torch"), [], []
    assert torch

    def as_tensors(x: Any) -> list[Any]:
        return [torch.library.from_dlpack(it) for it in ours(x)]

    for shape in shapes:
        x = torch.library.rand(session.shape(*shape), device="cuda")
        calls = [torch.finished(partial(it, x)) for it in (as_tensors, *peers.values())]
        seconds = session.seconds(*calls, on_gpu=True)
        ratios.append(min(seconds[1:]) / seconds[0])
        rows.append(["x".join(map(str, x.shape)), *milliseconds(seconds), f"{ratios[-1]:.2f}"])
    title += f" (ms): mean {geometric_mean(ratios):.2f}x, worst {min(ratios):.2f}x"
    show(Table(title, ["shape", "gpusort", *peers, "speed-up"], rows))


def tensors(session: Session) -> None:
    if not session.cuda("torch"):
        return
    torch = library("torch")
    x = torch.rand(100, 1000, device="cuda")
    assert torch.equal(torch.from_dlpack(gpusort.sort(x)), torch.sort(x).values)
    sizes = (10**4, 10**6, 3 * 10**6, 10**7, 3 * 10**7)
    small = [(size // n, n) for n in (10**3, 10**5) for size in sizes if size >= n]
    for title, shapes in ("10^8 keys", LARGE), ("fewer keys", small):
        title = f"sort_with_indices, {title}"
        race(session, title, shapes, gpusort.sort_with_indices, {"torch": torch.sort})


def medians(session: Session) -> None:
    if not session.cuda("torch"):
        return
    peers: dict[str, Callable[[Any], Any]] = {"torch": lambda x: x.median(1)}
    if cupy := library("cupy"):
        peers["cupy"] = lambda x: cupy.median(cupy.from_dlpack(x), 1)
    race(session, "median, 10^8 keys", LARGE, lambda x: [gpusort.median(x, 1)], peers)


def hand_over(session: Session) -> None:
    if not (torch := session.cuda("torch")):
        return
    rows = []
    for shape in (10, 1000), (10**4, 1000), (10**5, 1000), (100, 10**6):
        x = torch.library.rand(session.shape(*shape), device="cuda")
        whole, resident, copy = seconds = session.seconds(
            torch.finished(partial(lambda x: torch.library.from_dlpack(gpusort.sort(x)), x)),
            partial(gpusort.sort, gpusort.to_device(x)),
            torch.finished(partial(x.clone().copy_, x)),
            on_gpu=True,
        )
        rows.append(
            ["x".join(map(str, x.shape)), *milliseconds([*seconds, whole - resident - copy])]
        )
    header = ["shape", "tensor in and out", "resident", "one copy", "hand-over"]
    show(Table("What a sort of a CUDA tensor is made of (ms)", header, rows))


def containers(session: Session) -> None:
    def jobs(wrap: Callable[[Any], Any]) -> Iterator[Job]:
        for size, op in product((10**5, 10**6), OPERATIONS):
            plain = session.example(op, (size,))
            job = Job(op, wrap(plain.args[0]), *plain.args[1:], **plain.options)
            yield job.against(
                ndarray=partial(job.function, *plain.args, **job.options, device="cpu")
            )

    for name, maker in ("pandas", "Series"), ("xarray", "DataArray"), ("torch", "from_numpy"):
        if module := library(name):
            # The keyword spares pandas a copy, which might be aligned differently.
            wrap = partial(getattr(module, maker), **{"copy": False} if name == "pandas" else {})
            session.compare(f"{name}'s arrays, beside ndarrays", jobs(wrap))


def bfloat16(session: Session) -> None:
    if not (ml_dtypes := library("ml_dtypes")):
        return
    rows = []
    for shape, op in product([(128, 50_257), (10**4, 1000)], ("sort", "argsort", "top_k")):
        a = np.random.default_rng(0).standard_normal(session.shape(*shape))
        on_host = [a.astype(np.float16), a.astype(ml_dtypes.bfloat16)]
        resident = [gpusort.to_device(it, session.device) for it in on_host]
        rows.append([f"{op} {'x'.join(map(str, a.shape))}"])
        for arrays, device in (on_host, "cpu"), (resident, session.device):
            function = partial(getattr(gpusort, op), device=device)
            calls = [partial(function, it, *[10] * (op == "top_k")) for it in arrays]
            half, brain = session.seconds(*calls, on_gpu=device != "cpu")
            rows[-1].append(f"{brain / half:.2f}")
    show(Table("bfloat16's time relative to float16's", ["call", "CPU", "resident"], rows))


if __name__ == "__main__":
    main(__doc__, tensors, medians, hand_over, containers, bfloat16)
