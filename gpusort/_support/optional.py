"""Imports libraries that only some features need."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """Import `module`, or raise an ImportError that says which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        hint = f"this needs {module}, which gpusort's {extra!r} extra installs ({error})"
        raise ModuleNotFoundError(hint, name=error.name) from None
