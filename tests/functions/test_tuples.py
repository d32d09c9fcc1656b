"""Keys of several words: fixed-width strings, and the slices that unique(axis=) compares."""

import numpy as np
import pytest

import gpusort

assert_equal = np.testing.assert_array_equal


def strings(dtype, pattern, count=3000):
    """Each pattern takes another course through the rounds of the sort."""
    rng = np.random.default_rng(0)
    top = 255 if "S" in dtype else 0x10FFFF
    codes = {
        "letters": lambda: rng.integers(97, 123, (count, 10)),
        "any code": lambda: rng.choice([0, 1, top // 2, top], (count, 9)),
        "shared prefix": lambda: np.c_[np.full((count, 70), 47), rng.integers(48, 51, (count, 30))],
        "repeats": lambda: rng.integers(1, 200, (40, 25))[rng.integers(40, size=count)],
        "rare differences": lambda: 65 + (rng.random((count, 150)) < 0.004),
        "prefixes of each other": lambda: (
            97 * np.tri(300, dtype=int)[rng.integers(300, size=count)]
        ),
        "equal": lambda: np.full((count, 3), 120),
    }[pattern]()
    native = codes.astype("u1" if "S" in dtype else "u4").view(f"{dtype[-1]}{codes.shape[1]}")
    return native[:, 0].astype(f"{dtype}{codes.shape[1]}")


def assert_unique_is_numpys(a, **options):
    want = np.unique(a, True, True, True, **options)
    for got_one, want_one in zip(gpusort.unique(a, True, True, True, **options), want, strict=True):
        assert_equal(got_one, want_one.reshape(got_one.shape), strict=True)
    assert_equal(gpusort.unique(ar=a, sorted=False, **options), want[0], strict=True)


@pytest.mark.parametrize("dtype", ["S", "<U", ">U"])
@pytest.mark.parametrize(
    "pattern",
    [
        *("letters", "any code", "shared prefix", "repeats", "rare differences"),
        *("prefixes of each other", "equal"),
    ],
)
def test_strings_are_in_numpys_order(dtype, pattern):
    for a in strings(dtype, pattern), strings(dtype, pattern)[:14:2]:
        assert_equal(gpusort.argsort(a), np.argsort(a, stable=True))
        assert_equal(gpusort.sort(a), np.sort(a), strict=True)
        assert_unique_is_numpys(a)


def test_strings_take_every_option(device, descending):
    a = strings("U", "repeats", 120).reshape(4, 30).T
    codes = np.unique(a, return_inverse=True)[1].reshape(a.shape)
    options = {"descending": descending, "device": device}
    for call in (
        lambda x: gpusort.argsort(x, 0, dtype=np.int32, **options),
        lambda x: gpusort.argsort(x[:, 0], offsets=[0, 7, 30], **options),
        lambda x: gpusort.lexsort(x, **options),
        lambda x: gpusort.rankdata(x, axis=1, **options),
        lambda x: gpusort.top_k(x[0], 2, device=device)[1],
        lambda x: gpusort.sort_by_key(x, codes, axis=None, **options)[1],
    ):
        assert_equal(call(a), call(codes), strict=True)
    assert_equal(gpusort.sort(a, 0, out=a), np.sort(a, 0))
    assert "NumPy" not in gpusort.explain(a, device="auto").reason


def test_strings_at_the_edges():
    for a in np.empty(0, "U3"), np.empty((2, 0), "S1"), np.array(["", ""]):
        assert_equal(gpusort.sort(a), a, strict=True)
        assert_unique_is_numpys(a)
    assert gpusort.argsort(np.array("a")).tolist() == [0]
    assert gpusort.quantile(["c", "a", "b"], 0.5, method="lower") == "b"
    with pytest.raises(TypeError, match="no arithmetic"):
        gpusort.median(["a"])
    with pytest.raises(np.exceptions.AxisError):
        gpusort.argsort(["a"], 1)
    for function in gpusort.sort, gpusort.unique:
        with pytest.raises(gpusort.DeviceError):
            function(np.array(["a"]), device="vulkan:77")


POOLS = {
    "bool": np.array([True, False]),
    "int8": np.int8([-128, -1, 0, 127]),
    "uint16": np.array([0, 256, 65535], ">u2"),
    "int64": np.array([-(2**63), -1, 0, 1, 2**63 - 1]),
    "float16": np.float16([-np.inf, -1, -0.0, 0, 2]),
    "float32": np.float32([-0.0, 0, 1e-45, np.inf, np.nan, -np.nan]),
    "float64": np.array([-0.0, 0, -1.5, 1, 1 + 2**-52, np.nan]),
    "time": np.array([5, -3, "NaT"], "m8[s]"),
    "text": np.array(["b", "", "ab"]),
    "complex": np.array([1j, 2, 0]),
}


@pytest.mark.parametrize("pool", POOLS)
@pytest.mark.parametrize("shape", [(500, 3), (60, 2, 2), (5, 70), (9, 1), (0, 2), (3, 0)], ids=str)
def test_distinct_slices_are_numpys(pool, shape):
    a = POOLS[pool][np.random.default_rng(0).integers(len(POOLS[pool]), size=shape)]
    for axis in 0, -1:
        assert_unique_is_numpys(a, axis=axis)
    if pool != "complex":
        assert_unique_is_numpys(a, equal_nan=False)


def test_distinct_slices_and_nans_of_a_masked_array():
    a = np.ma.masked_greater([[1, 70], [np.nan, 0], [1, 80], [1, 2], [np.nan, 0]], 50)
    rows, index, counts = gpusort.unique(a, True, False, True, 0)
    assert (index.tolist(), counts.tolist()) == ([3, 0, 1, 4], [1, 2, 1, 1])
    assert rows[:2].tolist() == [[1, 2], [1, None]]
    assert gpusort.unique(a, return_counts=True, equal_nan=False)[1].tolist() == [2, 3, 1, 1, 1, 2]


def test_unique_takes_its_array_under_one_of_two_names():
    assert gpusort.unique(a=[2, 1, 2], axis=0).tolist() == [1, 2]
    for options in {}, {"a": [1], "ar": [1]}:
        with pytest.raises(TypeError, match="one array"):
            gpusort.unique(**options)
