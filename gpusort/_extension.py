"""The compiled core, checked against this package's version."""

import os
import sys
import threading

import _gpusort as core

__all__ = ["DeviceError", "__version__", "core"]
__version__ = "0.3.0"

# The extension installs apart from the package, so a checkout can meet another release's build.
if core.__version__ != __version__:
    raise ImportError(
        f"gpusort {__version__} found the extension of gpusort {core.__version__} at "
        f"{core.__file__}; reinstall gpusort"
    )

DeviceError = core.DeviceError

core.set_main_thread(threading.main_thread().ident)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=lambda: core.set_main_thread(threading.get_ident()))
