"""DeviceArray and its constructors. Its sorts are in every test that takes `where`."""

import copy
import pickle

import numpy as np
import pytest

import gpusort
from gpusort._devices.listing import find_device
from gpusort._devices.vulkan import OpenDevice
from gpusort._testing.inputs import DTYPES, LAYOUTS, make
from gpusort._testing.oracle import assert_identical, in_native_order, stable_order
from gpusort._tuner.profile import profile

pytestmark = pytest.mark.vulkan


@pytest.fixture
def a():
    return make((6, 50), "int64")


@pytest.fixture
def d(a):
    return gpusort.to_device(a)


def test_attributes(d):
    assert (d.shape, d.dtype, d.ndim, d.size, d.nbytes) == ((6, 50), np.int64, 2, 300, 2400)
    assert len(d) == 6
    assert d.device == find_device("vulkan").id
    assert repr(d) == f"DeviceArray(shape=(6, 50), dtype=int64, device='{d.device}')"
    with pytest.raises(AttributeError):
        d.shape = (300,)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_round_trip(dtype, layout):
    a = make((7, 11, 13), dtype, layout=layout)
    assert_identical(gpusort.to_device(a).numpy(), in_native_order(a))


def test_download_into_a_strided_array(a, d):
    out = LAYOUTS["stepped"](np.zeros_like(a))
    assert d.numpy(out=out) is out
    assert_identical(out, a)
    with pytest.raises(ValueError, match="shape"):
        d.numpy(out=out.T)


def test_numpy_converts_by_copying(a, d):
    assert_identical(np.asarray(d), a)
    assert_identical(np.asarray(d, "float64"), a.astype("float64"))
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(d, copy=False)


def test_numpys_sorts_stay_on_the_device(a, d):
    assert_identical(np.sort(d, axis=0).numpy(), np.sort(a, axis=0))
    assert_identical(np.argsort(d, 0, "stable").numpy(), stable_order(a, 0))
    with pytest.raises(TypeError, match="no implementation"):
        np.sum(d)


def test_reshape_gives_a_view(d):
    view = d.reshape(-1, 3)
    assert view.shape == d.reshape((100, 3)).shape == (100, 3)
    gpusort.fill(view, 4)
    assert (d.numpy() == 4).all()
    with pytest.raises(ValueError, match="cannot reshape"):
        d.reshape(7, -1)


def test_no_axes():
    d = gpusort.to_device(2.5)
    assert (d.shape, d.size, d.numpy()) == ((), 1, 2.5)
    assert gpusort.argsort(d).numpy().tolist() == [0]
    with pytest.raises(TypeError, match="unsized"):
        len(d)


def test_empty_and_full():
    assert (gpusort.empty(3).shape, gpusort.empty(3).dtype) == ((3,), np.float64)
    assert_identical(gpusort.full((2, 3), 7).numpy(), np.full((2, 3), 7))
    assert_identical(gpusort.full(5, 2.5, ">f2").numpy(), np.full(5, 2.5, "float16"))


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda: gpusort.empty(-1), ValueError, "negative"),
        (lambda: gpusort.empty(2.5), TypeError, "integer"),
        (lambda: gpusort.empty(3, complex), TypeError, "complex128"),
        (lambda: gpusort.empty(3, device="cpu"), ValueError, "not on 'cpu'"),
        (lambda: gpusort.to_device([1], "cpu"), ValueError, "not on 'cpu'"),
        (lambda: gpusort.full(2, [1, 2]), ValueError, "scalar"),
        (lambda: gpusort.empty(2**47), MemoryError, None),
        (lambda: gpusort.empty((2**40, 2**40)), MemoryError, None),
    ],
)
def test_bad_constructions(attempt, error, message):
    with pytest.raises(error, match=message):
        attempt()


@pytest.mark.parametrize("duplicate", [copy.copy, pickle.dumps])
def test_it_is_never_duplicated_by_reference(d, duplicate):
    with pytest.raises(TypeError, match="numpy"):
        duplicate(d)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("name", ["sort", "argsort"])
def test_out(a, d, name, in_place, axis):
    out = d.reshape(d.shape) if in_place else gpusort.empty(d.shape, d.dtype)
    assert getattr(gpusort, name)(d, axis, out=out) is out
    assert_identical(out.numpy(), getattr(np, name)(a, axis, kind="stable"))
    assert in_place or (d.numpy() == a).all()


def test_its_own_device_may_be_named(a, d):
    for device in (
        "auto",
        "vulkan",
        d.device,
        *(it for it in gpusort.devices() if it.id == d.device),
    ):
        assert_identical(gpusort.sort(d, device=device).numpy(), np.sort(a))
    assert gpusort.to_device(d) is d


def test_conflicts(a, d):
    elsewhere = gpusort.to_device(d, OpenDevice(find_device("vulkan")))
    for attempt in (
        lambda: gpusort.sort(d, device="cpu"),
        lambda: gpusort.argsort(d, device="vulkan:99"),
        lambda: gpusort.fill(d, 0, device="cpu"),
        lambda: gpusort.sort(d, out=a),
        lambda: gpusort.sort(a, out=d),
        lambda: gpusort.sort(d, out=elsewhere),
        lambda: gpusort.sort(d, out=d.reshape(-1)),
    ):
        with pytest.raises(ValueError, match=r"conflicts|out "):
            attempt()


def test_results_come_from_a_pool_that_can_be_released(d):
    gpusort.sort(d)
    warm = d._device.usage()
    for _ in range(20):
        gpusort.sort(d)
    assert d._device.usage() == warm
    assert warm.pooled_bytes > 0
    gpusort.release_memory()
    assert d._device.usage().pooled_bytes == 0


def test_a_profile_accounts_for_every_element():
    d = gpusort.to_device(make(50_000))
    assert sum(step.bytes for step in profile(lambda: gpusort.sort(d))) >= 2 * d.nbytes
