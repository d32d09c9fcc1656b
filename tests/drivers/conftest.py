"""Runs code on lavapipe while mock_vulkan.c poses as another driver, and mock_cuda.c as CUDA."""

import subprocess
import sys
from pathlib import Path

import pytest

import gpusort

HERE = Path(__file__).parent
PRELUDE = """
import ctypes, gpusort, numpy as np
from gpusort._devices.opening import open_device

class Mock:
    def __init__(self, library):
        vars(self)["library"] = ctypes.CDLL(library)
    def __getattr__(self, name):
        return ctypes.c_int64.in_dll(self.library, name).value
    def __setattr__(self, name, value):
        ctypes.c_int64.in_dll(self.library, name).value = value

def open_with_small_tiles(**settings):  # They compile quickly.
    device = open_device()
    sizes = [name for name in device.get_tuning() if name.endswith(".items")]
    small = {name: 8 if name.startswith("select.") else 2 for name in sizes}  # The least allowed.
    device.set_tuning(small | settings)
    return device

def shuffled(*shape):
    return np.random.default_rng(0).integers(0, 2**30, shape, np.int32)

def check_sort(*shape, device="vulkan"):
    a = shuffled(*shape)
    assert (gpusort.sort(a, device=device) == np.sort(a)).all()

mock = Mock("libvulkan.so.1")
"""


@pytest.fixture(scope="session")
def mock_environment(tmp_path_factory):
    names = [device.name for device in gpusort.devices()[1:]]
    if sys.platform != "linux" or len(names) != 1 or "llvmpipe" not in names[0]:
        pytest.skip("the mock needs Linux, and lavapipe as the only device")
    folder = tmp_path_factory.mktemp("mock")
    flags = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-I", HERE.parents[1] / "csrc"]
    mapped = Path("/proc/self/maps").read_text(encoding="utf-8").split()
    loader = next(word for word in mapped if "/libvulkan.so" in word)
    flags.append(f'-DREAL_LOADER="{loader}"')
    for name in "vulkan", "cuda":
        files = [HERE / f"mock_{name}.c", "-ldl", "-o", folder / f"lib{name}.so.1"]
        subprocess.run(["cc", *flags, *files], check=True)
    return {
        "LD_LIBRARY_PATH": folder,
        "XDG_CACHE_HOME": folder,
        "VK_INSTANCE_LAYERS": "",  # They would hold the calls to the real driver's limits.
        "GPUSORT_NUM_THREADS": 2,
    }


@pytest.fixture
def run_posing(run_python, mock_environment):
    """Like `run_python`, with the mock's variables set from `pose`. The code sees PRELUDE."""

    def run(pose, code, **options):
        settings = "".join(f"mock.{name} = {value}\n" for name, value in pose.items())
        return run_python(code, imports=PRELUDE + settings, **mock_environment | options)

    return run
