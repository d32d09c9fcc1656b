# Compiles and links for both kinds of Mac, and audits the result. Nothing here can run it.
need_zig
conda_packages "$rig/macos-python" osx-arm64 python=3.11 --no-deps
foreign_wheels "$rig/macos-packages" macosx_14_0_arm64 3.11 numpy
command -v abi3audit >/dev/null || {
    python3 -m venv "$rig/audit" && "$rig/audit/bin/pip" install abi3audit
    PATH=$rig/audit/bin:$PATH
}
debian_packages llvm
zig=$(python3 -c 'import ziglang; print(*ziglang.__path__)')

# build TARGET KERNELS
build() {
    local cc=("$zig/zig" cc -target "$1") library=$1/_gpusort.abi3.so
    # A caller's thread may have only 512 KiB of stack on macOS.
    cross_compile "$1" "${cc[@]}" -O3 -Wframe-larger-than=65536 \
        -isystem "$rig/macos-python/include/python3.11" \
        -isystem "$rig/macos-packages/numpy/_core/include"
    # Python supplies its own functions at run time. Any other that macOS lacks must fail here.
    "${cc[@]}" -O2 -shared "$1"/*.o -Wl,-undefined,dynamic_lookup -o "$library"
    llvm-nm -m "$library" >"$1/symbols"
    if grep 'dynamically looked up' "$1/symbols" | grep -vE ' __?Py'; then
        return 1
    fi
    grep -q " _$2\$" "$1/symbols"
    abi3audit --strict --assume-minimum-abi3 3.11 "$library"
    echo "$1: links, has $2, and needs only libSystem and Python's stable ABI"
}

build aarch64-macos.11.0 gs_neon_32
build x86_64-macos.10.13 gs_avx2_32
