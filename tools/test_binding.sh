#!/usr/bin/env bash
# Runs the tests that cross csrc/python with it built under AddressSanitizer and UBSan. The rest of
# the core is left as it is, for tools/test_core.sh.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() {
    python setup.py -q build_ext --build-lib "$work" --build-temp "$work"
}

build
rm "$work"/_gpusort*.so "$work"/csrc/python/*.o
CFLAGS="${CFLAGS:-} -fsanitize=address,undefined -fno-sanitize-recover=all" build

# Python's own allocator would hide overruns. It and the drivers leak by design.
run() {
    LD_PRELOAD="$("${CC:-gcc}" -print-file-name=libasan.so) libstdc++.so.6" PYTHONMALLOC=malloc \
        ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
        PYTHONPATH=$work:$PWD PYTHONSAFEPATH=1 python -m pytest --capture=sys "$@"
}

run -m "not vulkan" tests/{arrays,functions}
run -m vulkan tests/arrays/test_{device_array,dlpack}.py tests/devices tests/drivers/test_cuda.py
