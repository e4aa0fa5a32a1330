"""What every command shares: its options, and text that is safe to print."""

from collections.abc import Sequence
from unicodedata import east_asian_width

import click

INTERRUPTED = 130


def echo(text: object, *, err: bool = False) -> None:
    """Print text without its control characters, which a terminal would obey."""
    click.echo(printable(text), err=err)


def printable(text: object) -> str:
    """Write out the control characters in a text."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in str(text))


def table(heads: Sequence[str], lines: Sequence[Sequence[object]]) -> str:
    """Line up rows under their headings. With no rows there is no table."""
    cells = [[" ".join(printable(cell).split()) for cell in line] for line in (heads, *lines)]
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    rows = ("  ".join(map(_padded, line, widths)).rstrip() for line in cells)
    return "\n".join(rows) if lines else ""


def width_of(text: str) -> int:
    """Count the columns that a line takes, of which a letter such as a Chinese one takes two."""
    return len(text) + (0 if text.isascii() else sum(east_asian_width(c) in "WF" for c in text))


def _padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))
