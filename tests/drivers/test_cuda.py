"""Arrays on a CUDA device, with mock_cuda.c as the driver. Each script covers one topic."""

import textwrap
from pathlib import Path

import pytest

pytestmark = pytest.mark.vulkan

NVIDIA = {"driver_id": 4}
DISCRETE = {"vendor_id": 0x10DE, "device_type": 2}
PRELUDE = f"""
import os, sys, threading
from pytest import raises
from numpy.testing import assert_array_equal as equal
sys.path.append({str(Path(__file__).parents[1] / "arrays")!r})
from plain_dlpack import Consumer, Producer

TWIN = (2, 1)
cuda = Mock("libcuda.so.1")
a = shuffled(6, 50)

PRODUCERS_STREAM, OTHER_STREAM = ctypes.c_void_p(10), ctypes.c_void_p(20)

class Ordering(Producer):
    def __dlpack__(self, stream=None, **options):
        if stream != -1:
            cuda.library.order_streams(PRODUCERS_STREAM, ctypes.c_void_p(stream))
        return super().__dlpack__(stream, **options)

def in_cuda(a, **options):
    return Ordering(a, TWIN, **options)

def queue_copy(target, source, stream=OTHER_STREAM):
    addresses = (ctypes.c_uint64(it.ctypes.data) for it in (target, source))
    cuda.library.cuMemcpyDtoDAsync_v2(*addresses, ctypes.c_size_t(source.nbytes), stream)

def borrow(d, **options):
    return Consumer(d.__dlpack__(**options), d.dtype)

class LikeJax(Producer):
    dtype = property(lambda self: self.a.dtype)
    def __array__(self, dtype=None, copy=None):
        return self.a

class LikeCupy(Producer):
    dtype = LikeJax.dtype
    __dlpack__ = Producer.__dlpack__  # Which makes this script its library.
    def __array_function__(self, function, types, args, options):
        assert not set(options) & {{"order", "stable"}}
        return "its own route"
    def fill(self, value):
        self.a.fill(-value)

from_dlpack = borrow
"""


@pytest.fixture
def run(run_posing):
    def run(code, pose=NVIDIA, **options):
        ending = (
            "assert cuda.context_depth == cuda.capture_mode == 0\n"
            "assert cuda.capture_hazards == cuda.waits_with_gil == 0"
        )
        return run_posing(pose, f"{PRELUDE}\n{textwrap.dedent(code)}\n{ending}", **options)

    return run


def test_tensors_in(run):
    run("""
        device = open_with_small_tiles()
        gpusort.sort(gpusort.to_device(a))
        assert cuda.starts == 0

        x = in_cuda(np.zeros_like(a))
        queue_copy(x.a, a, PRODUCERS_STREAM)
        result = gpusort.sort(x)
        assert type(result) is gpusort.DeviceArray
        equal(result.numpy(), np.sort(a))
        assert (x.deletions, cuda.launches, cuda.waits_for_all) == (1, 0, 0)

        keys, values = gpusort.sort_by_key(x, in_cuda(a.astype(np.int16), major=0))
        equal(values.numpy(), np.sort(a).astype(np.int16))
        equal(gpusort.sort_by_key(gpusort.to_device(a), x)[1].numpy(), np.sort(a))
        for offsets in [0, 100, 300], in_cuda(np.array([0, 100, 300])):
            want = np.r_[np.sort(a[:2], None), np.sort(a[2:], None)]
            equal(gpusort.sort(in_cuda(a.ravel()), offsets=offsets).numpy(), want)
        assert gpusort.explain(x).device == "vulkan:0"
        equal(gpusort.median(x, 1).numpy(), np.median(a, 1))
        equal(gpusort.rankdata(x, axis=1).numpy(), gpusort.rankdata(a, axis=1))
        equal(gpusort.lexsort([x, in_cuda(a % 3)]).numpy(), np.lexsort([a, a % 3]))
        assert gpusort.median(in_cuda(a[:0]), 1).shape == (0,)
        for view in a.T, a[::-2, 3::7], np.broadcast_to(a[0], (3, 50)), a[2, 3, ...], a[:0]:
            equal(gpusort.to_device(in_cuda(view)).numpy(), view, strict=True)
        equal(gpusort.to_device(Producer(a, (13, 1))).numpy(), a)  # Managed memory.

        out = in_cuda(np.zeros((50, 12), a.dtype)[:, ::-2].T)
        assert gpusort.sort(x, out=out) is out
        equal(out.a, np.sort(a))
        gpusort.fill(in_cuda(x.a[:, 1::2]), 7)
        equal(x.a, np.where(np.arange(50) % 2, 7, a))

        for error, text, call in [
            (ValueError, "conflicts", lambda: gpusort.sort(x, device="cpu")),
            (ValueError, "out must be a DeviceArray", lambda: gpusort.sort(x, out=a.copy())),
            (ValueError, "out must be on the host", lambda: gpusort.sort(a, out=x)),
            (ValueError, "must be on the host", lambda: gpusort.sort_by_key(a, x)),
            (ValueError, "must be on the host", lambda: gpusort.sort(a[0], offsets=x)),
            (ValueError, "read-only", lambda: gpusort.fill(in_cuda(a, flags=1), 0)),
            (ValueError, "two CUDA", lambda: gpusort.sort_by_key(x, Producer(a, (2, 0)))),
            (ValueError, "must be", lambda: gpusort.lexsort([a, x])),
            (TypeError, "takes host arrays", lambda: gpusort.unique(x)),
            (TypeError, "complex128", lambda: gpusort.sort(in_cuda(a * 1j))),
            (TypeError, "no memory", lambda: gpusort.sort(in_cuda(a, data=0, byte_offset=0))),
            (BufferError, "aligned", lambda: gpusort.sort(in_cuda(a, byte_offset=25))),
            (gpusort.DeviceError, "0 is none of", lambda: gpusort.sort(Producer(a, (2, 0)))),
        ]:
            with raises(error, match=text):
                call()
    """)


def test_results_out(run):
    run("""
        device = open_with_small_tiles()
        d = gpusort.to_device(a)
        assert d.__dlpack_device__() == TWIN
        old, new = borrow(d, stream=1), borrow(d, max_version=(1, 2), dl_device=TWIN, copy=False)
        copy = borrow(d, max_version=(1, 0), copy=True)
        assert (old.is_versioned, new.managed.flags, copy.managed.flags) == (False, 0, 2)
        assert tuple(new.tensor.device) == TWIN and new.tensor.data == old.tensor.data
        with raises(BufferError, match="same GPU"):
            d.__dlpack__(dl_device=(2, 0))

        # Later calls wait for what a borrower writes, and for what it reads.
        other, seen = a[::-1].copy(), np.zeros_like(a)
        queue_copy(new.array, other)
        later_copy = borrow(d, copy=True)
        equal(later_copy.array, other)
        later_copy.delete()
        queue_copy(new.array, a)
        equal(d.numpy(), a)
        queue_copy(new.array, other)
        equal(copy.array, a)
        queue_copy(seen, new.array)
        gpusort.fill(d, 0)
        equal(seen, other)

        d.__dlpack__()  # Never consumed.
        del d
        for consumer in new, copy, old:
            assert device.usage().live_bytes > 0
            thread = threading.Thread(target=consumer.delete)
            thread.start()
            thread.join()
        assert device.usage().live_bytes == 0

        # A buffer comes back while a kernel still reads it, and is then reused or freed.
        for meanwhile in lambda: gpusort.full(a.shape, 0, a.dtype), gpusort.release_memory:
            consumer, seen = borrow(gpusort.to_device(a)), np.zeros_like(a)
            queue_copy(seen, consumer.array)
            consumer.delete()
            meanwhile()
            equal(seen, a)

        def churn(rounds, choose=np.random.default_rng(0)):
            held = []
            for number in range(rounds):
                held.append((number, borrow(gpusort.to_device(in_cuda(a + number)))))
                while len(held) > (4 if number < rounds - 1 else 0):
                    addend, consumer = held.pop(choose.integers(len(held)))
                    equal(consumer.array, a + addend)
                    consumer.delete()

        files, imports = os.listdir("/proc/self/fd"), cuda.imports
        churn(300)
        assert cuda.imports - imports == 5  # Mappings are pooled with their buffers.
        for failing in "import_result", "mapping_result":
            setattr(cuda, failing, 999)
            with raises(gpusort.DeviceError, match="a buffer: as the mock was told"):
                gpusort.empty(9999).__dlpack__()
            setattr(cuda, failing, 0)
        gpusort.release_memory()
        assert cuda.live_imports == cuda.live_mappings == 0
        assert len(os.listdir("/proc/self/fd")) <= len(files)
    """)


def test_dropping_results_and_sorting_on_the_host_never_wait_for_cuda(run):
    run("""
        device = open_with_small_tiles()
        lent = [borrow(gpusort.to_device(a)) for _ in range(300)]  # More than the pool keeps.
        seen = [np.zeros_like(a) for _ in lent]
        for i in 0, 299:
            queue_copy(seen[i], lent[i].array)
        for consumer in lent:
            consumer.delete()
        check_sort(*a.shape)
        assert cuda.waits_for_all == 0
        assert device.usage().pooled_bytes >= 300 * a.nbytes

        gpusort.empty(1)  # This unmaps those that the pool has no room for.
        assert cuda.live_mappings <= 256
        equal([seen[0], seen[299]], [a, a])
        gpusort.release_memory()
        assert cuda.live_mappings == device.usage().pooled_bytes == 0

        from gpusort._devices.vulkan import OpenDevice
        own = OpenDevice(device.info)
        own.handle.cuda_stream()
        borrow(gpusort.to_device(a, device=own)).delete()
        del own
        assert (cuda.live_mappings, cuda.live_streams) == (0, 1)  # That of the first device.
    """)


def test_a_driver_whose_free_does_not_wait_is_synchronized_instead(run):
    run("""
        cuda.frees_without_waiting = 1
        d, seen = gpusort.to_device(a), np.zeros_like(a)
        queue_copy(seen, borrow(d).array)
        d.numpy()
        equal(seen, a)
        cuda.capture_hazards -= 1
    """)


def test_lent_memory_is_taken_back_when_the_host_needs_it(run):
    run("""
        device = open_with_small_tiles()
        consumer, seen = borrow(gpusort.full(249_000, 7, "int32")), np.zeros(249_000, "int32")
        queue_copy(seen, consumer.array)
        consumer.delete()
        check_sort(4, 1000)
        assert (seen == 7).all() and cuda.live_mappings == 0
        assert device.usage().pooled_bytes <= 10**6
    """, GPUSORT_MEMORY_LIMIT=10**6)  # fmt: skip


@pytest.mark.parametrize(("setting", "count"), [("", 0), ("1", 1)])
def test_a_gpu_that_cuda_may_not_see_is_used_only_by_name(run, setting, count):
    run(f"""
        cuda.device_count = {count}
        huge = np.broadcast_to(np.float32(1), (1000, 10**7))
        assert "hides every GPU" in gpusort.explain(huge).reason
        with raises(gpusort.DeviceError, match="CUDA_VISIBLE_DEVICES"):
            gpusort.empty(1)
        assert gpusort.empty(1, device="vulkan:0").device == "vulkan:0"
        assert gpusort.explain(huge).device == "cpu"
        assert cuda.starts == {count}
    """, NVIDIA | DISCRETE, CUDA_VISIBLE_DEVICES=setting)  # fmt: skip


def test_cupy_and_jax_get_their_types_and_keep_their_routes(run):
    run("""
        open_with_small_tiles()
        cupy, jax = LikeCupy(a, TWIN), LikeJax(a, TWIN)
        equal(gpusort.sort(cupy).array, np.sort(a))
        equal(gpusort.sort(jax), np.sort(a), strict=True)
        assert cupy.deletions == jax.deletions == 1
        equal(gpusort.lexsort([LikeCupy(a, TWIN)] * 2).array, np.argsort(a))
        assert type(gpusort.median(LikeJax(a, TWIN))) is np.float64

        for options in {"device": "cpu"}, {"out": np.empty_like(a)}:
            equal(gpusort.sort(jax, **options), np.sort(a))
        equal(gpusort.sort_by_key(jax, a)[1], np.sort(a))
        equal(gpusort.to_device(LikeJax(a, (2, 0))).numpy(), a)
        assert gpusort.sort(cupy, device="cpu") == "its own route"
        assert gpusort.quantile(cupy, cupy) == "its own route"
        assert cupy.deletions == jax.deletions == 1

        too_large = np.zeros(10**6, np.int32)
        for x in LikeCupy(a * 1j, TWIN), LikeCupy(a, (2, 0)), LikeCupy(too_large, TWIN):
            assert gpusort.sort(x) == "its own route"
            with raises((TypeError, gpusort.DeviceError, MemoryError), match="complex|CUDA|limit"):
                gpusort.sort(x, device="vulkan")
            with raises((TypeError, gpusort.DeviceError, MemoryError), match="complex|CUDA|limit"):
                gpusort.top_k(x, 1)
        gpusort.fill(cupy, 3)
        assert (a == -3).all()
    """, GPUSORT_MEMORY_LIMIT=10**6)  # fmt: skip


def test_other_drivers_never_meet_cuda(run):
    run("""
        assert gpusort.to_device(a).__dlpack_device__() == (7, 0)
        with raises(gpusort.DeviceError, match="needs NVIDIA's Vulkan driver"):
            gpusort.sort(in_cuda(a))
        assert cuda.starts == mock.exportable_allocations == 0
    """, pose={})  # fmt: skip
