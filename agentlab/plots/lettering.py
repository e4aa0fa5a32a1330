"""Text in plots: fonts for scripts that matplotlib's own lacks, and lines that fit a width."""

from __future__ import annotations

import contextlib
import functools
import re

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from agentlab.terminal import width_of

_WORD = re.compile(r"\(?n = \S+\s*|[^\s/_:=-]*[/_:=-]*\s*")
_LETTER = re.compile(r"\\\$|.")


def with_fonts(ax: Axes) -> None:
    """Let each text of a figure fall back on installed fonts, for letters such as Chinese."""
    for text in ax.figure.findobj(Text):
        if not (words := text.get_text()).isascii():
            extra = filter(None, map(_family_with, sorted(set(words))))
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *extra])))


def columns_of(text: str) -> int:
    """Measure the longest line, in which a wide letter counts twice.

    >>> columns_of("ab\\n通义")
    4
    """
    return max(map(width_of, text.split("\n")))


def wrapped(text: str, columns: int) -> str:
    """Break lines at spaces and inside names such as paths, and in a word only if it must.

    >>> wrapped("llm:openai/gpt-5 mini", 11).split("\\n")
    ['llm:openai/', 'gpt-5 mini']
    """
    lines = []
    for given in text.split("\n"):
        lines.append("")
        for word in _WORD.findall(given):
            fits = columns_of(word.rstrip()) <= columns
            for piece in [word] if fits else _LETTER.findall(word):
                if lines[-1] and columns_of((lines[-1] + piece).rstrip()) > columns:
                    lines.append("")
                lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)


@functools.cache
def _family_with(letter: str) -> str | None:
    usual = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    if not letter.isprintable() or usual.get_char_index(ord(letter)):
        return None
    for path in _installed():
        with contextlib.suppress(OSError, RuntimeError, ValueError):
            if (font := FT2Font(path)).scalable and font.get_char_index(ord(letter)):
                # matplotlib's cache knows no font that was installed after it was made.
                if font.family_name not in font_manager.get_font_names():
                    font_manager.fontManager.addfont(path)
                return font.family_name
    return None


@functools.cache
def _installed() -> list[str]:
    """List the system's fonts, with upright ones without serifs first."""
    styled = re.compile(r"(?i)bold|italic|oblique|serif|light|thin|black|mono")
    return sorted(font_manager.findSystemFonts(), key=lambda p: (bool(styled.search(p)), p))
