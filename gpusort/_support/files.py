"""Where gpusort keeps a user's files, and how it shares them with other processes."""

import contextlib
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

# Windows refuses to replace a file that is open, as by a reader or a virus scanner, and to open
# one that is being replaced. Both soon pass.
_PATIENCE_SECONDS = 1.0 if sys.platform == "win32" else 0.0

_NOWHERE = Path(os.devnull)  # No folder can exist under this.
try:
    _FOLDER_AT_IMPORT = Path.cwd()
except OSError:
    _FOLDER_AT_IMPORT = _NOWHERE


def cache_folder() -> Path:
    """The folder for files that can be rebuilt. It may not exist yet."""
    if sys.platform == "win32":
        return _user_folder(["XDG_CACHE_HOME", "LOCALAPPDATA"], "~/AppData/Local")
    return _user_folder(["XDG_CACHE_HOME"], "~/.cache")


def config_folder() -> Path:
    """The folder for the user's settings. It may not exist yet."""
    if sys.platform == "win32":
        return _user_folder(["XDG_CONFIG_HOME", "APPDATA"], "~/AppData/Roaming")
    return _user_folder(["XDG_CONFIG_HOME"], "~/.config")


def _user_folder(variables: list[str], default: str) -> Path:
    parent = next(filter(None, map(os.environ.get, variables)), default)
    try:
        # A relative value must not follow the process from one working folder to the next.
        return _FOLDER_AT_IMPORT / Path(parent, "gpusort").expanduser()
    except RuntimeError:  # The user has no home.
        return _NOWHERE / "gpusort"


def _patiently(action: Callable[[], T]) -> T:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(PermissionError):
            return action()
        time.sleep(0.01)
    return action()


def read_shared(path: Path) -> bytes:
    """Read a file that another process may be replacing."""
    return _patiently(path.read_bytes)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file, so that readers see either all of the old one or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # On Windows, tempfile keeps trying new names in a folder that it may not write to.
    draft = path.with_name(f"{path.name}.{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(data)
        _patiently(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)
