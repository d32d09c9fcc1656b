# CPython without the GIL, on the CPU and on lavapipe.
debian_packages libvulkan1 mesa-vulkan-drivers
conda_packages "$rig/free-threaded-python" linux-64 python=3.14 python-freethreading
CC=${CC:-gcc} native_build "$rig/free-threaded-python/bin/python"

expect_info "; $(best_x86_isa);" .venv/bin/python
.venv/bin/python -c 'import sys, gpusort; assert not sys._is_gil_enabled()'
.venv/bin/pytest -q -n auto --require-vulkan "$@"
