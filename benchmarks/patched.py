"""Other libraries' functions under gpusort.patch(), beside themselves without it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from support import Job, Session, library, main

import gpusort


def _job(name: str, function: Callable[..., Any], *args: Any) -> Job:
    def patched(*args: Any, device: Any) -> Any:
        with gpusort.patch():
            return function(*args)

    return Job(patched, *args).named(name).beside(unpatched=partial(function, *args))


def other_libraries(session: Session) -> None:
    def jobs() -> Iterator[Job]:
        x = session.array((2 * 10**6,), "float64")
        y = x + np.random.default_rng(1).random(x.size)
        if stats := library("scipy.stats"):
            yield _job("spearmanr", lambda x, y: stats.spearmanr(x, y).statistic, x, y)
        if metrics := library("sklearn.metrics"):
            yield _job("roc_auc_score", metrics.roc_auc_score, y > 1, x)
        if filters := library("skimage.filters"):
            image = session.array((1024, 1024))
            yield _job("skimage.filters.median, 3 x 3", filters.median, image)
            yield _job("skimage.filters.median, 7 x 7", filters.median, image, np.ones((7, 7)))

    session.compare("One thread: patched libraries", jobs())


def small_calls(session: Session) -> None:
    a, repeats = np.arange(10.0), 1000

    def sort_often() -> None:
        for _ in range(repeats):
            np.sort(a)

    [plain] = session.seconds(sort_often)
    with gpusort.patch():
        [patched] = session.seconds(sort_often)
    print(f"A small patched call takes {1e6 * (patched - plain) / repeats:.2f} us longer.")


if __name__ == "__main__":
    main(__doc__, other_libraries, small_calls)
