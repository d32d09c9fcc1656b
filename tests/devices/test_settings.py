"""Thread counts, environment variables and the version check."""

import os
import sys

import pytest

import gpusort
from gpusort._support.processors import cgroup_quotas

THREADS = "print(gpusort.get_num_threads())"


def test_set_num_threads(set_threads):
    set_threads(3)
    assert gpusort.get_num_threads() == 3
    for bad, error in [
        (0, ValueError),
        (-1, ValueError),
        (2**32 + 1, ValueError),
        (2.0, TypeError),
    ]:
        with pytest.raises(error):
            set_threads(bad)
    assert gpusort.get_num_threads() == 3


def test_threadpoolctl_limits_the_threads(set_threads):
    threadpoolctl = pytest.importorskip("threadpoolctl", "3.2")
    set_threads(4)
    with threadpoolctl.threadpool_limits(1):
        assert gpusort.get_num_threads() == 1
    assert gpusort.get_num_threads() == 4


@pytest.mark.parametrize(
    ("environment", "count"),
    [
        ({"OMP_NUM_THREADS": "1"}, "1"),
        ({"OMP_NUM_THREADS": "1,8"}, "1"),
        ({"OMP_NUM_THREADS": "1", "GPUSORT_NUM_THREADS": "7"}, "7"),
    ],
)
def test_the_environment_sets_the_threads(run_python, environment, count):
    assert run_python(THREADS, **environment) == count


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs affinity masks")
def test_the_affinity_mask_limits_the_threads(run_python):
    pinned = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); import gpusort"
    assert run_python(THREADS, imports=pinned, OMP_NUM_THREADS="many") == "1"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has cgroups")
@pytest.mark.parametrize(
    ("membership", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "max 100000"}, []),
        ("0::/", {"cpu.max": "150000 100000"}, [2]),
        ("0::/a/b", {"a/cpu.max": "300000 100000", "a/b/cpu.max": "max 100000"}, [3]),
        ("2:cpu:/job", {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, [1]),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
        ("0::/my job:1", {"my job:1/cpu.max": "200000 100000"}, [2]),
        (
            "5:cpuset:/x\n4:cpuacct,cpu:/x\n1:name=systemd:/x",
            {
                "cpuset/x/tasks": "1",
                "cpu,cpuacct/x/cpu.cfs_quota_us": "300000",
                "cpu,cpuacct/x/cpu.cfs_period_us": "100000",
            },
            [3],
        ),
    ],
)
def test_cgroup_quotas(tmp_path, membership, files, quotas):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(cgroup_quotas(tmp_path)) == quotas


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("GPUSORT_DEVICE", "cuda"),
        ("GPUSORT_DEVICE", "vulkan:99"),
        ("GPUSORT_NUM_THREADS", "0"),
        ("GPUSORT_NUM_THREADS", "two"),
        ("GPUSORT_CPU_ISA", "mmx"),
        ("GPUSORT_MEMORY_LIMIT", "1GB"),
        ("GPUSORT_MEMORY_LIMIT", "-5"),
    ],
)
def test_a_bad_value_names_its_variable(run_python, variable, value):
    error = run_python("gpusort.sort([2, 1])", status=1, **{variable: value})
    assert f"{variable}={value!r}" in error.splitlines()[-1]


def test_the_instruction_set_can_be_chosen(run_python):
    code = "print(gpusort._extension.core.get_cpu_isa())"
    assert run_python(code, GPUSORT_CPU_ISA="scalar") == "scalar"


@pytest.mark.vulkan
def test_the_default_device_serves_even_small_calls(run_python):
    code = "gpusort.sort(np.ones(3)); print('vulkan' in gpusort._devices.opening._opened)"
    assert run_python(code, GPUSORT_DEVICE="vulkan") == "True"


@pytest.mark.vulkan
def test_device_arrays_ignore_a_default_of_cpu(run_python):
    code = "print(gpusort.sort(gpusort.to_device([2, 1])).numpy())"
    assert run_python(code, GPUSORT_DEVICE="cpu") == "[1 2]"


@pytest.mark.vulkan
def test_the_memory_limit_binds_device_arrays_but_not_host_arrays(run_python):
    code = """
        a = np.random.default_rng(0).random(600_000, "float32")
        assert (gpusort.sort(a, device="vulkan") == np.sort(a)).all()
        gpusort.to_device(a)
    """
    error = run_python(code, status=1, GPUSORT_MEMORY_LIMIT=2**21)
    assert "to_device" in error
    assert error.splitlines()[-1].startswith("MemoryError")


def test_another_releases_extension_is_refused(run_python):
    stale = "import _gpusort; _gpusort.__version__ = '0.0.1'"
    assert "reinstall gpusort" in run_python("import gpusort", imports=stale, status=1)
