"""The sample sort of long rows, tuned so that small ones reach each of its branches."""

import numpy as np
import pytest
from steering import ITEM_CLASSES, dispatches, kernels, shapes

import gpusort
from gpusort._devices.listing import find_device
from gpusort._devices.vulkan import OpenDevice
from gpusort._testing.inputs import PATTERNS, make
from gpusort._testing.oracle import Resident, assert_identical, check, stable_order
from gpusort._tuner.profile import profile

pytestmark = pytest.mark.vulkan

# Buckets hold 224 keys on average, 448 at most in the finish, and 256 in a merge-path tile.
SMALL = shapes(64, 4) | {"bucket_ways": 16, "bucket_fill": 50, "oversampling": 16}
for name in ITEM_CLASSES:
    SMALL |= {f"{name}.sampled_row": 1, f"{name}.sampled_work": 0}
    SMALL |= {f"{name}.split.threads": 64, f"{name}.split.items": 4}
    SMALL |= {f"{name}.finish.threads": 64, f"{name}.finish.items": 7}
ONE_LEVEL, TWO_LEVELS = 3001, 40_003


@pytest.fixture
def sampling(opened):
    """Returns the device with that tuning, changed as given."""
    device, defaults = opened

    def tune(**changes):
        device.set_tuning(defaults | SMALL | changes)
        return device

    if "finish" not in kernels(make(ONE_LEVEL), tune()):
        pytest.skip("this device runs only the baseline kernels")
    return tune


def rounds(a, device, op="sort"):
    """The kernels that ran after the finish."""
    names = kernels(a, device, function=getattr(gpusort, op), dry_run=False)
    return names[names.index("finish") + 1 :]


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "float64"])
@pytest.mark.parametrize(("length", "levels"), [(ONE_LEVEL, 1), (TWO_LEVELS, 2)])
def test_each_level(sampling, descending, dtype, length, levels):
    a = make((3, length), dtype)
    assert kernels(a, sampling()).count("split") == levels
    check(a, Resident(sampling()), descending=descending)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_pattern(sampling, pattern, dtype):
    check(make((2, TWO_LEVELS), dtype, pattern), Resident(sampling()))


@pytest.mark.parametrize("op", ["sort", "argsort"])
@pytest.mark.parametrize("pattern", ["random", "constant", "sorted"])
def test_even_and_equal_keys_swell_no_bucket(sampling, pattern, op):
    device = sampling(bucket_fill=25, oversampling=32, bucket_ways=32)
    assert rounds(make(TWO_LEVELS, "int32", pattern), device, op) == []


def test_frequent_keys_swell_no_bucket(sampling):
    device = sampling(bucket_fill=25, oversampling=32, bucket_ways=32)
    a = np.maximum(make(TWO_LEVELS, "int32", "random"), 0)
    assert rounds(a, device) == []
    check(a, Resident(device))


def test_keys_that_equal_the_padding(sampling):
    a = np.full((2, TWO_LEVELS), 2**31 - 1, np.int32)
    a[1, ::7] = 5
    check(a, Resident(sampling()))


def test_the_finish_merges_buckets_that_do_not_settle(sampling):
    device = sampling(bucket_fill=25, oversampling=32, bucket_ways=32)
    rng = np.random.default_rng(0)
    a = (rng.integers(400, size=TWO_LEVELS) << 40) + rng.integers(2**20, size=TWO_LEVELS)
    assert rounds(a, device) == []
    check(a, Resident(device))


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("in_place", [False, True])
def test_oversize_buckets_are_merged(sampling, dtype, in_place):
    device = sampling(bucket_fill=100, oversampling=1)
    a = make((2, TWO_LEVELS), dtype)
    assert {"collect", "segments", "merge"} <= set(rounds(a, device))
    d = gpusort.to_device(a, device)
    want = np.take_along_axis(a, stable_order(a), -1)
    assert_identical(gpusort.sort(d, stable=True, out=d if in_place else None).numpy(), want)
    check(a, Resident(device))


def test_other_work_is_merged(sampling):
    assert "finish" not in kernels(make(400), sampling())  # Two buckets are too few.
    assert "finish" not in kernels(make(100_000), sampling())  # Two levels are too few.
    assert "finish" not in kernels(make(ONE_LEVEL), sampling(fast_kernels=0))


def test_a_bucket_of_many_pieces_and_many_tasks(sampling):
    device = sampling(**{"key32.split.threads": 32, "key32.split.items": 2, "bucket_ways": 32})
    for pattern in "random", "nearly_sorted":
        a = make(TWO_LEVELS, "int32", pattern)
        assert "bucket_spans" in kernels(a, device)
        assert_identical(gpusort.sort(gpusort.to_device(a, device)).numpy(), np.sort(a))


@pytest.mark.parametrize(("length", "threads"), [(ONE_LEVEL, [32]), (25_000, [128])])
def test_a_split_widens_to_save_a_level(sampling, length, threads):
    device = sampling(**{f"{name}.split.threads": 32 for name in ITEM_CLASSES}, bucket_ways=128)
    a = make((2, length))
    steps = dispatches(a, device)
    assert [step.threads for step in steps if step.kernel == "split"] == threads
    check(a, Resident(device))


def test_scratch_grows_by_at_most_a_quarter(sampling):
    shapes = {"key32.split.items": 16, "key32.finish.threads": 128, "key32.finish.items": 15}
    device = sampling(**shapes, bucket_fill=33, oversampling=32)
    a = make(2**17, pattern="random")
    d = gpusort.to_device(a, device)
    device.handle.release_memory()
    assert profile(lambda: gpusort.sort(d))[-1].kernel == "finish"
    input_and_output = 2 * a.nbytes
    assert a.nbytes < device.usage().peak_bytes - input_and_output <= 1.25 * a.nbytes


def test_a_tight_fit_is_merged(sampling):
    a = make(TWO_LEVELS, pattern="random")
    tight = OpenDevice(find_device("vulkan"), memory_limit=int(3.2 * a.nbytes))
    tight.set_tuning(SMALL)
    assert_identical(gpusort.sort(gpusort.to_device(a, tight)).numpy(), np.sort(a))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_rows_of_another_axis_are_transposed_and_sampled(sampling, dtype):
    a = make((2, ONE_LEVEL, 3), dtype)
    names = kernels(a, sampling(), axis=1)
    assert (names[:2], names[-2:]) == (["transpose", "sample"], ["finish", "transpose"])
    check(a, Resident(sampling()), axis=1)


def test_rows_of_another_axis_in_place_with_oversize_buckets(sampling):
    a = make((TWO_LEVELS, 2))
    d = gpusort.to_device(a, sampling(bucket_fill=100, oversampling=1))
    assert "collect" in [step.kernel for step in profile(lambda: gpusort.sort(d, 0))]
    want = np.take_along_axis(a, stable_order(a, 0), 0)
    assert_identical(gpusort.sort(d, 0, stable=True, out=d).numpy(), want)


@pytest.mark.parametrize("copies", [20, 100, 600])
def test_copies_of_keys_that_lie_far_apart(sampling, copies):
    """Each key's copies fall in one bin of the finish, which then counts them again by index."""
    keys = np.random.default_rng(0).integers(TWO_LEVELS // copies, size=TWO_LEVELS, dtype=np.int32)
    check(np.stack([keys, np.sort(keys)]) << 16, Resident(sampling()))
