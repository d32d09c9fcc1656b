# What the two Windows rigs share: Windows' CPython 3.11 under Wine, with lavapipe behind Vulkan.
debian_packages wine wine64 xvfb libvulkan1 mesa-vulkan-drivers
windows_python=$rig/windows-python
conda_packages "$windows_python" win-64 python=3.11
# Wine 8 aborts when the platform module asks WMI, as it does from Python 3.12.
echo 'import sys; sys.modules["_wmi"] = None' >"$windows_python/Lib/sitecustomize.py"

# Wine's Vulkan needs a display.
Xvfb -displayfd 3 -nolisten tcp -screen 0 640x480x24 3>"$temporary/display" 2>/dev/null &
display_job=$!
trap 'wineserver -k || true; kill $display_job; rm -rf "$temporary"' EXIT
until [[ -s $temporary/display ]]; do
    kill -0 $display_job
    sleep 0.1
done
DISPLAY=:$(<"$temporary/display")

# NumPy needs functions that only Microsoft's C library, beside python.exe, has.
export WINEDLLOVERRIDES="ucrtbase=n,b;winedbg.exe=d;mscoree,mshtml="
export DISPLAY WINEPREFIX=$rig/wine WINEDEBUG=-all
# About one start in 500 fails, most likely as a random mapping lands on an address that Windows
# fixes. A container may forbid turning the randomness off.
wine=(setarch -R wine)
setarch -R true 2>/dev/null || wine=(wine)
[[ -d $WINEPREFIX ]] || "${wine[@]}" winecfg -v win10

# Under Wine, Python cannot start with its output in a file.
windows() {
    "${wine[@]}" "$@" </dev/null 2>&1 | cat
}

# check_devices PYTHON
check_devices() {
    expect_info "; $(best_x86_isa);" windows "$1"
    WINEDLLOVERRIDES+=";vulkan-1=d" expect_info "includes Vulkan; tried vulkan-1.dll" windows "$1"
}

# These two set variables for a child's Vulkan, which Wine does not pass on.
export PYTEST_ADDOPTS="-q --require-vulkan -p no:cacheprovider \
--deselect tests/devices/test_devices.py::test_without_a_driver \
--deselect tests/vulkan/test_merge_sort.py::test_lavapipe_subgroup_sizes"
