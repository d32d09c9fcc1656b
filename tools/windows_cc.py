"""Compiles or links for Windows with the clang, the linker and the MinGW files inside ziglang.

    windows_cc.py MACHINE compile CLANG_ARGUMENT...
    windows_cc.py MACHINE link OUTPUT INPUT...

MACHINE is x86_64 or aarch64. MSVC has no vector types, and most users have no compiler at all.
`zig cc` would first spend minutes building all of MinGW's runtime, and cannot run under Wine.
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import ziglang

ZIG = Path(ziglang.__file__).parent
MINGW = ZIG / "lib/libc/mingw"

# The system's C library lacks only these: thread-local variables, and C99's snprintf.
RUNTIME = ["crt/tlssup.c", "crt/tlsthrd.c", "crt/tlsmcrt.c", "stdio/ucrt_snprintf.c"]
RUNTIME += ["stdio/ucrt_vsnprintf.c", "stdio/ucrt___local_stdio_printf_options.c"]
C_LIBRARY = ["environment", "heap", "math", "private", "runtime", "stdio", "string", "utility"]
# MinGW's lists of exports leave these out, as its runtime has its own.
UNLISTED = {
    "ntdll": ["__chkstk", "___chkstk_ms == __chkstk"],
    "api-ms-win-crt-runtime-l1-1-0": ["_assert", "_fpreset"],
}


def zig(*arguments: object) -> None:
    if status := subprocess.call([ZIG / "zig", *map(str, arguments)]):
        sys.exit(status)


def clang(machine: str, *arguments: object) -> None:
    macros = ["-D_UCRT", "-D__USE_MINGW_ANSI_STDIO=0", "-D_WIN32_WINNT=0x0A00"]
    headers = [f"-isystem{ZIG}/lib/{it}" for it in ("include", "libc/include/any-windows-any")]
    zig("clang", f"--target={machine}-windows-gnu", *macros, "-nostdinc", *headers, *arguments)


def build_part(machine: str, folder: Path, source: Path) -> Path:
    """An object from a C file, or an import library from a DLL's list of exports."""
    output = folder / f"{source.name}.o"
    if source.suffix == ".c":
        clang(machine, "-O2", "-w", f"-I{MINGW}/include", "-c", source, "-o", output)
        return output
    if source.suffix == ".in":
        exports = folder / source.stem
        clang(machine, "-w", f"-I{MINGW}/def-include", "-E", "-P", "-xc", source, "-o", exports)
        source = exports
    zig(
        "dlltool",
        "-m",
        "arm64" if machine == "aarch64" else "i386:x86-64",
        "-d",
        source,
        "-l",
        output,
    )
    return output


def link(machine: str, output: str, *inputs: str) -> None:
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder = Path(name)
        sources = [MINGW / it for it in RUNTIME]
        for library, names in UNLISTED.items():
            sources.append(folder / f"unlisted-{library}.def")
            sources[-1].write_text("\n".join([f"LIBRARY {library}.dll", "EXPORTS", *names, ""]))
        for library in ("kernel32", *(f"api-ms-win-crt-{it}-l1-1-0" for it in C_LIBRARY)):
            sources += MINGW.glob(f"lib-common/{library}.def*")
        parts = pool.map(partial(build_part, machine, folder), sources)
        flags = ["-lldmingw", "-auto-import:no", "-dll", "-noentry", "-noimplib", f"-out:{output}"]
        zig("lld-link", *flags, *inputs, *parts)


if __name__ == "__main__":
    (link if sys.argv[2] == "link" else clang)(sys.argv[1], *sys.argv[3:])
