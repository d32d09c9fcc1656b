"""The CPU backend's scratch memory is bounded."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

MEASURE = """
    def resident(field):
        [line] = (line for line in open("/proc/self/status") if line.startswith(field))
        return int(line.split()[1]) * 1024

    gpusort.set_num_threads(2)
    a = np.empty({shape}, np.{dtype})
    np.random.default_rng(0).random(out=a, dtype=a.dtype)
    out = np.ones_like(a, np.intp if "{op}" == "argsort" else None)
    before = resident("VmRSS")
    gpusort.{op}(a, out=out, device="cpu")
    peak, kept = resident("VmHWM"), resident("VmRSS")
    gpusort.release_memory()
    print(peak - before, kept - before, resident("VmRSS") - before)
"""
MIB = 1 << 20
SLACK = 12 * MIB  # Each thread's buffers and stack, and huge pages.


@pytest.fixture
def extra_bytes(run_python):
    """At the peak of one call, after it, and after release_memory."""
    return lambda **fields: [*map(int, run_python(MEASURE.format(**fields)).split())]


@pytest.mark.parametrize("op", ["sort", "argsort"])
def test_a_batch_needs_a_few_rows_for_each_thread(extra_bytes, op):
    peak, _, _ = extra_bytes(op=op, shape=(40, 200_000), dtype="float32")
    assert peak < SLACK


@pytest.mark.parametrize(
    ("op", "dtype", "bytes_per_element"),
    [("sort", "float32", 4), ("argsort", "float32", 8), ("argsort", "float64", 8)],
)
def test_one_row_needs_one_copy_until_it_is_released(extra_bytes, op, dtype, bytes_per_element):
    peak, _, released = extra_bytes(op=op, shape=10**7, dtype=dtype)
    assert peak < bytes_per_element * 10**7 + SLACK
    assert released < SLACK


def test_a_large_scratch_is_not_kept(extra_bytes):
    _, kept, _ = extra_bytes(op="sort", shape=17 * 10**6, dtype="float64")
    assert kept < SLACK
