"""The sample sort of long rows, tuned so that small ones reach each of its branches."""

import numpy as np
import pytest
from steering import ITEM_CLASSES, kernels, shapes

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
    SMALL |= {f"{name}.level.threads": 64, f"{name}.level.items": 4}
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
    names = [step.kernel for step in profile(gpusort.to_device(a, device), op=op)]
    return names[names.index("finish") + 1 :]


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "float64"])
@pytest.mark.parametrize(("length", "levels"), [(ONE_LEVEL, 1), (TWO_LEVELS, 2)])
def test_each_level(sampling, descending, dtype, length, levels):
    a = make((3, length), dtype)
    assert kernels(a, sampling()).count("scatter") == levels
    check(a, Resident(sampling()), descending=descending)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_pattern(sampling, pattern, dtype):
    check(make((2, TWO_LEVELS), dtype, pattern), Resident(sampling()))


@pytest.mark.parametrize("op", ["sort", "argsort"])
@pytest.mark.parametrize("pattern", ["random", "constant", "sorted"])
def test_the_finish_settles_even_and_equal_keys(sampling, pattern, op):
    device = sampling(bucket_fill=25, oversampling=32, bucket_ways=32)
    assert rounds(make(TWO_LEVELS, "int32", pattern), device, op) == ["segments"]


def test_frequent_keys_swell_no_bucket(sampling):
    device = sampling(bucket_fill=25, oversampling=32, bucket_ways=32)
    a = np.maximum(make(TWO_LEVELS, "int32", "random"), 0)
    assert rounds(a, device) == ["segments"]
    check(a, Resident(device))


def test_keys_that_equal_the_padding(sampling):
    a = np.full((2, TWO_LEVELS), 2**31 - 1, np.int32)
    a[1, ::7] = 5
    check(a, Resident(sampling()))


def test_unsettled_buckets_are_merged_in_a_second_round(sampling):
    device = sampling(bucket_fill=25, oversampling=32, bucket_ways=32)
    rng = np.random.default_rng(0)
    a = (rng.integers(400, size=TWO_LEVELS) << 40) + rng.integers(2**20, size=TWO_LEVELS)
    assert set(rounds(a, device)[1:]) == {"segments"}
    check(a, Resident(device))


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("in_place", [False, True])
def test_oversize_buckets_are_merged(sampling, dtype, in_place):
    device = sampling(bucket_fill=100, oversampling=1)
    a = make((2, TWO_LEVELS), dtype)
    assert "merge" in rounds(a, device)
    d = gpusort.to_device(a, device)
    want = np.take_along_axis(a, stable_order(a), -1)
    assert_identical(gpusort.sort(d, stable=True, out=d if in_place else None).numpy(), want)
    check(a, Resident(device))


def test_other_work_is_merged(sampling):
    assert "finish" not in kernels(make((ONE_LEVEL, 2)), sampling(), axis=0)
    assert "finish" not in kernels(make(100_000), sampling())  # Two levels are too few.
    assert "finish" not in kernels(make(ONE_LEVEL), sampling(fast_kernels=0))


def test_scratch_grows_by_at_most_a_quarter_and_a_tight_fit_is_merged(sampling):
    a = make(TWO_LEVELS, pattern="random")
    device = sampling(oversampling=8)
    d = gpusort.to_device(a, device)
    device.handle.release_memory()
    profile(d, dry_run=True)
    assert device.usage().peak_bytes <= 3.25 * a.nbytes

    tight = OpenDevice(find_device("vulkan"), memory_limit=int(3.2 * a.nbytes))
    tight.set_tuning(SMALL)
    assert_identical(gpusort.sort(gpusort.to_device(a, tight)).numpy(), np.sort(a))
