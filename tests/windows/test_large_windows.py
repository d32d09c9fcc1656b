"""Large windows stay within bounded memory, and can be interrupted."""

import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("side", "window", "most_mib"),
    [(2048, "size=3", 8), (1024, "size=301", 48), (200, "footprint=np.tri(301)", 48)],
)
def test_scratch_is_bounded(run_python, side, window, most_mib):
    """A table of offsets for each cell and each place at the border would take gigabytes."""
    code = f"""
        def resident(field):
            [line] = (line for line in open("/proc/self/status") if line.startswith(field))
            return int(line.split()[1]) / 1024

        a = np.empty(({side}, {side}), np.float32)
        np.random.default_rng(0).random(out=a, dtype=a.dtype)
        out = np.ones_like(a)
        before = resident("VmRSS")
        gpusort.median_filter(a, {window}, output=out, device="cpu")
        print(resident("VmHWM") - before)
    """
    assert float(run_python(code, GPUSORT_NUM_THREADS=16 if side < 2048 else 2)) < most_mib


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
def test_ctrl_c_cuts_every_method_short(run_python):
    code = """
        def interrupt(*_):
            raise KeyboardInterrupt

        signal.signal(signal.SIGALRM, interrupt)
        rng = np.random.default_rng(0)
        tall = np.broadcast_to(rng.random(1000, "float32"), (100_000, 1000))
        calls = [
            lambda out: gpusort.median_filter(tall, 7, output=out, device="cpu"),
            lambda out: gpusort.median_filter(tall, 301, output=out, device="cpu"),
            lambda out: gpusort.rolling_median(tall, 500, min_periods=1, out=out, device="cpu"),
        ]
        outs = [np.zeros(tall.shape, tall.dtype) for _ in calls]
        # A small array is a long job too, if its window is large.
        small, ragged = rng.random((90, 90)), rng.random((900, 900)) < 0.5
        calls.append(lambda out: gpusort.median_filter(small, None, ragged, out, device="cpu"))
        calls.append(lambda out: gpusort.median_filter(small, 2000, output=out, device="cpu"))
        outs += [np.zeros_like(small), np.zeros_like(small)]
        for call, out in zip(calls, outs):
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.02)
                call(out)
            except KeyboardInterrupt:
                print("finished" if out[-1, -1] else "cut short")
    """
    printed = run_python(code, imports="import gpusort, numpy as np, signal", GPUSORT_NUM_THREADS=1)
    assert printed.splitlines() == ["cut short"] * 5
