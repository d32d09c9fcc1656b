"""gpusort.bench knows ragged rows."""

import pytest

from gpusort._catalog import OPERATIONS
from gpusort.bench import compare


def test_ragged_rows_are_checked_and_timed(device):
    report = compare(60, ops="all", offsets=[0, 0, 7, 40, 40, 60], devices=device, peers=[])
    times = report.seconds(resident=False)
    assert [it.op for it in times] == [op for op, it in OPERATIONS.items() if it.takes("offsets")]
    assert all("in 5 rows" in case.label for case in times)
    assert all("numpy" in row for case, row in times.items() if case.op in ("top_k", "quantile"))
    assert not report.notes


@pytest.mark.parametrize(
    ("shape", "op", "message"),
    [(5, "sort", "end at 5"), ((2, 2), "sort", "must be 1-D"), (4, "fill", "takes no offsets")],
)
def test_offsets_that_do_not_suit(shape, op, message):
    with pytest.raises(ValueError, match=message):
        compare(shape, ops=op, offsets=[0, 4], devices="cpu", peers=[])
