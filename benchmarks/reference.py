"""sort of the 36 reference shapes beside np.sort: float32, NumPy array in and out."""

import math
from dataclasses import replace
from itertools import zip_longest

from session import ReferenceShape, Session, main, reference_shapes, show

from gpusort.bench._contenders import Gpusort
from gpusort.bench._numpy import Numpy

LARGE = 10**7


def compare(session: Session, title: str, shapes: list[ReferenceShape]) -> None:
    cases = [session.case("sort", it.shape, it.axis) for it in shapes]
    report = session.run(cases, [Numpy(), Gpusort("cpu"), Gpusort(session.device)])
    table = report.table(resident=False, title=title)
    rows = [[*row, it.tvm_ms if it else ""] for row, it in zip_longest(table.rows, shapes)]
    show(replace(table, header=[*table.header, "TVM, on an unstated GPU"], rows=rows))


def small(session: Session) -> None:
    shapes = [it for it in reference_shapes() if math.prod(it.shape) < LARGE]
    compare(session, "Reference shapes of under 10^7 elements", shapes)


def large(session: Session) -> None:
    compare(session, "Reference shapes of 10^7 elements or more", reference_shapes(LARGE))


if __name__ == "__main__":
    main(__doc__, small, large)
