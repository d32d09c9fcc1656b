"""What the benchmark scripts share. docs/internals/benchmarks.md shows how to write one."""

from gpusort.bench._jobs import Call, Job

from .session import ALL_THREADS, Session, library, main, show

__all__ = ["ALL_THREADS", "Call", "Job", "Session", "library", "main", "show"]
