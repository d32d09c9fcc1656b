"""DLPack on the host, in both directions. tests/drivers/test_cuda.py covers CUDA."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from plain_dlpack import Consumer, Producer

import gpusort
from gpusort._containers.dlpack import as_ndarray
from gpusort._extension import core
from gpusort._testing.inputs import FLOATS, INTEGERS, make
from gpusort._testing.oracle import assert_identical, stable_order


@pytest.fixture
def a():
    return make((6, 50), "int32")


@pytest.mark.parametrize("major", [0, 1])
@pytest.mark.parametrize("dtype", ["bool", *INTEGERS, *FLOATS])
def test_every_dtype_is_read_and_given_back_once(dtype, major):
    x = Producer(make((6, 50), dtype), major=major)
    order = gpusort.argsort(x)
    assert_identical(order, stable_order(x.a))
    assert (x.streams, x.deletions) == ([None], 1)


@pytest.mark.parametrize(
    "part", [np.s_[::-2, 3::7], np.s_[:, 4], np.s_[2, 3, ...], np.s_[:0], np.s_[:, None]]
)
def test_any_strides_are_read_in_place(a, part):
    x = Producer(a[part])
    view = as_ndarray(x)
    assert_identical(view, a[part])
    assert np.shares_memory(view, a) == bool(view.size)
    assert x.deletions == (not view.size)
    del view
    assert x.deletions == 1


def test_every_argument_may_be_one(device, a):
    keys, values = gpusort.sort_by_key(Producer(a), Producer(a * 1j), device=device)
    assert_identical(keys, np.sort(a))
    np.testing.assert_array_equal(values, keys * 1j)
    rows = gpusort.sort(Producer(a.ravel()), offsets=Producer(np.arange(0, 301, 50)), device="cpu")
    assert_identical(rows, keys.ravel())
    assert_identical(gpusort.median(Producer(a), 0), gpusort.median(a, 0))


def test_targets(device, a):
    x, want = Producer(a.T, device=(3, 0)), np.sort(a.T, axis=0)  # Pinned.
    assert gpusort.sort(x, axis=0, out=x, device=device) is x
    assert_identical(a.T, want)
    gpusort.fill(Producer(a[::2]), 9, device=device)
    assert (a[::2] == 9).all()
    assert_identical(a[1::2], want.T[1::2])
    assert x.deletions == 2


@pytest.mark.parametrize("options", [{"major": 0}, {"flags": 1}, {"flags": 2}])
def test_what_may_be_read_only_or_a_copy_is_no_target(a, options):
    x, before = Producer(a, **options), a.copy()
    with pytest.raises(ValueError, match="out is read-only"):
        gpusort.sort(before, out=x)
    with pytest.raises(ValueError, match="read-only"):
        gpusort.fill(x, 0)
    assert_identical(a, before)
    assert x.deletions == 2


@pytest.mark.parametrize(
    ("options", "error", "text", "deletions"),
    [
        ({"code": 10, "bits": 8}, TypeError, "code 10, bits 8", 1),
        ({"lanes": 4}, TypeError, "lanes 4", 1),
        ({"device": (8, 0)}, TypeError, "Metal", 0),
        ({"major": 2}, BufferError, "DLPack 2", 0),  # The capsule stays its producer's.
        ({"ndim": 65}, BufferError, "65 axes", 0),
    ],
)
def test_what_is_unsupported_is_named(a, options, error, text, deletions):
    x = Producer(a, **options)
    with pytest.raises(error, match=text):
        gpusort.sort(x)
    assert x.deletions == deletions


def test_a_capsule_is_used_once(a):
    x = Producer(a)
    capsule = x.__dlpack__()
    x.__dlpack__ = lambda **options: capsule
    gpusort.sort(x)
    with pytest.raises(BufferError, match="used_dltensor"):
        gpusort.sort(x)
    assert x.deletions == 1


def test_threads_that_share_a_capsule_consume_it_once(a):
    x, start = Producer(a), threading.Barrier(4)
    capsules = [x.__dlpack__() for _ in range(5000)]

    def consume(_):
        owners = []
        start.wait()
        for capsule in capsules:
            with suppress(BufferError):
                owners.append(core.from_capsule(capsule))
        return owners

    with ThreadPoolExecutor(4) as pool:
        assert sum(map(len, pool.map(consume, range(4)))) == len(capsules)


def test_any_thread_may_export_and_delete(a):
    tensor, before = (a.ctypes.data, (1, 0), (0, 32, 1), a.shape, None), sys.getrefcount(a)

    def export(number):
        return core.to_capsule(a, tensor, number % 2, False)

    with ThreadPoolExecutor(4) as pool:
        capsules = list(pool.map(export, range(300)))
        list(pool.map(lambda it: Consumer(it, "int32").delete(), capsules[:200]))
    assert sys.getrefcount(a) == before + 100
    capsules.clear()
    assert sys.getrefcount(a) == before


@pytest.mark.vulkan
@pytest.mark.parametrize("version", [None, (1, 0)])
def test_a_device_array_gives_the_host_a_copy(a, version):
    d = gpusort.to_device(Producer(a))
    consumer = Consumer(d.__dlpack__(dl_device=(1, 0), max_version=version), a.dtype)
    assert_identical(consumer.array, a)
    assert consumer.is_versioned == bool(version)
    assert not version or consumer.managed.flags == 2
    consumer.delete()
    if np.lib.NumpyVersion(np.__version__) >= "2.1.0":
        assert_identical(np.from_dlpack(d, device="cpu"), a)


@pytest.mark.vulkan
def test_other_exports_are_refused(a):
    d = gpusort.to_device(a)
    with pytest.raises(BufferError, match="without a copy"):
        d.__dlpack__(dl_device=(1, 0), copy=False)
    with pytest.raises(BufferError, match="device='cpu'"):
        d.__dlpack__(dl_device=(7, 0))
    with pytest.raises(BufferError, match="datetime64"):
        gpusort.empty(1, "M8[s]").__dlpack__(dl_device=(1, 0))
    if d.__dlpack_device__()[0] == 7:
        with pytest.raises(BufferError, match="device='cpu'"):
            d.__dlpack__()


def test_bfloat16_names_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(ImportError, match="needs ml_dtypes"):
        gpusort.sort(Producer(np.zeros(3, "V2")))


def test_no_library_is_imported(run_python):
    code = """
        gpusort.argsort([2, 1])
        print(*{"cupy", "jax", "ml_dtypes", "pandas", "torch", "xarray"} & set(sys.modules))
    """
    assert run_python(code, imports="import gpusort, sys") == ""
