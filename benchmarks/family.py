"""sort_with_indices, top_k and the quantiles, on about 10^7 float32 elements."""

from itertools import product

from session import Session, main, show

from gpusort._support.table import Table, three_digits
from gpusort.bench._cases import Case
from gpusort.bench._contenders import Gpusort
from gpusort.bench._numpy import Numpy

ROW_LENGTHS = (1000, 10**4, 10**5, 10**6)


def in_rows(session: Session, op: str, length: int, k: int = 10) -> Case:
    return session.case(op, (10**7 // length, length), k=k)


def top_k_cases(session: Session) -> list[Case]:
    return [in_rows(session, "top_k", *it) for it in product(ROW_LENGTHS, (10, 100))]


def beside_numpy(session: Session, title: str, cases: list[Case]) -> None:
    report = session.run(cases, [Numpy(), Gpusort("cpu", threads=1)])
    show(report.table(False, title=f"One thread: {title}"))


def beside_torch(session: Session, title: str, cases: list[Case]) -> None:
    torch = [peer for peer in session.peers(resident=True) if peer.name == "torch"]
    report = session.run(cases, [*torch, Gpusort(session.device, resident=True)])
    show(report.table(True, title=f"Resident: {title}"))


def with_indices(session: Session) -> None:
    pairs = [
        [in_rows(session, op, n) for op in ("argsort", "sort_with_indices")] for n in ROW_LENGTHS
    ]
    contenders = [Gpusort("cpu", threads=1), Gpusort(session.device, resident=True)]
    report = session.run([case for pair in pairs for case in pair], contenders)
    rows = []
    for (alone, both), contender in product(pairs, contenders):
        times = report.seconds(contender.resident)
        seconds = times[both][contender.name]
        ratio = seconds / times[alone][contender.name]
        rows.append([both.label, contender.name, three_digits(1e3 * seconds), f"{ratio:.2f}"])
    show(Table("Values with indices", ["case", "where", "ms", "relative to argsort"], rows))
    beside_torch(session, "values with indices", [both for _, both in pairs])


def top_k_cpu(session: Session) -> None:
    beside_numpy(session, "top_k beside argpartition and a sort", top_k_cases(session))


def top_k_resident(session: Session) -> None:
    beside_torch(session, "top_k", top_k_cases(session))


def image_stack(session: Session) -> None:
    cases = [
        session.case(op, (25, 640, 640), 0, pattern="some_missing")
        for op in ("nanmedian", "nanquantile")
    ]
    beside_numpy(session, "a stack of images with 1% NaN", cases)


def quantiles(session: Session) -> None:
    lengths = (5, 100, 10**4, 10**6, 10**7)
    cases = [in_rows(session, *it) for it in product(("median", "quantile"), lengths)]
    cases += [session.case(op, (100,)) for op in ("median", "quantile")]
    beside_numpy(session, "medians and quantiles", cases)


if __name__ == "__main__":
    main(__doc__, with_indices, top_k_cpu, top_k_resident, image_stack, quantiles)
