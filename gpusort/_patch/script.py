"""Runs a script under the patch, in every other way as Python itself would."""

import builtins
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from . import patch


def run_patched(command: list[str]) -> int:
    """Run a script with its arguments as this process's main module, and return its exit status."""
    script = Path(command[0]).absolute()
    source = script.read_bytes()
    patch()  # It imports SciPy, whose own imports must not find the script's neighbours.
    sys.argv = command
    if not sys.flags.safe_path:
        sys.path[0] = str(script.resolve().parent)

    # runpy would make a main module that lasts only as long as the script's top level. Threads,
    # exit handlers and multiprocessing need the real one, in order to pickle the script's classes.
    namespace = vars(sys.modules["__main__"])
    namespace.clear()
    namespace |= vars(ModuleType("__main__")) | {
        "__builtins__": builtins,
        "__cached__": None,
        "__file__": str(script),
        "__loader__": SourceFileLoader("__main__", str(script)),
    }
    try:
        exec(compile(source, script, "exec"), namespace)
    except Exception as error:
        own_frames = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(own_frames), own_frames)
        return 1
    return 0
