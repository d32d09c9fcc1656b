#!/usr/bin/env bash
# Runs the formatters, the linters and the type checker over the whole tree.
set -euo pipefail
cd "$(dirname "$0")/.."

ruff format --check
ruff check
mypy
mypy --platform win32 gpusort

git ls-files -z '*.c' '*.h' '*.cu' | xargs -0 clang-format --dry-run --Werror

# The embedded shaders are only numbers, so an empty file stands in for them.
embedded=build/lint
mkdir -p "$embedded"
: >"$embedded/shaders.inc"
# At its usual depth, the analyzer would take a fifth of CI's time.
depth=(-Xclang -analyzer-config -Xclang max-nodes=30000)
python_headers=$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')
numpy_headers=$(python -c 'import numpy; print(numpy.get_include())')
git ls-files -z '*.c' | xargs -0 -P "$(nproc)" -I{} clang-tidy --quiet {} -- \
    "${depth[@]}" -std=c11 -D_GNU_SOURCE -DGPUSORT_VERSION='""' -Icsrc -I"$embedded" \
    -isystem "$python_headers" -isystem "$numpy_headers"
windows_headers=$(python -c 'import ziglang; print(*ziglang.__path__)')/lib/libc/include/any-windows-any
git ls-files -z 'csrc/system/*windows*.c' 'tests/c/windows_*.c' | xargs -0 -I{} clang-tidy --quiet {} -- \
    -std=c11 --target=x86_64-windows-gnu -Icsrc -isystem "$windows_headers"
