"""Times gpusort beside NumPy and the other libraries that are installed."""

from ._compare import compare
from ._report import Report

__all__ = ["Report", "compare"]
