"""Times gpusort beside NumPy, torch, CuPy and JAX."""

from ._compare import compare
from ._report import Report

__all__ = ["Report", "compare"]
