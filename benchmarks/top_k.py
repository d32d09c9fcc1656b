"""top_k of about 10^7 float32 elements, beside NumPy's argpartition and torch.topk."""

from collections.abc import Iterator
from itertools import product

from support import Job, Session, main


def jobs(session: Session) -> Iterator[Job]:
    for length, k in product((1000, 10**4, 10**5, 10**6), (10, 100)):
        a = session.array((10**7 // length, length))
        yield Job("top_k", a, min(k, a.shape[1]))


def one_thread(session: Session) -> None:
    session.compare("One thread: top_k", jobs(session), ["numpy"])


def resident(session: Session) -> None:
    session.compare("Resident: top_k", jobs(session), ["torch"], where="resident")


if __name__ == "__main__":
    main(__doc__, one_thread, resident)
