"""Looks for inputs on which the CPU backend is slow: patterns, dtypes, lengths and layouts.

Each table shows its worst rows and the mean of all. To hold both libraries to AVX2, see cpu.py.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product

from support import ALL_THREADS, Job, Session, main
from support.patterns import IN_RUNS, PATTERNS, TIED

import gpusort
from gpusort._testing.inputs import Array

DTYPES = ("float32", "float64", "int32", "int64")
SHORT = (2, 8, 32, 100, 300)
LONG = (1000, 4096, 20_000, 10**5, 10**6)
KEYS_IN_A_JOB = 200_000
SHOWN = 8


def grid(
    session: Session, ops: Iterable[str], patterns: Iterable[str], lengths: Iterable[int]
) -> Iterator[Job]:
    shapes = dict.fromkeys(session.shape(max(1, KEYS_IN_A_JOB // n), n) for n in lengths)
    dtypes = DTYPES[:1] if session.is_quick else DTYPES
    for op, dtype, name, (rows, length) in product(ops, dtypes, patterns, shapes):
        k = [min(10, length // 2)] * (op == "top_k")
        yield Job(op, PATTERNS[name]((rows, length), dtype), *k).noted(name)


def with_input(job: Job, a: Array) -> partial[object]:
    return partial(job.function, a, *job.args[1:], device="cpu")


def against_random(job: Job) -> Job:
    a = job.args[0]
    return job.against(random=with_input(job, PATTERNS["random"](a.shape, a.dtype)))


def repeats(session: Session) -> None:
    for op in ("sort", "argsort"):
        jobs = grid(session, [op], TIED, LONG)
        session.compare(f"Repeated keys: {op}", jobs, ["numpy"], worst=SHOWN)


def runs(session: Session) -> None:
    jobs = grid(session, ["argsort"], IN_RUNS, LONG[1:])
    session.compare("Rows of a few runs", jobs, ["numpy stable"], worst=SHOWN)


def short_ties(session: Session) -> None:
    jobs = map(against_random, grid(session, ["argsort", "top_k"], TIED, SHORT))
    session.compare("Short rows with ties, beside random ones", jobs, worst=SHOWN)


def long_top_k(session: Session) -> None:
    jobs = map(against_random, grid(session, ["top_k"], [*TIED, "rising"], LONG))
    session.compare("top_k of tied or rising rows, beside random ones", jobs, worst=SHOWN)


def other_axes(session: Session) -> None:
    across = (Job("top_k", session.array((200_000, 64), dtype), 100, axis=0) for dtype in DTYPES)
    jobs = (job.against(transpose=with_input(job, job.args[0].T.copy())) for job in across)
    session.compare("top_k along the first axis, beside its contiguous transpose", jobs)
    middle = (
        session.example(op, (KEYS_IN_A_JOB // (length * last), length, last), 1, dtype)
        for op, dtype, length, last in product(
            ("sort", "argsort"), ("uint8", *DTYPES), (2, 3, 32, 300, 5000), (2, 3)
        )
    )
    session.compare("A middle axis before a short one", middle, ["numpy"], worst=SHOWN)


def all_threads(session: Session) -> None:
    def jobs() -> Iterator[Job]:
        job = session.example("sort", (10**6, 100), 0).noted("beside 100x1000000")
        yield job.against(yardstick=with_input(job, session.array((100, 10**6))))
        a = session.array((10, 10**6))
        into_old = partial(gpusort.sort, a, out=a.copy(), device="cpu")
        yield Job("sort", a).noted("beside out=").against(yardstick=into_old)
        a = session.array((10**4, 10**4))
        argsort = partial(gpusort.argsort, a, device="cpu")
        yield Job("sort_by_key", a, a.copy()).noted("beside argsort").against(yardstick=argsort)

    session.compare("All threads", jobs(), threads=ALL_THREADS)


def small_calls(session: Session) -> None:
    a = session.array((30,))
    jobs = [Job("sort", a, out=a.copy()).noted("with out="), Job("top_k", a, 5)]
    plain = partial(gpusort.sort, a)
    session.compare("Small calls", (job.against(sort=plain) for job in jobs), where="default")


def sweep(session: Session) -> None:
    for op, peer in ("sort", "numpy"), ("argsort", "numpy"), ("argsort", "numpy stable"):
        jobs = grid(session, [op], PATTERNS, SHORT + LONG)
        session.compare(f"Every pattern and length: {op}", jobs, [peer], worst=SHOWN)


if __name__ == "__main__":
    one_thread = (repeats, runs, short_ties, long_top_k, other_axes, small_calls, sweep)
    main(__doc__, *one_thread, all_threads)
