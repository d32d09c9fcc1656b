"""The README's jobs, each on one thread and beside every installed library that can do it."""

from dataclasses import replace

import numpy as np
from libraries import installed
from session import Session, main, show

from gpusort._testing.inputs import make_offsets
from gpusort.bench._cases import Case
from gpusort.bench._contenders import Gpusort
from gpusort.bench._numpy import Numpy
from gpusort.bench._peers import load_peers

PEERS = ("bottleneck", "numbagg", "scipy", "pandas", "polars", "pyarrow")


def in_groups(case: Case) -> Case:
    return replace(case, offsets=make_offsets(case.size, "poisson"))


def of_ids(case: Case, distinct: int) -> Case:
    rng = np.random.default_rng(0)
    ids = rng.choice(rng.integers(2**62, size=distinct), case.shape)
    return replace(case, pattern=f"of {distinct:,} ids", given=ids)


def jobs(session: Session) -> None:
    cases = [
        session.case("nanmedian", (25, 640, 640), 0, pattern="some_missing"),
        session.case("nanquantile", (1460, 60, 90), 0, pattern="some_missing"),
        session.case("rankdata", (1250, 3000), 1, "float64", "some_missing"),
        session.case("lexsort", (3 * 10**6,), 0, "float64"),
        of_ids(session.case("unique", (4 * 10**6,), 0, "int64"), 10**5),
        in_groups(session.case("sort", (3 * 10**6,))),
        session.case("top_k", (1000, 10**4)),
        session.case("argsort", (10**4, 1000)),
        session.case("sort", (10**4, 1000)),
    ]
    # numbagg takes seconds to compile, which a quick run can do without.
    names = [name for name in PEERS if name != "numbagg" or cases[0].size > 10**6]
    peers = load_peers(list(installed(*names)))
    report = session.run(cases, [Numpy(), *peers, Gpusort("cpu", threads=1)])
    show(report.table(False, title="One thread"))


if __name__ == "__main__":
    main(__doc__, jobs)
