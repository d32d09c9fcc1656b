#!/usr/bin/env bash
# Sets up and runs one test rig from nothing, on x86-64 Debian with micromamba. It installs
# packages, so run it in a container. docs/internals/contributing.md lists the rigs.
#
#   tools/platforms.sh NAME [ARGUMENT...]
#
# NAME is a file in tools/rigs/. A rig that runs pytest passes it the arguments. Downloads and
# builds go to a temporary folder, or to $RIG, where the next run finds them again.
set -euo pipefail
cd "$(dirname "$0")/.."

script=$PWD/tools/rigs/${1:-}.sh
if [[ ! -f $script ]]; then
    echo "usage: $0 $(basename -s .sh tools/rigs/*.sh | paste -sd '|') [ARGUMENT...]" >&2
    exit 2
fi
temporary=$(mktemp -d)
trap 'rm -rf "$temporary"' EXIT
rig=$(realpath -m "${RIG:-$temporary}")
tree=$rig/$1-tree
shift
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=2 PIP_ROOT_USER_ACTION=ignore
unset PYTHONDONTWRITEBYTECODE # An emulated Python is slow enough to start.

debian_packages() {
    dpkg -s "$@" &>/dev/null && return
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# conda_packages FOLDER PLATFORM PACKAGE...
conda_packages() {
    [[ -d $1 ]] || micromamba create -y -q -p "$1" --platform "$2" -c conda-forge "${@:3}"
}

# foreign_wheels FOLDER PLATFORM PYTHON_VERSION REQUIREMENT...
foreign_wheels() {
    [[ -d $1 ]] || python3 -m pip install --no-compile --only-binary :all: \
        --target "$1" --platform "$2" --python-version "$3" "${@:4}"
}

# Puts the pinned ziglang within python3's reach, unless it is there.
need_zig() {
    export ZIG_GLOBAL_CACHE_DIR=$rig/zig-cache ZIG_LOCAL_CACHE_DIR=$rig/zig-cache
    python3 -c 'import ziglang' 2>/dev/null && return
    [[ -d $rig/zig ]] || python3 -m pip install --target "$rig/zig" "$(grep -om 1 'ziglang==[0-9.]*' pyproject.toml)"
    export PYTHONPATH=$rig/zig
}

# native_build PYTHON installs the tree, and what its tests need, in .venv.
native_build() {
    "$1" -m venv .venv
    CFLAGS="-Wall -Wextra -Werror" .venv/bin/pip install ".[test]"
}

# cross_compile FOLDER COMPILER FLAG... compiles as setup.py does, with warnings as errors.
cross_compile() {
    local objects=$1 version source
    shift
    version=$(sed -n 's/^__version__ = //p' gpusort/_extension.py)
    rm -rf "$objects"
    python3 tools/embed_spirv.py "$objects"
    find csrc -name '*.c' | while read -r source; do
        printf '%s\0' "$source" -o "$objects/${source//\//-}.o"
    done | xargs -0 -n 3 -P "$(nproc)" "$@" -std=c11 -g0 -D_GNU_SOURCE -fvisibility=hidden \
        -ffp-contract=off -Wall -Wextra -Werror -DGPUSORT_VERSION="$version" -Icsrc -I"$objects" -c
}

# Linux's own view of this processor, which owes nothing to the code under test.
best_x86_isa() {
    if grep -qw avx512vl /proc/cpuinfo; then
        echo avx512
    elif grep -qw avx2 /proc/cpuinfo; then
        echo avx2
    else
        echo scalar
    fi
}

# expect_info PATTERN PYTHON... fails unless part of `gpusort info` matches.
expect_info() {
    local info
    info=$("${@:2}" -m gpusort info)
    echo "$info"
    [[ $info == *$1* ]] || {
        echo "gpusort info should have said: $1" >&2
        return 1
    }
}

# Builds leave nothing in the checkout.
rm -rf "$tree"
mkdir -p "$tree"
git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$tree"
cd "$tree"
# shellcheck source=/dev/null
source "$script"
echo "Passed in $SECONDS s"
