"""Life inside someone else's process: threads, fork, Ctrl-C, exit, scarce memory and leaks."""

import gc
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import gpusort
from gpusort._testing.inputs import make
from gpusort._testing.oracle import call, check

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
needs_fork = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")

INTERRUPT_SOON = """
import gpusort, numpy as np, os, signal, sys, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt():
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)  # On another thread, as the console does.
    else:
        os.kill(os.getpid(), signal.SIGINT)
def interrupt_soon():
    threading.Timer(0.02, interrupt).start()
"""


@linux_only
def test_import_and_small_calls_start_no_thread_and_load_no_vulkan(run_python):
    code = """
        before = os.listdir("/proc/self/task")
        import gpusort
        gpusort.argsort(gpusort.sort(np.arange(1000)))
        gpusort.explain(np.arange(1000))
        assert os.listdir("/proc/self/task") == before
        gpusort.fill(np.empty(10**7), 1)
        gpusort.release_memory()
        print("libvulkan" in open("/proc/self/maps").read())
    """
    assert run_python(code, imports="import os, numpy as np") == "False"


def test_other_threads_run_during_a_long_call(device):
    a = make(300_000)
    gpusort.sort(a, out=a, device=device)
    started, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: started.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now only a call that releases the lock lets the other run.
    try:
        other.start()
        started.set()
        assert any(gpusort.sort(a, out=a, device=device) is a and ran.is_set() for _ in range(999))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_eight_threads_call_at_once(where):
    def work(seed):
        for shape in [(50,), (40, 900), (70_000,)]:
            check(make(shape, seed=seed), where, axis=0)
            gpusort.release_memory()

    with ThreadPoolExecutor(8) as pool:
        assert len(list(pool.map(work, range(8)))) == 8


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64"])
def test_input_that_changes_meanwhile_does_no_harm(device, dtype):
    patterns = [make((2, 60_000), dtype, name) for name in ("awkward", "constant", "sorted")]
    a = patterns[0].copy()
    done = threading.Event()

    def scribble():
        while not done.is_set():
            for pattern in patterns:
                a[...] = pattern

    with ThreadPoolExecutor(1) as pool:
        pool.submit(scribble)
        try:
            for _ in range(4):
                gpusort.sort(a, stable=True, device=device)
                gpusort.top_k(a, 20, device=device)
                gpusort.sort_by_key(a, a, device=device)
        finally:
            done.set()
    check(a, device)


@pytest.mark.parametrize("method", [pytest.param("fork", marks=needs_fork), "spawn"])
def test_worker_processes_before_and_after_the_parent_has_sorted(run_python, device, method):
    code = f"""
        import multiprocessing

        def outcome(device):
            a = np.random.default_rng(0).random((40, 5000), "float32")
            try:
                return (gpusort.sort(a, device=device) == np.sort(a)).all()
            except gpusort.DeviceError:
                return "DeviceError"

        if __name__ == "__main__":
            for _ in range(2):
                with multiprocessing.get_context({method!r}).Pool(1) as pool:
                    print(*pool.map(outcome, ["cpu", "auto", {device!r}]))
                assert outcome({device!r})
    """
    last = "DeviceError" if (device, method) == ("vulkan", "fork") else "True"
    assert run_python(code, GPUSORT_NUM_THREADS=3) == f"True True True\nTrue True {last}"


@needs_fork
@pytest.mark.vulkan
def test_a_forked_child_refuses_inherited_device_arrays_and_exits_cleanly(run_python):
    code = """
        import os, sys
        d = gpusort.sort(gpusort.to_device([2, 1]))
        if os.fork() == 0:
            for attempt in (d.numpy, lambda: gpusort.sort(d), lambda: gpusort.fill(d, 0)):
                try:
                    attempt()
                except gpusort.DeviceError:
                    print("refused", flush=True)
            gpusort.release_memory()
            del d, attempt
            sys.exit()
        print(os.wait()[1], d.numpy())
    """
    assert run_python(code).splitlines() == ["refused"] * 3 + ["0 [1 2]"]


def test_ctrl_c_cuts_a_call_short_and_the_next_one_works(run_python, device):
    code = f"""
        row = np.random.default_rng(0).uniform(1, 2, 1000).astype("float32")
        gpusort.sort(np.tile(row, (100, 1)), device={device!r})
        a = np.broadcast_to(row, (300_000, 1000))
        out = np.zeros(a.shape, a.dtype)
        try:
            interrupt_soon()
            gpusort.sort(a, out=out, device={device!r})
        except KeyboardInterrupt:
            print("finished" if out[:, 0].all() else "cut short")
        assert (gpusort.sort(row, device={device!r}) == np.sort(row)).all()
    """
    assert run_python(code, imports=INTERRUPT_SOON, GPUSORT_NUM_THREADS=1) == "cut short"


@pytest.mark.parametrize("shape", [(1, 3_000_000), (3000, 1000)], ids=str)
def test_ctrl_c_in_place_leaves_each_row_its_own_values(run_python, device, shape):
    code = f"""
        a = np.random.default_rng(0).random({shape}, "float32")
        want = np.sort(a)
        gpusort.sort(a[:1, :1000], device={device!r})
        try:
            interrupt_soon()
            while True:
                gpusort.sort(a, out=a, device={device!r})
        except KeyboardInterrupt:
            print((np.sort(a) == want).all())
    """
    slowly = {"GPUSORT_CPU_ISA": "scalar", "GPUSORT_NUM_THREADS": 2}
    assert run_python(code, imports=INTERRUPT_SOON, **slowly) == "True"


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer that signals")
def test_ctrl_c_cuts_each_route_of_a_median_short(run_python):
    """Each call would otherwise run for a minute or more."""
    code = """
        import signal, time
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        row = np.random.default_rng(0).random(10**6, "float32")
        for length in 500, 5000, 10**6:
            a = np.broadcast_to(row[:length], (min(10**12 // length, 10**8), length))
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.05)
                gpusort.median(a, 1)
            except KeyboardInterrupt:
                print("cut short" if time.process_time() < 20 else "late")
    """
    assert run_python(code, GPUSORT_DEVICE="cpu").splitlines() == ["cut short"] * 3


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer that signals")
def test_ctrl_c_cuts_very_many_quantiles_of_a_few_values_short(run_python):
    """The output's rows all share one place in memory, and would take minutes to write."""
    code = """
        import signal, time
        from gpusort._extension import core
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        a, q = np.random.default_rng(0).random((4000, 2)), np.linspace(0, 1, 4 * 10**6)
        output = np.lib.stride_tricks.as_strided(np.empty(1), (q.size, len(a)), (0, 0))
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            core.operate(None, "quantiles", (a,), (output,), 1, None, (6, False, q))
        except KeyboardInterrupt:
            print("cut short" if time.process_time() < 5 else "late")
    """
    assert run_python(code) == "cut short"


def test_exit_is_clean_with_live_arrays_and_busy_threads(run_python, device):
    code = f"""
        import threading
        a = np.random.default_rng(0).random((100, 2000), "float32")
        if {device!r} == "vulkan":
            a = gpusort.to_device(a)
        cycle = [gpusort.sort(a)]
        cycle.append(cycle)

        def keep_sorting():
            while True:
                gpusort.sort(a)

        for _ in range(3):
            threading.Thread(target=keep_sorting, daemon=True).start()
        print(gpusort.sort(a).shape)
    """
    assert run_python(code) == "(100, 2000)"


@pytest.mark.parametrize("axis", [0, None])
@pytest.mark.parametrize("function", [gpusort.sort, gpusort.argsort, gpusort.sort_with_indices])
def test_a_petabyte_is_a_memory_error(where, function, axis):
    with pytest.raises(MemoryError):
        call(function, where, np.broadcast_to(np.float32(1), (2**24, 2**24)), axis)


@linux_only
def test_an_address_space_cap_is_a_memory_error(run_python):
    code = """
        import resource
        a = np.random.default_rng(0).random(10**7)
        before, out = a.copy(), np.empty(a.shape, np.intp)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**25, resource.RLIM_INFINITY))
        try:
            gpusort.argsort(a, out=out, device="cpu")
        except MemoryError:
            print((a == before).all(), gpusort.sort([2, 1]))
    """
    assert run_python(code) == "True [1 2]"


@linux_only
def test_threads_that_first_need_memory_when_none_is_left(run_python):
    """The pool's threads start in a call that gives them no scratch of their own to find."""
    code = """
        import resource
        gpusort.set_num_threads(4)
        a = np.random.default_rng(0).random(4_000_000)
        out = np.empty_like(a)
        short, long = np.arange(0, a.size + 1, 100), np.arange(0, a.size + 1, 20_000)
        gpusort.sort(a, offsets=short, out=out, device="cpu")
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used, resource.RLIM_INFINITY))
        for _ in range(5):
            try:
                gpusort.sort(a, offsets=long, out=out, device="cpu")
            except MemoryError as error:
                assert str(error)
        print("alive")
    """
    assert run_python(code) == "alive"


@linux_only
def test_nothing_grows_over_thousands_of_calls(where):
    a = make((3, 40))

    def work(rounds):
        for _ in range(rounds):
            call(gpusort.sort, where, a)
            call(gpusort.argsort, where, a)
            call(gpusort.sort_by_key, where, a, a)
            with suppress(ValueError):
                call(gpusort.sort, where, a, axis=5)
        gc.collect()
        resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
        descriptors = len(list(Path("/proc/self/fd").iterdir()))
        exact = descriptors, sys.getrefcount(a), sys.getrefcount(a.dtype)
        return exact, sys.getallocatedblocks(), resident_pages

    exact, objects, pages = work(100)
    exact_after, objects_after, pages_after = work(600)
    assert exact_after == exact
    assert objects_after - objects < 300
    assert pages_after - pages < 300
