# A short form of `windows`: the same compiler, but run on Linux, and a few of the tests.
source tools/rigs/wine.bash
need_zig
packages=$rig/windows-packages
foreign_wheels "$packages" win_amd64 3.11 numpy pytest colorama hypothesis threadpoolctl
cc=(python3 tools/windows_cc.py x86_64)

cross_compile objects "${cc[@]}" compile -O1 \
    -isystem "$windows_python/include" -isystem "$packages/numpy/_core/include"
"${cc[@]}" link _gpusort.pyd objects/*.o "$windows_python/libs/python3.lib"

export PYTHONPATH="Z:$tree;Z:$packages"
python=$windows_python/python.exe
check_devices "$python"
"${cc[@]}" compile -Icsrc -c tests/c/windows_groups.c -o groups.o
"${cc[@]}" link groups.dll groups.o
windows "$python" -c 'import ctypes; assert ctypes.CDLL("./groups.dll").threads_fill_each_group_in_turn()'
windows "$python" -m gpusort selftest --device cpu --trials 30 --elements 100000
(($#)) || set -- tests/test_{platforms,process}.py tests/devices/test_pipeline_cache.py -m "not vulkan"
windows "$python" -m pytest "$@"
