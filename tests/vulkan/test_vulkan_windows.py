"""Each of the GPU's methods for windows gives the CPU's bits.

tests/windows/ holds the CPU to a brute-force reference, and runs its small arrays on the GPU too,
where they all get the method of bands. Here the tuning steers the plan. A software driver takes
about a second to compile a pipeline, so cases share pipelines, and only a GPU gets every dtype.
"""

import itertools

import numpy as np
import pytest

import gpusort
from gpusort._devices.listing import find_device
from gpusort._devices.vulkan import OpenDevice
from gpusort._testing.inputs import make
from gpusort._testing.oracle import assert_identical
from gpusort._tuner.profile import profile

pytestmark = pytest.mark.vulkan

MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]
DTYPES = ["float32", "uint16", "float64", "int32", "int8", "float16", "uint64", "m8[s]"]
STEERING = {
    "window_network": {"window.specialized_outputs": 0},
    "window_bitsets": {
        "window.specialized_outputs": 0,
        "window.network_words": 0,
        "window.band_cost": 1 << 20,
    },
    "band_search": {"window.specialized_outputs": 1 << 31},
}


def tiles(threads, items):
    """Tuning that leaves the bitsets one shape of tile."""
    sizes = {"threads": threads, "items": items}
    return {f"window.tile{number}.{it}": sizes[it] for number in range(6) for it in sizes}


def check(device, kernel, function, a, *args, **options):
    """Compare a resident call with the CPU's, and return the kernels that it ran."""
    resident, results = gpusort.to_device(a, device), []
    steps = profile(lambda: results.append(function(resident, *args, **options)))
    kernels = [step.kernel for step in steps]
    assert kernel in kernels if kernel else not kernels
    assert_identical(results[0].numpy(), function(a, *args, **options, device="cpu"))
    return kernels


def awkward(shape, dtype, seed=0):
    """Many ties, the dtype's extremes and both zeros; and in the first third, some NaN or NaT."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    pool = rng.integers(100, size=60).astype(dtype)
    if dtype.kind == "f":
        pool[:12] = [-0.0, 0.0, np.inf, -np.inf, -1.5, 0.1] * 2
    elif dtype.kind in "iu":
        pool[:12] = [np.iinfo(dtype).max, np.iinfo(dtype).min] * 6
    a = rng.choice(pool, shape)
    if dtype.kind in "fm":
        start = a.reshape(-1)[: a.size // 3]
        start[rng.random(start.size) < 0.1] = "NaT" if dtype.kind == "m" else -np.nan
    return a


@pytest.fixture
def dtypes(opened, request):
    """One dtype for each variant of the kernels on a software driver, and all on a real GPU."""
    if opened[0].info.kind != "software":
        return DTYPES
    return ["float32" if request.node.callspec.params["tuned"] else "uint16"]


def check_borders(device, kernel, a, size):
    """Every mode and origin leaves a window's cells and rank, and so its pipeline, the same."""
    for number in range(len(MODES)):
        mode = [MODES[(number + axis) % len(MODES)] for axis in range(a.ndim)]
        origin = [(number + axis) % side - side // 2 for axis, side in enumerate(size)]
        options = {"size": size, "mode": mode, "origin": origin}
        check(device, kernel, gpusort.median_filter, a, cval=7, **options)
        check(device, kernel, gpusort.median_filter, a, cval=np.nan, nan_policy="omit", **options)


def test_network(tuned, dtypes):
    device = tuned(STEERING["window_network"] | {"window.network.items": 2})
    holes = np.array([[0, 1, 0], [1, 0, 1], [1, 1, 0]], bool)[:, :, None]
    for dtype in dtypes:
        check_borders(device, "window_network", awkward((23, 140), dtype), (2, 3))
        channels = awkward((30, 40, 3), dtype)
        check(device, "window_network", gpusort.rank_filter, channels, 1, footprint=holes)
        for min_periods in 1, 3, 4:
            options = {"axis": 0, "min_periods": min_periods}
            check(device, "window_network", gpusort.rolling_median, channels, 4, **options)


@pytest.mark.parametrize("cells", [1, 2, 3, 8, 9, 17, 25, 32, 33, 48, 64])
def test_networks_of_any_size(opened, cells):
    device, defaults = opened
    if device.info.kind == "software" and cells not in (1, 17):
        pytest.skip("so many pipelines need a real GPU")
    device.set_tuning(defaults | STEERING["window_network"] | {"window.band_cost": 1 << 20})
    footprint = np.arange(cells + 1) != cells // 2  # The hole rules out bitsets.
    a = make(3000, "int32", "random")
    for rank in cells // 3, -1:
        check(device, "window_network", gpusort.rank_filter, a, rank, footprint=footprint)


def test_bitsets_of_images_and_volumes(tuned, dtypes):
    device = tuned(STEERING["window_bitsets"] | tiles(64, 7))
    for dtype in dtypes:
        check_borders(device, "window_bitsets", awkward((31, 40), dtype), (5, 8))
        # The same kernel serves windows longer than their axes, and with other axes between.
        check_borders(device, "window_bitsets", awkward((2, 3, 1), dtype), (9, 1, 6))
        image = awkward((7, 9), dtype)
        for rank in 0, 17, -1:
            check(device, "window_bitsets", gpusort.rank_filter, image, rank, 19)
    check_borders(device, "window_bitsets", awkward((9, 8, 10), dtypes[-1]), (2, 3, 4))


def check_rolling(device, kernel, a, window):
    for axis, min_periods in (0, 1), (-1, None), (-1, window // 2):
        span = {"window": window, "axis": axis, "min_periods": min_periods}
        check(device, kernel, gpusort.rolling_median, a, **span, center=axis == 0)
        check(device, kernel, gpusort.rolling_quantile, a, [0, 0.3, 1], **span, method="hazen")
        for method, descending in ("average", False), ("min", True), ("max", False):
            options = {"method": method, "descending": descending}
            check(device, kernel, gpusort.rolling_rank, a, **span, **options)


def test_bitsets_of_series(tuned, dtypes):
    # Pairs then take several batches.
    device = tuned(STEERING["window_bitsets"] | tiles(32, 8) | {"window.scratch_bytes": 1 << 14})
    for dtype in dtypes:
        check_rolling(device, "window_bitsets", awkward((3, 700), dtype), 70)


def test_bitsets_of_wide_keys(opened):
    device, defaults = opened
    device.set_tuning(defaults | STEERING["window_bitsets"] | tiles(32, 8))
    # The greatest integer has the same key as a cell that is cut off.
    check_rolling(device, "window_bitsets", awkward((2, 500), "uint64"), 33)


def test_bands(tuned, dtypes):
    device = tuned(STEERING["band_search"] | {"window.scratch_bytes": 1 << 17})
    rng = np.random.default_rng(0)
    for dtype in dtypes:
        check_borders(device, "band_search", awkward((30, 20), dtype), (13, 4))
        check_rolling(device, "band_search", awkward((2, 1100), dtype), 150)
        footprint = rng.random((3, 1, 4, 2, 5)) < 0.5
        a = awkward((5, 2, 6, 3, 9), dtype)
        check(device, "band_search", gpusort.percentile_filter, a, 30, footprint=footprint)


def test_bands_of_a_tile_with_several_sections(opened):
    device, defaults = opened
    device.set_tuning(defaults)
    a = awkward(12_000, "float32")
    kernels = check(device, "band_search", gpusort.rolling_median, a, 9001, min_periods=1)
    assert kernels.count("band_sets") == 2


def test_quantiles_whose_picks_take_several_tables(opened):
    device, defaults = opened
    device.set_tuning(defaults)
    if device.info.kind == "software":
        pytest.skip("a million picks need a real GPU")
    a, q = awkward(30_000, "float32"), np.linspace(0, 1, 100)
    check(device, "band_search", gpusort.rolling_quantile, a, q, 20_000, min_periods=1)


def test_a_window_beyond_the_devices_memory_is_served_by_the_cpu():
    device = OpenDevice(find_device("vulkan"), memory_limit=1 << 19)
    check(device, None, gpusort.median_filter, make(30, "float32"), 100_001)


@pytest.mark.parametrize("mode", MODES)
def test_host_arrays_stream_in_pieces_with_halos(opened, mode):
    device, defaults = opened
    device.set_tuning(defaults | {"batch_bytes": 1024})
    image = awkward((61, 70), "float32")
    for a, origin in (image, (-1, 1)), (image.T[::-1].astype(">f4"), (1, -2)):
        options = {"size": (3, 4), "mode": mode, "origin": origin, "nan_policy": "omit"}
        got = gpusort.median_filter(a, **options, device=device)
        assert_identical(got, gpusort.median_filter(a, **options, device="cpu"))


def test_an_array_larger_than_the_devices_memory():
    limit = 1 << 17
    device = OpenDevice(find_device("vulkan"), memory_limit=limit)
    a = awkward(limit // 4 + 99, "float32")
    options = {"q": [0.25, 0.5], "window": 9, "center": True, "method": "lower"}
    device.set_tuning(STEERING["band_search"])
    got = gpusort.rolling_quantile(a, **options, device=device)
    assert_identical(got, gpusort.rolling_quantile(a, **options, device="cpu"))
    assert 0 < device.usage().peak_bytes <= limit


def test_default_plans_of_large_arrays(opened):
    device, defaults = opened
    if device.info.kind == "software":
        pytest.skip("large arrays need a real GPU")
    device.set_tuning(defaults)
    sizes = {3: "window_network", 15: "window_bitsets", 101: "band_search"}
    for (size, kernel), dtype in itertools.product(sizes.items(), DTYPES[:3]):
        check(device, kernel, gpusort.median_filter, make((1500, 2001), dtype), size)
        check(device, kernel, gpusort.rolling_median, make(3 * 10**6, dtype), size**2 // 2)
