"""What differs between systems: folders, open files, integer widths, libraries and the GIL."""

import runpy
import shutil
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import gpusort
from gpusort._support import files
from gpusort._testing.oracle import check

ROOT = Path(__file__).parent.parent
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="concerns Windows")
needs_cc = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux's C compiler"
)


@pytest.mark.parametrize(
    ("system", "variables", "config", "cache"),
    [
        ("linux", ["APPDATA", "LOCALAPPDATA"], "home/.config", "home/.cache"),
        ("darwin", [], "home/.config", "home/.cache"),
        ("win32", [], "home/AppData/Roaming", "home/AppData/Local"),
        ("win32", ["APPDATA", "LOCALAPPDATA"], "APPDATA", "LOCALAPPDATA"),
        ("win32", ["APPDATA", "LOCALAPPDATA", "XDG_CACHE_HOME"], "APPDATA", "XDG_CACHE_HOME"),
        ("win32", ["APPDATA", "XDG_CONFIG_HOME"], "XDG_CONFIG_HOME", "home/AppData/Local"),
        ("darwin", ["XDG_CONFIG_HOME", "XDG_CACHE_HOME"], "XDG_CONFIG_HOME", "XDG_CACHE_HOME"),
    ],
)
def test_each_system_has_its_folders(tmp_path, monkeypatch, system, variables, config, cache):
    for name in ("APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name) if name in variables else "")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setattr(sys, "platform", system)
    assert files.config_folder() == tmp_path / config / "gpusort"
    assert files.cache_folder() == tmp_path / cache / "gpusort"


def test_relative_folders_do_not_follow_the_working_folder(run_python, tmp_path):
    code = """
        os.chdir("..")
        print(files.config_folder(), files.cache_folder(), sep="\\n")
    """
    imports = f"import os; os.chdir({str(tmp_path)!r}); from gpusort._support import files"
    folders = run_python(code, imports=imports, XDG_CONFIG_HOME="a", XDG_CACHE_HOME="b")
    assert folders.splitlines() == [str(tmp_path / it / "gpusort") for it in "ab"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps a working folder in being")
def test_import_needs_no_working_folder(run_python, tmp_path):
    gone = tmp_path / "gone"
    gone.mkdir()
    imports = f"import os; os.chdir({str(gone)!r}); os.rmdir({str(gone)!r}); import gpusort"
    code = "print(gpusort._support.files.cache_folder())"
    assert run_python(code, imports=imports, XDG_CACHE_HOME=tmp_path) == str(tmp_path / "gpusort")


def test_a_file_is_replaced_though_a_reader_has_it_open_for_a_while(tmp_path):
    path = tmp_path / "tuning.json"
    files.write_atomically(path, b"old")
    closer = threading.Timer(0.05, path.open("rb").close)
    closer.start()
    files.write_atomically(path, b"new")
    closer.join()
    assert files.read_shared(path) == b"new"
    assert list(tmp_path.iterdir()) == [path]


@windows_only
def test_a_file_that_stays_open_stays_whole_and_is_named(tmp_path):
    path = tmp_path / "tuning.json"
    files.write_atomically(path, b"old")
    with path.open("rb"), pytest.raises(PermissionError, match=r"tuning\.json"):
        files.write_atomically(path, b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_readers_and_writers_of_one_file_see_it_whole(tmp_path):
    path = tmp_path / "tuning.json"

    def write_and_read(turn):
        files.write_atomically(path, bytes([turn]) * 50_000)
        data = files.read_shared(path)
        return len(data), len(set(data))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, range(40))) == {(50_000, 1)}
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("stride", [2**31 + 8, 2**32 + 8])
@pytest.mark.parametrize("step", [1, -1])
def test_strides_past_32_bits(device, stride, step):
    untouched = np.zeros(stride + 64, "uint8")  # So it takes only addresses.
    a = as_strided(untouched, (2, 3), (stride, 1))[::step]
    gpusort.fill(a, 7, device=device)
    assert a.tolist() == [[7, 7, 7], [7, 7, 7]]
    a[...] = [[5, 1, 9], [4, 8, 2]]
    assert gpusort.argsort(a, axis=0, device=device).tolist() == [[1, 0, 1], [0, 1, 0]]
    gpusort.sort(a, out=a, device=device)
    assert a.tolist() == [[1, 5, 9], [2, 4, 8]]


@pytest.mark.parametrize("code", "iIlLqQ")
def test_each_of_cs_integer_types_is_sorted_and_may_hold_indices(device, code):
    a = np.array([3, 1, 2], code)
    check(a, device)
    if code.islower():
        assert gpusort.argsort(a, dtype=code, device=device).tolist() == [1, 2, 0]


@windows_only
def test_a_narrowed_affinity_mask_limits_the_threads(run_python):
    imports = """if True:
        from ctypes import c_size_t, c_void_p, windll
        assert windll.kernel32.SetProcessAffinityMask(c_void_p(-1), c_size_t(1))
        import gpusort"""
    assert run_python("print(gpusort.get_num_threads())", imports=imports) == "1"


@needs_cc
def test_macos_is_searched_where_the_sdk_and_homebrew_install(tmp_path):
    (tmp_path / "main.c").write_text("""
        #include "system/vulkan_library.c"

        void *gs_find_in_library(const char *library, const char *function) {
            return strcmp(library, getenv("INSTALLED")) == 0 ? (void *)function : NULL;
        }

        int main(void) {
            char tried[512];
            const char *found = gs_find_in_vulkan("found", tried, sizeof tried);
            printf("%s: %s", found ? found : "missing", tried);
        }
    """)
    command = ["cc", "-D__APPLE__", f"-I{ROOT / 'csrc'}", "main.c", "-o", "search"]
    subprocess.run(command, cwd=tmp_path, check=True)

    def search(**environment):
        return subprocess.check_output([tmp_path / "search"], env=environment, text=True)

    folders = ["", "/sdk/lib/", "/usr/local/lib/", "/opt/homebrew/lib/"]
    paths = [it + name for name in ("libvulkan.1.dylib", "libMoltenVK.dylib") for it in folders]
    for i, path in enumerate(paths):
        assert search(INSTALLED=path, VULKAN_SDK="/sdk") == f"found: {', '.join(paths[:i])}"
    without_sdk = f"missing: {', '.join(it for it in paths if 'sdk' not in it)}"
    assert search(INSTALLED="") == search(INSTALLED="", VULKAN_SDK="x" * 5000) == without_sdk


def test_a_32_bit_python_is_refused(monkeypatch):
    pytest.importorskip("setuptools", "70.1")
    monkeypatch.setattr(sys, "maxsize", 2**31 - 1)
    with pytest.raises(SystemExit, match="needs a 64-bit Python"):
        runpy.run_path(ROOT / "setup.py")


@needs_cc
@pytest.mark.skipif(sysconfig.get_platform() != "linux-x86_64", reason="needs -m32")
def test_a_32_bit_target_is_refused():
    command = ["cc", "-m32", "-fsyntax-only", ROOT / "csrc/system/compiler.h"]
    assert "64-bit targets" in subprocess.run(command, capture_output=True, text=True).stderr


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python has a GIL")
def test_the_gil_stays_off(run_python):
    assert run_python("import sys; print(sys._is_gil_enabled())", PYTHON_GIL="") == "False"


def test_threads_that_start_together_share_arrays_devices_and_settings(
    run_python, device, tmp_path
):
    code = f"""
        import threading
        from concurrent.futures import ThreadPoolExecutor

        a = np.random.default_rng(0).integers(0, 1000, (20, 2000), "int32")
        order = np.argsort(a, stable=True)
        start = threading.Barrier(8)
        latest = [a]

        def work(seed):
            start.wait()
            for turn in range(20):
                if {device!r} == "vulkan" and (seed + turn) % 4 == 0:
                    latest[0] = gpusort.to_device(a)  # Whichever thread is last frees the old one.
                assert (np.asarray(gpusort.argsort(latest[0], device={device!r})) == order).all()
                for row, want in zip(a, order):
                    assert (gpusort.sort_by_key(row, row)[1] == row[want]).all()
                assert (gpusort.argsort(a) == order).all()
                gpusort.set_num_threads(1 + (seed + turn) % 3)
                gpusort.release_memory()

        with ThreadPoolExecutor(8) as pool:
            print(len(list(pool.map(work, range(8)))))
    """
    assert run_python(code, XDG_CACHE_HOME=tmp_path) == "8"
