# Linux's CPython for arm64 under QEMU, which has no Vulkan and keeps x86's order of memory.
debian_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
conda_packages "$rig/arm-python" linux-aarch64 python=3.12
packages=$rig/arm-packages
foreign_wheels "$packages" manylinux_2_28_aarch64 3.12 numpy pytest hypothesis

cross_compile objects aarch64-linux-gnu-gcc -O3 -fPIC \
    -isystem "$rig/arm-python/include/python3.12" -isystem "$packages/numpy/_core/include"
aarch64-linux-gnu-gcc -shared objects/*.o -pthread -ldl -o _gpusort.abi3.so

export PYTHONPATH=$tree:$packages
python=(qemu-aarch64 -L /usr/aarch64-linux-gnu "$rig/arm-python/bin/python3.12")
expect_info "; neon;" "${python[@]}"
"${python[@]}" -m gpusort selftest --device cpu --trials 30 --elements 100000
# Tests that start another Python cannot run, as only this one is emulated.
(($#)) || set -- tests/functions
"${python[@]}" -m pytest -q -m "not vulkan" "$@"
