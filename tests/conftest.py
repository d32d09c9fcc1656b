"""Fixtures that run one test on every backend."""

import os
import subprocess
import sys
import textwrap
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import gpusort
from gpusort._devices.listing import find_device
from gpusort._extension import core
from gpusort._testing.oracle import Resident

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,  # A first call may compile a pipeline.
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

VULKAN = pytest.param("vulkan", marks=pytest.mark.vulkan)
RESIDENT = pytest.param(Resident(), marks=pytest.mark.vulkan, id="resident")


def pytest_addoption(parser):
    parser.addoption(
        "--require-vulkan", action="store_true", help="fail, not skip, without a Vulkan device"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "vulkan: needs a usable Vulkan device")


@cache
def _vulkan_problem():
    """Why device="vulkan" cannot be used, or None."""
    try:
        find_device("vulkan")
    except gpusort.DeviceError as error:
        return str(error)
    return None


# This is a hook, because a fixture would run only after those of wider scope had opened a device.
@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("vulkan") and (problem := _vulkan_problem()):
        stop = pytest.fail if item.config.getoption("--require-vulkan") else pytest.skip
        stop(f"no usable Vulkan device: {problem}")


@pytest.fixture(scope="session", autouse=True)
def _ignore_the_users_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(params=["cpu", VULKAN])
def device(request):
    """Each backend, as a `device=` argument."""
    return request.param


@pytest.fixture(params=["cpu", VULKAN, RESIDENT])
def where(request):
    """Each backend and DeviceArrays too, for the oracle's `call` and `check`."""
    return request.param


@pytest.fixture(params=[False, True], ids=["ascending", "descending"])
def descending(request):
    return request.param


@pytest.fixture
def set_threads():
    """`set_num_threads`, undone after the test."""
    before = gpusort.get_num_threads()
    yield gpusort.set_num_threads
    gpusort.set_num_threads(before)


@pytest.fixture
def run_python(tmp_path):
    """Runs code in a new interpreter, with keywords as its environment, and returns its output.

    The code finds `gpusort` and `np` imported, unless `imports` says otherwise. It must exit with
    `status`; where that is not 0, the result is what it wrote to stderr.
    """
    folders = [Path(gpusort.__file__).parent.parent, Path(core.__file__).parent]
    folders += filter(None, [os.environ.get("PYTHONPATH")])
    inherited = {name: text for name, text in os.environ.items() if not name.startswith("GPUSORT_")}
    inherited["PYTHONPATH"] = os.pathsep.join(map(str, folders))

    def run(code, *, imports="import gpusort, numpy as np", status=0, **environment):
        script = tmp_path / "script.py"
        script.write_text(f"{imports}\n{textwrap.dedent(code)}", "utf-8")
        done = subprocess.run(
            [sys.executable, script],
            env=inherited | {name: str(value) for name, value in environment.items()},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert status or "Traceback" not in done.stderr, done.stderr
        return (done.stderr if status else done.stdout).strip()

    return run
