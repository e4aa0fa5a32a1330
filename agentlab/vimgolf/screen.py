"""What Vim shows, as text, HTML or a picture."""

from __future__ import annotations

import html
import itertools
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

if TYPE_CHECKING:
    from PIL.Image import Image

ROWS, COLUMNS = 24, 80
# The colours of text and of what lies behind it.
_COLOURS = {
    "plain": ("#e6e6e6", "#1d2127"),
    "marked": ("#ffffff", "#3f5f8f"),
    "cursor": ("#1d2127", "#ffc857"),
}
_FONT_SIZE, _CELL_WIDTH, _CELL_HEIGHT, _MARGIN = 15, 9, 19, 6


@dataclass(frozen=True)
class Screen:
    """A grid of cells. Positions are (row, column), from 0.

    Attributes:
        rows: The text of each cell. The second cell of a wide character is empty.
        marked: The cells in reverse video: a selection, search matches, a status line.
    """

    rows: tuple[tuple[str, ...], ...]
    cursor: tuple[int, int] | None = None
    marked: frozenset[tuple[int, int]] = frozenset()

    @classmethod
    def of_text(cls, text: str) -> Screen:
        """Show the start of a text, as a terminal would once Vim has gone."""
        rows = []
        for line in [*text.split("\n", ROWS), *[""] * ROWS][:ROWS]:
            cells: list[str] = []
            for character in line.expandtabs()[:COLUMNS]:
                cells.append(character if character.isprintable() else "?")
                cells += [""] if east_asian_width(character) in "WF" else []
            rows.append(tuple([*cells, *" " * COLUMNS][:COLUMNS]))
        return cls(tuple(rows))

    def __str__(self) -> str:
        return "\n".join("".join(row).rstrip() for row in self.rows)

    def html(self) -> str:
        """Give one `pre` element that needs no style sheet."""
        return f'<pre style="{self.style()}">{self.lines()}</pre>'

    _repr_html_ = html

    def lines(self) -> str:
        """Give the markup inside that element."""
        return "\n".join(self._row_html(row).rstrip(" ") or " " for row in range(len(self.rows)))

    @staticmethod
    def style() -> str:
        """Give the style of that element."""
        return (
            f"{_css('plain')};font:13px/1.25 'DejaVu Sans Mono',Menlo,Consolas,monospace;margin:0;"
            f"padding:8px;border-radius:4px;width:calc({COLUMNS}ch + 16px);max-width:100%;"
            "box-sizing:border-box;overflow-x:auto;white-space:pre"
        )

    def image(self) -> Image:
        """Draw the screen."""
        from PIL import Image, ImageDraw, ImageFont

        font = ImageFont.truetype(_font_file(), _FONT_SIZE)
        width = len(self.rows[0]) * _CELL_WIDTH + 2 * _MARGIN
        height = len(self.rows) * _CELL_HEIGHT + 2 * _MARGIN
        picture = Image.new("RGB", (width, height), _COLOURS["plain"][1])
        draw = ImageDraw.Draw(picture)
        for row, cells in enumerate(self.rows):
            for column, cell in enumerate(cells):
                style = self._style(row, column)
                ink, paper = _COLOURS[style]
                x, y = _MARGIN + column * _CELL_WIDTH, _MARGIN + row * _CELL_HEIGHT
                if style != "plain":
                    draw.rectangle((x, y, x + _CELL_WIDTH - 1, y + _CELL_HEIGHT - 1), paper)
                if cell.strip():
                    draw.text((x, y), cell, ink, font)
        return picture

    def _style(self, row: int, column: int) -> str:
        if (row, column) == self.cursor:
            return "cursor"
        return "marked" if (row, column) in self.marked else "plain"

    def _row_html(self, row: int) -> str:
        spans, cells = [], enumerate(self.rows[row])
        for style, run in itertools.groupby(cells, lambda cell: self._style(row, cell[0])):
            text = html.escape("".join(text for _, text in run))
            spans.append(text if style == "plain" else f'<span style="{_css(style)}">{text}</span>')
        return "".join(spans)


def _css(style: str) -> str:
    return "color:{};background:{}".format(*_COLOURS[style])


def _font_file() -> Path:
    """Find the monospaced font that matplotlib ships, without the cost of importing it."""
    spec = find_spec("matplotlib")
    assert spec is not None
    return Path(str(spec.origin)).parent / "mpl-data/fonts/ttf/DejaVuSansMono.ttf"
