#!/usr/bin/env bash
# Builds and runs the C tests of the CPU backend. Arguments choose among the builds:
#   address   AddressSanitizer and UBSan
#   thread    ThreadSanitizer
#   neon      64-bit Arm under emulation; needs Debian's gcc-aarch64-linux-gnu and qemu-user
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

sources=(csrc/cpu/simd/*.c csrc/cpu/*.c csrc/common/*.c tests/c/cpu_*.c)
flags=(-std=c11 -Wall -Wextra -Werror -D_GNU_SOURCE -DGS_SHRINK=16 -I"$PWD/csrc" -pthread)
wrapped=-Wl,--wrap=posix_memalign,--wrap=pthread_create,--wrap=gs_should_stop

# build COMPILER FLAG... leaves the test at $work/test.
build() {
    rm -f "$work"/*
    printf '%s\0' "${sources[@]/#/$PWD/}" |
        (cd "$work" && xargs -0 -n 1 -P "$(nproc)" "$@" "${flags[@]}" -c)
    "$@" "${flags[@]}" "$wrapped" "$work"/*.o -o "$work/test"
}

(($#)) || set -- address thread neon
for name in "$@"; do
    echo "== $name"
    case $name in
    address)
        build "${CC:-gcc}" -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
        "$work/test" "${ROUNDS:-4}"
        ;;
    thread)
        build "${CC:-gcc}" -O1 -g1 -fsanitize=thread
        TSAN_OPTIONS=halt_on_error=1 "$work/test" "${ROUNDS:-1}"
        ;;
    neon)
        build aarch64-linux-gnu-gcc -O3 -static
        qemu-aarch64 "$work/test" "${ROUNDS:-2}"
        ;;
    *)
        echo "usage: $0 [address] [thread] [neon]" >&2
        exit 2
        ;;
    esac
done
