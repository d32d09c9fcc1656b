# Google's software driver, from Debian's Chromium. It can run only the baseline kernels.
debian_packages libvulkan1
if [[ ! -d $rig/swiftshader ]]; then
    apt-get update -qq
    apt-get download -qq chromium-common
    mkdir "$rig/swiftshader"
    dpkg-deb --fsys-tarfile chromium-common*.deb |
        tar -x -C "$rig/swiftshader" --strip-components=4 --wildcards '*swiftshader*'
fi
export VK_DRIVER_FILES=$rig/swiftshader/vk_swiftshader_icd.json
native_build python3

expect_info "; $(best_x86_isa);*SwiftShader" .venv/bin/python
.venv/bin/gpusort selftest --trials 30 --elements 100000
(($#)) || set -- tests/functions tests/vulkan
.venv/bin/pytest -q -n auto --require-vulkan -m vulkan "$@"
