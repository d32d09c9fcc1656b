"""gpusort.dask gives what the in-memory calls give, by each of its routes."""

import numpy as np
import pytest

from gpusort._testing.inputs import DTYPES, PATTERNS, extremes, make
from gpusort._testing.oracle import assert_identical, in_native_order

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

import gpusort.dask  # noqa: E402

CALLS = [("sort", {}), ("sort", {"stable": True}), ("argsort", {})]
# The limit on a chunk's size, and the number of chunks in a row.
ROUTES = {"short": ("1MiB", 5), "one exchange": (1, 5), "three exchanges": (1, 19)}


@pytest.fixture(autouse=True)
def every_row_is_long():
    with dask.config.set({"array.chunk-size": 1, "scheduler": "sync"}):
        yield


@pytest.fixture(params=ROUTES)
def parts(request):
    limit, count = ROUTES[request.param]
    with dask.config.set({"array.chunk-size": limit}):
        yield count


def split(length, count):
    return tuple(map(len, np.array_split(range(length), count)))


def computed(lazy):
    """The result, once its chunks are seen to be as announced."""
    chunks = dask.compute(*lazy.to_delayed().flat)
    for number, chunk in zip(np.ndindex(lazy.numblocks), chunks, strict=True):
        shape = [sizes[n] for sizes, n in zip(lazy.chunks, number, strict=True)]
        assert all(np.isnan(shape) | np.equal(shape, chunk.shape))
        assert chunk.dtype == lazy.dtype
    nested = np.fromiter(chunks, object).reshape(lazy.numblocks).tolist()
    return np.block(nested)


def check(a, chunked, axis=-1, descending=False):
    for name, options in CALLS:
        got = computed(getattr(gpusort.dask, name)(chunked, axis, descending=descending, **options))
        want = getattr(gpusort, name)(a, axis, descending=descending, **options)
        assert_identical(in_native_order(got), in_native_order(want))


@pytest.mark.parametrize("dtype", [*DTYPES, ">f4", ">i2"])
def test_every_dtype(dtype):
    a = make(700, dtype)
    check(a, da.from_array(a, 40), descending=a.itemsize == 4)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_pattern_in_balanced_chunks(pattern):
    a = make(1900, "float64", pattern)
    chunked = da.from_array(a, 100)
    check(a, chunked)
    assert gpusort.dask.sort(chunked).chunks == chunked.chunks


@pytest.mark.parametrize("descending", [False, True])
def test_zeros_and_nans_keep_their_bits_across_chunks(parts, descending):
    a = np.random.default_rng(0).choice(extremes(np.dtype("float32")), 3000)
    check(a, da.from_array(a, (split(3000, parts),)), descending=descending)


@pytest.mark.parametrize("axis", [0, 1, -1, None])
def test_any_axis(parts, axis):
    a = np.moveaxis(make((60, 3, 2)), 0, axis or 0)
    chunks = [2, 2, 2]
    chunks[axis or 0] = split(60, parts)
    check(a, da.from_array(a, chunks), axis, descending=axis == 1)


@pytest.mark.parametrize("seed", range(12))
def test_uneven_and_empty_chunks(parts, seed):
    rng = np.random.default_rng(seed)
    a = make((2, rng.choice([3, 30, 900])), seed=seed)
    cuts = np.sort(rng.integers(a.shape[1] + 1, size=parts + 3))
    chunks = ((0, 2), tuple(np.diff(cuts, prepend=0, append=a.shape[1]).tolist()))
    check(a, da.from_array(a, chunks), None if seed % 3 == 0 else 1)


@pytest.mark.parametrize("axis", [0, 1, None])
@pytest.mark.parametrize("shape", [(6, 0), (0, 6), (0, 0)])
def test_empty_arrays(parts, shape, axis):
    a = np.zeros(shape)
    check(a, da.from_array(a, (2, 3)), axis)


def test_a_flattened_scalar():
    check(np.array(7.0), da.from_array(np.array(7.0)), None)


def without_kernels():
    rng = np.random.default_rng(0)
    numbers = rng.integers(9, size=(2, 95))
    objects = numbers.astype(object)
    objects[:, ::2] = numbers[:, ::2].astype(float)  # Equal to the integers, but not the same.
    return {
        "object": objects,
        "StringDType": np.strings.multiply(numbers.astype(np.dtypes.StringDType()), 20),
        "unicode": numbers.astype("U3"),
        "complex": np.where(numbers == 0, np.nan, numbers) + 1j * (numbers[::-1] % 2),
        "long double": np.where(numbers == 0, np.nan, numbers).astype(np.longdouble),
        "records": np.rec.fromarrays([numbers % 2, numbers // 4]).view(np.ndarray),
    }


@pytest.mark.parametrize("kind", without_kernels())
def test_dtypes_without_kernels(parts, kind):
    a = without_kernels()[kind]
    chunked = da.from_array(a, (1, 95 // parts))
    order = np.argsort(a, stable=True)
    assert_identical(computed(gpusort.dask.argsort(chunked)), order)
    got = computed(gpusort.dask.sort(chunked, stable=True))
    assert repr(got.tolist()) == repr(np.take_along_axis(a, order, 1).tolist())


def test_nan_among_objects_is_refused():
    a = np.array([3, np.nan, 1, 2], object)
    with pytest.raises(ValueError, match="NaN among objects"):
        gpusort.dask.sort(da.from_array(a, 2)).compute()


def test_short_rows_of_objects_do_not_swell_the_chunks():
    with dask.config.set({"array.chunk-size": "1MiB"}):
        lazy = gpusort.dask.sort(da.zeros((100, 100), dtype=object, chunks=20))
    assert lazy.chunksize == (4, 100)


def masked(dtype):
    return np.ma.masked_equal(np.random.default_rng(0).integers(9, size=(2, 95)).astype(dtype), 4)


@pytest.mark.parametrize("axis", [1, None])
@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_masked_chunks_are_sorted_and_announced(parts, dtype, axis):
    a = masked(dtype)
    chunked = da.from_array(a, (2, 95 // parts))
    assert_identical(gpusort.dask.argsort(chunked, axis).compute(), gpusort.argsort(a, axis))
    lazy = gpusort.dask.sort(chunked, axis)
    assert isinstance(da.utils.meta_from_array(lazy), np.ma.MaskedArray)
    assert lazy.compute().tolist() == np.sort(a, axis).tolist()


@pytest.mark.parametrize("descending", [False, True])
def test_masked_elements_come_last_after_nan_and_keep_their_order(parts, descending):
    a = np.ma.array(make(950), mask=make(950, bool, "random", seed=1))
    present = np.flatnonzero(~a.mask)
    order = np.r_[
        present[gpusort.argsort(a.data[present], descending=descending)], np.flatnonzero(a.mask)
    ]
    chunked = da.from_array(a, 950 // parts)
    assert_identical(gpusort.dask.argsort(chunked, descending=descending).compute(), order)
    got = gpusort.dask.sort(chunked, stable=True, descending=descending).compute()
    assert_identical(got.mask, a.mask[order])
    assert_identical(got.compressed(), a[order].compressed())


def test_a_masked_numpy_array_keeps_its_mask():
    assert gpusort.dask.sort(np.ma.masked_equal([3, 1, 2], 1)).compute().tolist() == [2, 3, None]


def test_an_empty_masked_array_stays_masked():
    lazy = gpusort.dask.sort(da.from_array(np.ma.zeros((4, 0)), 2), None)
    assert isinstance(da.utils.meta_from_array(lazy), np.ma.MaskedArray)
    assert isinstance(lazy.compute(), np.ma.MaskedArray)


def test_masks_that_the_input_does_not_announce():
    def unannounced(*chunks):
        return da.concatenate([da.from_delayed(dask.delayed(c), c.shape, c.dtype) for c in chunks])

    a = masked("int8")
    assert gpusort.dask.sort(unannounced(*a)).compute().tolist() == np.sort(a, None).tolist()
    with pytest.raises(TypeError, match="meta is not a masked array"):
        gpusort.dask.sort(unannounced(a[0], a[1].data)).compute()


def test_unknown_sizes_on_another_axis(parts):
    a = make((6, 95))
    keep = np.array([1, 1, 0, 0, 0, 1], bool)  # Leaves one block of rows empty.
    check(a[keep], da.from_array(a, (2, 95 // parts))[da.from_array(keep, 2)])


def test_an_empty_axis_beside_an_unknown_one(parts):
    a = np.zeros((4, 0))
    check(a, da.from_array(a, (2, (0, 0))).map_blocks(np.copy, chunks=((np.nan, np.nan), (0, 0))))


@pytest.mark.parametrize("axis", [0, None])
@pytest.mark.parametrize("function", [gpusort.dask.sort, gpusort.dask.argsort])
def test_an_unknown_size_along_the_rows(function, axis):
    a = make(50, "int16")
    whole, halves = da.from_array(a, 50), da.from_array(a, 25)
    want = getattr(gpusort, function.__name__)(a[a > 0])
    assert_identical(function(whole[whole > 0], axis).compute(), want)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        function(halves[halves > 0], axis)
    assert_identical(function(halves[halves > 0].compute_chunk_sizes(), axis).compute(), want)


def test_a_row_within_the_limit_comes_back_as_one_chunk():
    with dask.config.set({"array.chunk-size": 800}):
        assert gpusort.dask.sort(da.ones(100, chunks=30)).chunks == ((100,),)
        assert gpusort.dask.sort(da.ones(101, chunks=30)).chunks == ((30, 30, 30, 11),)


def test_nothing_is_computed_until_asked(parts):
    failing = da.from_delayed(dask.delayed(pytest.fail)("computed"), (4, 5), "float32")
    indices = gpusort.dask.argsort(da.concatenate([failing] * parts, 1), dtype=np.int32)
    assert (indices.shape, indices.dtype) == ((4, 5 * parts), np.int32)


def test_int32_indices(parts):
    a = make(95)
    lazy = gpusort.dask.argsort(da.from_array(a, 95 // parts), dtype=np.int32)
    assert_identical(computed(lazy), gpusort.argsort(a, dtype=np.int32))
    with pytest.raises(ValueError, match="do not fit int32"):
        gpusort.dask.argsort(da.ones((2**16, 2**16), chunks=2**15), None, dtype=np.int32)


def test_different_calls_in_one_graph_stay_apart():
    a = make((6, 6))
    calls = [
        (name, {"axis": axis, "descending": descending, **options})
        for name, options in [*CALLS, ("argsort", {"dtype": np.int32})]
        for axis in (0, 1, None)
        for descending in (False, True)
    ]
    lazy = [getattr(gpusort.dask, name)(da.from_array(a, 3), **options) for name, options in calls]
    for got, (name, options) in zip(dask.compute(*lazy), calls, strict=True):
        assert_identical(got, getattr(gpusort, name)(a, **options))


def test_the_named_device_must_exist(parts):
    with pytest.raises(gpusort.DeviceError):
        gpusort.dask.sort(da.ones(95, chunks=95 // parts), device="vulkan:99").compute()


@pytest.mark.vulkan
def test_on_a_vulkan_device():
    a = make(900)
    lazy = gpusort.dask.sort(da.from_array(a, 50), descending=True, device="vulkan")
    assert_identical(lazy.compute(), gpusort.sort(a, descending=True))
