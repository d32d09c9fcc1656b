"""torch, CuPy and JAX on a real NVIDIA GPU. tests/drivers/test_cuda.py needs none of them."""

import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import gpusort
from gpusort._devices.opening import open_device
from gpusort._testing.inputs import make
from gpusort._testing.oracle import assert_identical

pytestmark = [pytest.mark.vulkan, pytest.mark.filterwarnings("ignore")]
BUSY_CYCLES = 200_000  # About 0.1 ms.


@pytest.fixture(scope="module", autouse=True)
def _needs_cuda():
    usable = any(device.usable for device in gpusort.devices()[1:])
    if not usable or gpusort.empty(1).__dlpack_device__()[0] != 2:
        pytest.skip("no GPU shares memory with CUDA")


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("this torch has no CUDA")
    return torch


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture
def jax(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    return jax


@pytest.fixture
def a():
    return make((30, 500), "float32", "random")


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "bfloat16", "int32", "float64"])
def test_a_tensor_gives_device_arrays_that_torch_wraps(torch, dtype):
    x = torch.randint(-99, 99, (30, 500), device="cuda").to(getattr(torch, dtype))
    values, indices = gpusort.sort_with_indices(x)
    assert type(values) is gpusort.DeviceArray
    want = torch.sort(x.cpu(), stable=True)
    assert torch.equal(torch.from_dlpack(values).cpu(), want.values)
    assert torch.equal(torch.from_dlpack(indices).cpu(), want.indices)
    torch.from_dlpack(indices).fill_(7)
    assert (indices.numpy() == 7).all()


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "int64"])
@pytest.mark.parametrize(
    "view",
    [
        lambda x: x.T,
        lambda x: x[::-1, 3::2, ::-3],
        lambda x: x[2:, :, -1],
        lambda x: x[1:],
        lambda x: x[:, None, 1:2],
        lambda x: x[:0],
    ],
)
def test_any_strides(cupy, dtype, view):
    a = make((7, 30, 50), dtype, "random")
    x = cupy.asarray(a)
    assert_identical(gpusort.to_device(view(x)).numpy(), view(a).copy())
    new = make(view(a).shape, dtype, "reversed")
    gpusort.sort(cupy.asarray(new), out=view(x))
    view(a)[...] = np.sort(new)
    np.testing.assert_array_equal(x.get(), a)


def test_tensors_as_targets(torch, a):
    x = torch.tensor(a, device="cuda")
    assert gpusort.sort(x, out=x) is x
    np.testing.assert_array_equal(x.cpu(), np.sort(a))
    gpusort.fill(x[:, ::2], 5)
    assert (x[:, ::2] == 5).all()
    np.testing.assert_array_equal(x[:, 1::2].cpu(), np.sort(a)[:, 1::2])


def test_tensors_that_a_capsule_cannot_describe(torch, a):
    x = torch.tensor(a, device="cuda")
    np.testing.assert_array_equal(gpusort.sort((x * 1j).conj().imag).numpy(), np.sort(-a))
    with pytest.raises(TypeError, match="complex64"):
        gpusort.sort(x * 1j)
    with pytest.raises(BufferError, match="detach"):
        gpusort.sort(x.requires_grad_())


def test_a_pinned_tensor_is_on_the_host(torch, a):
    x = torch.tensor(a).pin_memory()
    gpusort.sort(x, out=x)
    np.testing.assert_array_equal(x, np.sort(a))


def test_cupy_gives_cupy(cupy, a):
    x = cupy.asarray(a)
    assert gpusort.explain(x).device.startswith("vulkan")
    keys, values = gpusort.sort_by_key(x, x * 2)
    assert type(keys) is type(values) is cupy.ndarray
    np.testing.assert_array_equal(values.get(), np.sort(a) * 2)
    gpusort.fill(x, 3)
    assert (x == 3).all()


def test_cupy_keeps_its_own_route_where_it_must(cupy, a):
    for x, device in (cupy.asarray(a + 1j), None), (cupy.asarray(a), "cpu"):
        assert gpusort.explain(x, device=device).device == "cpu"
        np.testing.assert_array_equal(gpusort.sort(x, device=device).get(), np.sort(x.get()))
        order = gpusort.argsort(x, device=device).get()
        np.testing.assert_array_equal(order, np.argsort(x.get(), stable=True))
        assert complex(gpusort.median(x[0, :3], device=device)) == np.median(x[0, :3].get())


def test_jax_gives_numpy(jax, a):
    x = jax.device_put(a)
    assert gpusort.explain(x).device.startswith("vulkan")
    for options in {}, {"device": "cpu"}, {"out": np.empty_like(a)}:
        assert_identical(gpusort.sort(x, **options), np.sort(a))
    wrapped = jax.dlpack.from_dlpack(gpusort.sort(gpusort.to_device(x)))
    assert wrapped.device == x.device
    np.testing.assert_array_equal(wrapped, np.sort(a))


def test_statistics_and_ragged_rows(torch, cupy, jax, a):
    x, want = torch.tensor(a, device="cuda"), np.median(a, 1)
    np.testing.assert_array_equal(gpusort.median(x, 1).numpy(), want)
    np.testing.assert_array_equal(gpusort.median(cupy.asarray(a), 1).get(), want)
    assert gpusort.median(jax.device_put(a)) == float(gpusort.median(cupy.asarray(a)))
    assert type(gpusort.quantile(cupy.asarray(a), cupy.asarray([0.5]))) is cupy.ndarray
    offsets = torch.arange(0, a.size + 1, 500, device="cuda")
    ragged = gpusort.sort(x.ravel(), offsets=offsets)
    np.testing.assert_array_equal(ragged.numpy(), np.sort(a).ravel())


def test_ranks_and_several_keys(torch, cupy, a):
    coarse = np.floor(4 * a)
    tensors = [torch.tensor(it, device="cuda") for it in (a, coarse)]
    for (x, y), download in [
        (tensors, gpusort.DeviceArray.numpy),
        (map(cupy.from_dlpack, tensors), cupy.asnumpy),
    ]:
        assert_identical(download(gpusort.rankdata(y, axis=1)), gpusort.rankdata(coarse, axis=1))
        assert_identical(download(gpusort.lexsort([x, y])), np.lexsort([a, coarse]))


def test_a_sort_waits_for_what_a_borrower_is_writing(torch):
    d = gpusort.full(1000, 0, "int32")
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.from_dlpack(d)
        torch.cuda._sleep(1000 * BUSY_CYCLES)
        x += 1
    assert (gpusort.sort(d).numpy() == 1).all()


def test_memory_is_not_reused_while_any_stream_reads_it(torch):
    x = torch.from_dlpack(gpusort.full(1000, 1, "int32"))
    x.sum()  # Loading a kernel would wait for the GPU.
    with torch.cuda.stream(torch.cuda.Stream()):
        x.sum()
        torch.cuda._sleep(1000 * BUSY_CYCLES)
        total = x.sum()
    address = x.data_ptr()
    del x
    assert torch.from_dlpack(gpusort.full(1000, 0, "int32")).data_ptr() == address
    torch.cuda.synchronize()
    assert total == 1000


@pytest.mark.parametrize("mode", ["global", "thread_local"])
def test_another_threads_graph_capture_goes_on(torch, a, mode):
    x, side = torch.tensor(a, device="cuda"), torch.cuda.Stream()
    kept = gpusort.to_device(a)
    torch.from_dlpack(kept)
    lent = [torch.from_dlpack(gpusort.to_device(a)) for _ in range(3)]

    def everything():
        lent.clear()
        with torch.cuda.stream(side):
            results = [gpusort.sort(it).numpy() for it in (x, x.T, kept)]
        gpusort.release_memory()
        return [*results, gpusort.sort(a, device="vulkan")]

    counter, graph = torch.zeros(1, device="cuda"), torch.cuda.CUDAGraph()
    with ThreadPoolExecutor(1) as pool, torch.cuda.graph(graph, capture_error_mode=mode):
        counter += 1
        results = pool.submit(everything).result()
    graph.replay()
    assert counter.item() == 1
    for result, source in zip(results, (a, a.T, a, a), strict=True):
        np.testing.assert_array_equal(result, np.sort(source))


@pytest.mark.parametrize("write", [lambda x: gpusort.sort(x, out=x), lambda x: gpusort.fill(x, 0)])
def test_autograd_sees_a_write(torch, write):
    weights = torch.ones(3, device="cuda", requires_grad=True)
    x = torch.tensor([3.0, 1.0, 2.0], device="cuda")
    loss = (weights * x).sum()
    write(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_wrapper_with_no_memory_is_refused(torch):
    class Wrapper(torch.Tensor):
        __torch_dispatch__ = classmethod(lambda *_: NotImplemented)

    x = torch.Tensor._make_wrapper_subclass(
        Wrapper, (5,), strides=(2,), storage_offset=4, device="cuda"
    )
    with pytest.raises(TypeError, match="Wrapper has no memory"):
        gpusort.sort(x)


def test_pending_work_and_results_freed_in_any_order(torch):
    choose = random.Random(0)
    streams = [torch.cuda.Stream() for _ in range(2)]
    ordered = torch.arange(4096, device="cuda", dtype=torch.int32)
    shuffled = ordered[torch.randperm(4096, device="cuda")]
    mismatches = torch.zeros(len(streams), device="cuda", dtype=torch.int64)
    torch.cuda.synchronize()

    def churn(rounds):
        held = []
        for number in range(rounds):
            with torch.cuda.stream(streams[number % 2]):
                torch.cuda._sleep(BUSY_CYCLES)
                result = torch.from_dlpack(gpusort.sort(shuffled + number))
                torch.cuda._sleep(BUSY_CYCLES)
                mismatches[number % 2] += (result != ordered + number).sum()
            held.append(result)
            del result
            while held and choose.random() < 0.55:
                held.pop(choose.randrange(len(held)))
            if number % 500 == 0:
                gpusort.release_memory()
        last_owner = threading.Thread(target=held.clear)
        last_owner.start()
        last_owner.join()
        gpusort.release_memory()
        files = len(list(Path(f"/proc/{os.getpid()}/fd").iterdir()))
        return open_device().usage().live_bytes, files, torch.cuda.mem_get_info()[0]

    *before, free_before = churn(200)
    *after, free_after = churn(10_000)
    assert mismatches.sum() == 0
    assert after == before
    if "PYTEST_XDIST_WORKER" not in os.environ:  # Other workers use the same GPU's memory.
        assert free_before - free_after < 16 << 20


def test_a_call_cannot_be_captured(torch, a):
    x, graph = torch.tensor(a, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin()
        with pytest.raises(gpusort.DeviceError, match="captur"):
            gpusort.sort(x)
        with pytest.raises(RuntimeError):
            graph.capture_end()
    np.testing.assert_array_equal(gpusort.sort(x).numpy(), np.sort(a))
