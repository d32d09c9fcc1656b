"""Where gpusort keeps a user's files, and how it writes them."""

import os
import tempfile
from pathlib import Path


def cache_folder() -> Path:
    """The folder for files that can be rebuilt. It may not exist yet."""
    return _user_folder("XDG_CACHE_HOME", "~/.cache")


def config_folder() -> Path:
    """The folder for the user's settings. It may not exist yet."""
    return _user_folder("XDG_CONFIG_HOME", "~/.config")


def _user_folder(variable: str, default: str) -> Path:
    try:
        return Path(os.environ.get(variable) or default, "gpusort").expanduser()
    except RuntimeError:  # The user has no home, so give a folder that can never exist.
        return Path(os.devnull, "gpusort")


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file, so that readers see either all of the old one or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        draft.replace(path)
