"""A progress bar for terminals and notebooks."""

import sys
from typing import Self

_BAR_WIDTH = 24
_LINE_WIDTH = 79


class Progress:
    """One line that is redrawn in place, and erased at the end of a ``with`` block.

    Nothing is drawn into a file or a pipe.
    """

    def __init__(self, enabled: bool = True) -> None:
        in_notebook = "ipykernel" in sys.modules
        self._stream = sys.stdout if in_notebook else sys.stderr  # Notebooks paint stderr red.
        self._enabled = enabled and (in_notebook or self._stream.isatty())

    def show(self, fraction: float, label: str) -> None:
        """Draw the bar, `fraction` of it full."""
        bar = "#" * round(fraction * _BAR_WIDTH)
        self._draw(f"[{bar:.<{_BAR_WIDTH}}] {fraction:4.0%} {label}")

    def _draw(self, line: str, end: str = "") -> None:
        if self._enabled:
            print(f"\r{line:{_LINE_WIDTH}.{_LINE_WIDTH}}", end=end, file=self._stream, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._draw("", end="\r")
