#!/usr/bin/env bash
# Builds and runs the C tests of the core. Arguments choose among the builds:
#   address   Both backends under AddressSanitizer and UBSan; needs a Vulkan device
#   thread    The CPU backend under ThreadSanitizer
#   neon      The CPU backend on emulated Arm; needs Debian's gcc-aarch64-linux-gnu and qemu-user
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cpu=(csrc/cpu/*/*.c csrc/cpu/*.c csrc/common/*.c csrc/system/*.c)
# The table of operations names the functions of both backends.
for source in csrc/ops/*.c; do
    [[ $source == */table.c ]] || cpu+=("$source")
done
vulkan=(csrc/gpusort.c csrc/ops/table.c csrc/vulkan/*.c csrc/vulkan/*/*.c)
flags=(-std=c11 -Wall -Wextra -Werror -D_GNU_SOURCE -DGS_SHRINK=16 -Icsrc -I"$work" -pthread)
sanitizers=("-fsanitize=address,undefined" -fno-sanitize-recover=all)

# build TEST WRAPPED SOURCE... links $work/TEST with $compiler, and lets it wrap those functions.
# Objects are shared until the compiler changes.
build() {
    local test=$1 wrapped=$2 objects=()
    shift 2
    for source in "$@"; do
        objects+=("$work/${source//\//-}.o")
        [[ -e ${objects[-1]} ]] || printf '%s\0' "$source" -o "${objects[-1]}"
    done >"$work/jobs"
    xargs -0 -n 3 -P "$(nproc)" "${compiler[@]}" "${flags[@]}" -c <"$work/jobs"
    "${compiler[@]}" "${flags[@]}" "-Wl,--wrap=${wrapped// /,--wrap=}" "${objects[@]}" -ldl -lm \
        -o "$work/$test"
}

build_cpu_test() {
    compiler=("$@")
    rm -f "$work"/*.o
    build cpu "posix_memalign pthread_create gs_should_stop" "${cpu[@]}" tests/c/cpu_*.c
}

build_device_test() {
    build "$1" "malloc calloc posix_memalign free pthread_create gs_should_stop" "${cpu[@]}" \
        "${vulkan[@]}" tests/c/vulkan_{injection,scenario}.c "${@:2}"
}

build_mocks() {
    local loader
    loader=$("${CC:-gcc}" -print-file-name=libvulkan.so.1)
    for library in vulkan cuda; do
        "${CC:-gcc}" -shared -fPIC -Icsrc -DREAL_LOADER="\"$loader\"" \
            "tests/drivers/mock_$library.c" -ldl -o "$work/lib$library.so.1"
    done
}

(($#)) || set -- address thread neon
for name in "$@"; do
    echo "== $name"
    case $name in
    address)
        build_cpu_test "${CC:-gcc}" -O1 -g1 "${sanitizers[@]}"
        python3 tools/embed_spirv.py "$work"
        build_device_test vulkan tests/c/vulkan_{test,operations}.c
        build_device_test cuda tests/c/cuda_test.c
        build_mocks
        "$work/cpu" "${ROUNDS:-1}"
        # Drivers leak, so these tests count the core's own allocations instead.
        ASAN_OPTIONS=detect_leaks=0 "$work/vulkan"
        ASAN_OPTIONS=detect_leaks=0 LD_LIBRARY_PATH=$work${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$work/cuda"
        ;;
    thread)
        build_cpu_test "${CC:-gcc}" -O1 -g1 -fsanitize=thread
        TSAN_OPTIONS=halt_on_error=1 "$work/cpu" "${ROUNDS:-1}"
        ;;
    neon)
        build_cpu_test aarch64-linux-gnu-gcc -O3 -static
        qemu-aarch64 "$work/cpu" "${ROUNDS:-1}"
        ;;
    *)
        echo "usage: $0 [address] [thread] [neon]" >&2
        exit 2
        ;;
    esac
done
