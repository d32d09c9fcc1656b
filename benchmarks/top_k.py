"""top_k of float32 elements, beside NumPy's argpartition and torch.topk."""

from collections.abc import Iterator, Sequence
from itertools import product

from support import Job, Session, main

# Nearest neighbours, logits over two sizes of vocabulary, and retrieval.
GPU_SHAPES = [(10**5, 1000), (10**4, 10**4), (1024, 50_257), (64, 151_936), (100, 10**6)]
GPU_SHAPES += [(1, 10**8)]


def jobs(
    session: Session, shapes: Sequence[tuple[int, int]], ks: Sequence[int], pattern: str
) -> Iterator[Job]:
    for shape, k in product(shapes, ks):
        if k < shape[1]:
            a = session.array(shape, pattern=pattern)
            yield Job("top_k", a, min(k, a.shape[1])).noted(pattern)


def one_thread(session: Session) -> None:
    shapes = [(10**7 // length, length) for length in (1000, 10**4, 10**5, 10**6)]
    session.compare("One thread: top_k", jobs(session, shapes, (10, 100), "random"), ["numpy"])


def resident(session: Session) -> None:
    patterns = ["random"] if session.is_quick else ["random", "sorted", "few_values"]
    every = (job for it in patterns for job in jobs(session, GPU_SHAPES, (10, 100), it))
    session.compare("Resident: top_k, k up to 100", every, ["torch"], where="resident")


def resident_large_k(session: Session) -> None:
    every = jobs(session, GPU_SHAPES, (1000, 10**4, 10**6), "random")
    session.compare("Resident: top_k, k from 1,000", every, ["torch"], where="resident")


if __name__ == "__main__":
    main(__doc__, one_thread, resident, resident_large_k)
