# The README's two commands for Windows, as typed: pip builds under Wine, and the suite runs.
source tools/rigs/wine.bash

# pip reads markers for the system that it runs on, so Windows' own requirements are named here.
requirements=$(python3 -c '
import tomllib
project = tomllib.load(open("pyproject.toml", "rb"))
for it in project["build-system"]["requires"] + project["project"]["optional-dependencies"]["test"]:
    print(it.partition(";")[0])')
xargs -d '\n' python3 -m pip download --only-binary :all: --platform win_amd64 \
    --python-version 3.11 --dest "$rig/windows-wheels" colorama <<<"$requirements"
export PIP_NO_INDEX=1 PIP_FIND_LINKS=Z:$rig/windows-wheels WINEPATH=Z:$windows_python
export CFLAGS="-Wall -Wextra -Werror"

readme_command() {
    grep -m 1 "^python -m venv .*$1" README.md >command.bat
    windows cmd /c command.bat
}

readme_command "import gpusort" | tee "$temporary/output"
grep -qF "[7 8 9]]" "$temporary/output"
check_devices .venv/Scripts/python.exe
PYTEST_ADDOPTS+=" ${*@Q}" readme_command pytest
