"""A table that shows as Markdown in a terminal and as HTML in a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape


def three_digits(number: float) -> str:
    """A number to three significant digits or more, with no exponent."""
    exponent = int(f"{number:.2e}".partition("e")[2])
    return f"{number:,.{max(2 - exponent, 0)}f}"


@dataclass(frozen=True, repr=False)
class Table:
    """Rows of text under a header. The first column is aligned left and the others right."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __repr__(self) -> str:
        cells = [[cell.replace("|", r"\|") for cell in row] for row in (self.header, *self.rows)]
        first, *rest = (max(3, *map(len, column)) for column in zip(*cells, strict=True))
        cells.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in rest)])
        lines = [" | ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]) for row in cells]
        return f"{self.title}\n\n" + "\n".join(f"| {line} |" for line in lines)

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(row("td", cells) for cells in self.rows)
        return (
            f"<table><caption>{escape(self.title)}</caption>"
            f"<thead>{row('th', self.header)}</thead><tbody>{body}</tbody></table>"
        )
