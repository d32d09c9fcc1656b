"""gpusort.bench knows ragged rows."""

import pytest

from gpusort.bench import compare
from gpusort.bench._cases import OPERATIONS

RAGGED = [op for op in OPERATIONS if op not in ("fill", "lexsort", "unique")]


def test_ragged_rows_are_checked_and_timed(device):
    report = compare(60, ops=RAGGED, offsets=[0, 0, 7, 40, 40, 60], devices=device, peers=[])
    times = report.seconds(resident=False)
    assert [case.op for case in times] == RAGGED
    assert all("numpy" in row and "in 5 rows" in case.label for case, row in times.items())
    assert not report.notes


@pytest.mark.parametrize(
    ("shape", "op", "message"),
    [(5, "sort", "end at 5"), ((2, 2), "sort", "must be 1-D"), (4, "fill", "takes no offsets")],
)
def test_offsets_that_do_not_suit(shape, op, message):
    with pytest.raises(ValueError, match=message):
        compare(shape, ops=op, offsets=[0, 4], devices="cpu", peers=[])
