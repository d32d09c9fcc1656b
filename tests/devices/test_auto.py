"""device="auto" and explain(), with a pretend GPU that can fail, on a pretend clock."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import gpusort
from gpusort._devices import auto
from gpusort._devices.costs import Costs, Work
from gpusort._extension import core
from gpusort._testing.inputs import make

A = make((100, 1000), pattern="random")
# Each sort of A takes 1 s on the CPU and next to nothing on the GPU.
COSTS = Costs(cpu_per_element=1 / A.size, start_up=2.5)


class PretendGpu:
    """Stands where the best Vulkan device would, and sorts on the CPU. It is the clock too."""

    costs = COSTS
    tuning_source = "pretend"

    def __init__(self):
        self.info = SimpleNamespace(id="vulkan:0", name="A GPU", kind="discrete")
        self.handle = self
        self.is_open = False
        self.sorts = 0
        self.failure = None
        self.real_sort = core.execute
        self.now = 0.0
        self.seconds = {"cpu": 1.0, "gpu": 0.001}
        self.compiles = 0  # This many more sorts take a minute to build a pipeline.
        self.pipelines = 0

    def open(self, device):
        if self.failure and not self.is_open:
            raise self.failure
        self.is_open = True
        return self

    def usage(self):
        return {"pipelines": self.pipelines}

    def sort(self, handle, *args):
        self.sorts += handle is self
        if handle is self and self.failure:
            raise self.failure
        self.now += self.seconds["gpu" if handle else "cpu"]
        if handle and self.pipelines < self.compiles:
            self.pipelines += 1
            self.now += 60
        self.real_sort(None, *args)

    def count_sorts(self, calls, shape=lambda call: A.shape):
        """How many of that many calls come here. They sort nothing."""
        before = self.sorts
        self.real_sort = lambda *args: None
        for call in range(calls):
            gpusort.sort(np.empty(shape(call), A.dtype), device="auto")
        return self.sorts - before


@pytest.fixture
def gpu(monkeypatch, set_threads):
    pretend = PretendGpu()
    set_threads(1)
    clock = SimpleNamespace(perf_counter=lambda: pretend.now, monotonic=lambda: pretend.now)
    monkeypatch.setattr(core, "execute", pretend.sort)
    monkeypatch.setattr(auto, "time", clock)
    monkeypatch.setattr(auto, "_DEFAULT_COSTS", COSTS)
    monkeypatch.setattr(auto, "_history", auto._History())
    monkeypatch.setattr(auto, "find_device", lambda name: pretend.info)
    monkeypatch.setattr(auto, "opened_device", lambda: pretend if pretend.is_open else None)
    monkeypatch.setattr(auto, "open_device", pretend.open)
    monkeypatch.setattr(auto, "ListedDevice", lambda info: pretend)
    monkeypatch.setattr(auto, "apply_tuning", lambda device: None)
    monkeypatch.setattr(auto, "passes_self_check", lambda device: True)
    return pretend


def sort_and_check():
    assert (gpusort.sort(A, device="auto") == np.sort(A)).all()


def test_the_gpu_starts_once_it_would_have_paid_and_then_stays(gpu):
    for sorts_so_far, device in [(0, "cpu"), (0, "cpu"), (1, "vulkan:0"), (2, "vulkan:0")]:
        assert gpusort.explain(A, device="auto").device == device
        sort_and_check()
        assert gpu.sorts == sorts_so_far


def test_an_open_gpu_is_not_used_where_it_is_slower(gpu):
    gpu.is_open = True
    assert gpusort.explain(A[:1], device="auto").device == "cpu"
    assert gpusort.explain(A, op="fill", device="auto").device == "cpu"
    gpu.costs = replace(COSTS, gpu_per_call=9.0)
    assert gpusort.explain(A, device="auto").reason == "the CPU is expected to be faster"


def test_a_filter_goes_to_the_gpu_by_its_window(gpu):
    gpu.is_open, gpu.costs = True, Costs(gpu_per_call=1e-3)

    def chosen(a, size):
        return gpusort.explain(a, op="median_filter", size=size, device="auto").device

    assert [chosen(A, size) for size in (3, 101)] == ["cpu", "vulkan:0"]
    assert chosen(np.ma.masked_less(A, 0.5), 101) == "cpu"


def test_each_size_of_window_is_learnt_apart(gpu, monkeypatch):
    gpu.is_open, gpu.real_sort = True, lambda *args: None
    monkeypatch.setattr(core, "operate", gpu.sort)

    def calls_on_gpu(size, cpu_seconds):
        before, gpu.seconds = gpu.sorts, {"cpu": cpu_seconds, "gpu": 0.001}
        for _ in range(10):
            gpusort.median_filter(A, size, device="auto")
        return gpu.sorts - before

    gpu.costs = Costs()
    for _ in range(2):
        counts = calls_on_gpu(7, cpu_seconds=0.0005), calls_on_gpu(31, cpu_seconds=0.002)
    assert counts == (0, 10)


def test_a_gpu_that_turns_out_slow_is_not_used(gpu):
    gpu.costs = replace(COSTS, gpu_per_call=9.0)
    for _ in range(4):
        sort_and_check()
    assert (gpu.is_open, gpu.sorts) == (True, 0)


@pytest.mark.parametrize("is_open", [False, True])
def test_a_software_driver_is_never_chosen(gpu, is_open):
    gpu.is_open, gpu.info.kind = is_open, "software"
    for _ in range(4):
        sort_and_check()
    assert (gpu.is_open, gpu.sorts) == (is_open, 0)
    assert "software" in gpusort.explain(A, device="auto").reason


def test_a_missing_gpu_is_no_cause_for_a_warning(gpu, monkeypatch):
    def find_none(name):
        raise gpusort.DeviceError("no driver")

    monkeypatch.setattr(auto, "find_device", find_none)
    for _ in range(4):
        sort_and_check()
    assert "no driver" in gpusort.explain(A, device="auto").reason


@pytest.mark.parametrize("failure", [gpusort.DeviceError("on fire"), MemoryError("on fire")])
def test_after_a_failure_the_cpu_finishes_with_one_warning(gpu, failure):
    gpu.is_open, gpu.failure = True, failure
    with pytest.warns(RuntimeWarning, match="on fire") as caught:
        sort_and_check()
    sort_and_check()
    assert [warning.filename for warning in caught] == [__file__]
    assert gpu.sorts == 1


def test_a_gpu_that_fails_to_open_gives_one_warning(gpu):
    gpu.failure = gpusort.DeviceError("on fire")
    sort_and_check()
    sort_and_check()
    with pytest.warns(RuntimeWarning, match="on fire"):
        sort_and_check()
    sort_and_check()


def test_after_a_shortage_the_gpu_is_tried_within_a_minute(gpu):
    gpu.is_open, gpu.failure = True, MemoryError("full")
    with pytest.warns(RuntimeWarning, match="full") as caught:
        assert gpu.count_sorts(61) in (2, 3)
    assert len(caught) == 1
    gpu.failure = None
    gpu.now += 59
    assert gpu.count_sorts(5) == 5


def test_a_lost_gpu_is_never_tried_again(gpu):
    gpu.is_open = True
    assert gpu.count_sorts(7) == 7
    gpu.failure = gpusort.DeviceError("on fire")
    with pytest.warns(RuntimeWarning, match="from now on"):
        assert gpu.count_sorts(200) == 1


def growing(call):
    return (40 << call % 6, 1000 >> call // 6 % 2)


@pytest.mark.parametrize("shape", [lambda call: A.shape, growing], ids=["one shape", "many"])
@pytest.mark.parametrize("earlier_calls", [0, 100])
def test_a_far_slower_gpu_is_left_and_seldom_retried(gpu, shape, earlier_calls):
    gpu.is_open, gpu.costs = True, replace(COSTS, gpu_per_call=0.1)
    gpu.seconds["gpu"] = 0.1
    gpu.count_sorts(earlier_calls)
    gpu.seconds["gpu"] = 1000
    assert 0 < gpu.count_sorts(8, shape) < 8
    assert gpu.count_sorts(500, shape) == 0


@pytest.mark.parametrize("unit", [1, 1e-4], ids=["slow calls", "quick calls"])
def test_a_gpu_that_recovers_is_taken_up_again(gpu, unit):
    gpu.is_open, gpu.costs = True, Costs(cpu_per_element=unit / A.size)
    gpu.seconds = {"cpu": unit, "gpu": 3 * unit}
    assert gpu.count_sorts(1000) < 20
    gpu.seconds["gpu"] = 0.3 * unit
    gpu.count_sorts(300)
    assert gpu.count_sorts(100) > 95


@pytest.mark.parametrize("expected", [0.5, 0.9, 1.1, 2])
@pytest.mark.parametrize(("cpu", "on_gpu"), [(0.3, 1), (1, 0.8), (1, 1.25), (4, 1)])
def test_the_faster_device_is_found_whatever_was_expected(gpu, expected, cpu, on_gpu):
    gpu.is_open, gpu.costs = True, replace(COSTS, gpu_per_call=expected)
    gpu.seconds = {"cpu": cpu, "gpu": on_gpu}
    gpu.count_sorts(8)
    assert gpu.count_sorts(200) / 200 == pytest.approx(int(on_gpu < cpu), abs=0.06)


def test_compiling_is_not_held_against_the_gpu(gpu):
    gpu.is_open, gpu.compiles = True, 4
    assert gpu.count_sorts(10) == 10


def test_a_cpu_that_is_faster_than_expected_leaves_the_gpu_closed(gpu):
    gpu.seconds["cpu"] = 0.001
    gpu.count_sorts(100)
    assert not gpu.is_open


def test_top_k_is_priced_by_what_it_keeps(gpu, monkeypatch):
    monkeypatch.setattr(auto._history, "learner", auto.Learner(Costs()))
    huge = np.broadcast_to(np.float32(1), (1000, 10**6))
    assert gpusort.explain(huge, op="top_k", device="auto").device == "vulkan:0"
    assert gpusort.explain(huge, op="top_k", k=10, device="auto").device == "cpu"


def test_explain_foretells_each_choice_and_changes_none(gpu):
    gpu.seconds["gpu"] = 0.9
    for _ in range(200):
        was_open = gpu.is_open
        foretold = {gpusort.explain(A, device="auto").device for _ in range(3)}
        assert gpu.is_open == was_open
        assert foretold == {"vulkan:0" if gpu.count_sorts(1) else "cpu"}


def test_a_sort_in_place_keeps_its_only_copy_off_the_gpu(gpu):
    gpu.is_open, gpu.failure = True, gpusort.DeviceError("on fire")
    a = A.copy()
    gpusort.sort(a, out=a, device="auto")
    assert gpu.sorts == 0
    assert (a == np.sort(A)).all()


def test_an_out_that_overlaps_the_input_survives_a_failure(gpu, monkeypatch):
    def scribble_and_fail(handle, action, a, out, *args):
        if handle:
            out.fill(0)
            raise gpusort.DeviceError("on fire")
        gpu.real_sort(handle, action, a, out, *args)

    gpu.is_open = True
    monkeypatch.setattr(core, "execute", scribble_and_fail)
    a = A.copy()
    with pytest.warns(RuntimeWarning, match="on fire"):
        gpusort.sort(a, out=a[::-1], device="auto")
    assert (a[::-1] == np.sort(A)).all()


def test_numpy_selects_a_median_where_sorting_would_be_slower(gpu, monkeypatch):
    monkeypatch.setattr(core, "execute", None)
    assert gpusort.median(A, device="cpu") == np.median(A)


def test_the_model_ranks_work_sensibly():
    costs = Costs()
    large = Work(10**8, 10**4, 4, with_indices=False, strided=False)
    small = large._replace(elements=10**4)
    assert costs.gpu_seconds(large, 1) < costs.cpu_seconds(large, 1, "avx2")
    assert costs.gpu_seconds(small, 1) > costs.cpu_seconds(small, 1, "avx512")
    assert costs.cpu_seconds(large, 16, "avx2") < costs.cpu_seconds(large, 1, "avx2")


def test_explain_follows_a_named_device(device):
    explanation = gpusort.explain([2, 1], op="argsort", device=device)
    assert explanation.device.startswith(device)
    assert repr(device) in explanation.reason


@pytest.mark.vulkan
def test_explain_follows_a_device_array():
    d = gpusort.empty(3)
    assert gpusort.explain(d).device == d.device


@pytest.mark.parametrize(("op", "k"), [("sort", 1), ("top_k", 3)])
def test_explain_refuses_a_k_that_the_call_would(op, k):
    with pytest.raises(ValueError, match=r"^k "):
        gpusort.explain([2, 1], op=op, k=k)


def test_explain_says_when_numpy_does_the_work():
    assert "complex128" in gpusort.explain([1j], device="auto").reason


@pytest.mark.parametrize("options", [{"op": "shuffle"}, {"axis": 3}, {"device": "gpu"}], ids=str)
def test_explain_names_a_bad_argument(options):
    [value] = options.values()
    with pytest.raises(ValueError, match=str(value)):
        gpusort.explain([2, 1], **options)
