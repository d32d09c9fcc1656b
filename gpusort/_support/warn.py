"""Warnings that point at the user's line, however deep in gpusort they arise."""

import inspect
import traceback
import warnings


def warn_caller(warning: Warning) -> None:
    """Issue the warning for the nearest frame outside the package."""
    level = 1
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if not frame.f_globals.get("__name__", "").startswith("gpusort."):
            break
        level += 1
    warnings.warn(warning, stacklevel=level)
