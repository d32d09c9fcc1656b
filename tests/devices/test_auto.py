"""device="auto" and explain(), with a pretend GPU that can fail."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import gpusort
from gpusort._arrays import host
from gpusort._devices import auto
from gpusort._devices.costs import Costs, Work
from gpusort._extension import core
from gpusort._testing.inputs import make

A = make((100, 1000), pattern="random")
# Each sort of A takes 1 s on the CPU and next to nothing on the GPU.
COSTS = Costs(cpu_per_element=1 / A.size, start_up=2.5)


class PretendGpu:
    """Stands where the best Vulkan device would, and sorts on the CPU."""

    costs = COSTS
    tuning_source = "pretend"

    def __init__(self):
        self.info = SimpleNamespace(id="vulkan:0", kind="discrete")
        self.handle = self
        self.is_open = False
        self.sorts = 0
        self.failure = None
        self.real_sort = core.execute

    def open(self, device):
        if self.failure and not self.is_open:
            raise self.failure
        self.is_open = True
        return self

    def sort(self, handle, *args):
        self.sorts += handle is self
        if handle is self and self.failure:
            raise self.failure
        self.real_sort(None, *args)


@pytest.fixture
def gpu(monkeypatch, set_threads):
    pretend = PretendGpu()
    set_threads(1)
    monkeypatch.setattr(core, "execute", pretend.sort)
    monkeypatch.setattr(auto, "_history", auto._History())
    monkeypatch.setattr(auto, "_DEFAULT_COSTS", COSTS)
    monkeypatch.setattr(auto, "find_device", lambda name: pretend.info)
    monkeypatch.setattr(auto, "opened_device", lambda: pretend if pretend.is_open else None)
    monkeypatch.setattr(auto, "open_device", pretend.open)
    monkeypatch.setattr(host, "open_device", pretend.open)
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


def test_lost_input_is_an_error(gpu):
    gpu.is_open, gpu.failure = True, core.InputLostError("on fire")
    a = A.copy()
    with pytest.raises(gpusort.DeviceError, match="on fire"):
        gpusort.sort(a, out=a, device="auto")
    sort_and_check()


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


def test_explain_says_when_numpy_does_the_work():
    assert "complex128" in gpusort.explain([1j], device="auto").reason


@pytest.mark.parametrize("options", [{"op": "shuffle"}, {"axis": 3}, {"device": "gpu"}], ids=str)
def test_explain_names_a_bad_argument(options):
    [value] = options.values()
    with pytest.raises(ValueError, match=str(value)):
        gpusort.explain([2, 1], **options)
