"""Lays any figure out again for a phone, so that its text keeps its size."""

from __future__ import annotations

import math
import re
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from agentlab.plots.lettering import columns_of, with_fonts, wrapped

# Lengths are in inches, of which a browser shows 96 pixels.
WIDTH = 3.7
_LEAST_PLOT, _TALLEST_PLOT, _LINE, _LETTER, _PAD = 1.7, 2.8, 0.15, 0.072, 0.15
_POINTS, _LEAST_POINTS, _TITLE_POINTS = 9, 8.5, 11
_ACROSS, _TITLE_ACROSS, _ROW_NAME, _UPRIGHT = 50, 36, 22, 40


def narrow(figure: Figure) -> None:
    """Wrap the labels, put legends and panels below each other, and grow downwards.

    A grid whose cells would not hold their text stays as wide as it must, for a page to scroll.
    """
    panels = [ax for ax in figure.axes if ax.get_visible() and ax.axison]
    heights = [_plot_height(ax) for ax in panels]
    legend = _one_legend(figure)
    for text in figure.findobj(Text):
        text.set_fontsize(min(max(float(text.get_fontsize()), _LEAST_POINTS), _POINTS))
    _head(figure, panels)
    for ax in panels:
        _wrap_labels(ax)
        with_fonts(ax)
    beside = max(map(_beside, panels))
    width = max(WIDTH, beside + max(map(_least_width, panels)))
    for ax in panels:
        _fit_columns(ax, width - beside)
    heights = [max(h, _rows_height(ax)) for h, ax in zip(heights, panels, strict=True)]
    if len(panels) > 1:
        _stack(figure, panels, heights)
    around = sum(_inches(figure, text) for text in figure.texts) + _inches(figure, legend)
    around += sum(_inches(figure, ax) - ax.bbox.height / figure.dpi + _PAD for ax in panels)
    figure.set_size_inches(width, sum(heights) + around + _PAD)
    figure.set_layout_engine("constrained")


def _plot_height(ax: Axes) -> float:
    inches = ax.bbox.height / ax.figure.dpi
    return float(inches if _has_rows(ax) else min(inches, _TALLEST_PLOT))


def _has_rows(ax: Axes) -> bool:
    return isinstance(ax.yaxis.get_major_locator(), FixedLocator) and ax.yaxis_inverted()


def _rows_height(ax: Axes) -> float:
    names = [label.get_text() for label in ax.get_yticklabels()] if _has_rows(ax) else []
    texts = [*names, *(cell.get_text() for cell in ax.texts if ax.images)]
    return len(names) * (0.04 + _LINE * max((n.count("\n") + 1 for n in texts), default=0))


def _one_legend(figure: Figure) -> Legend | None:
    """Gather every legend's entries under the figure."""
    entries: dict[str, Any] = {}
    for old in [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]:
        labels = (" ".join(text.get_text().split()) for text in old.get_texts())
        entries |= dict(zip(labels, old.legend_handles, strict=True))
        old.remove()
    if not entries:
        return None
    labels = (wrapped(" " * label.startswith("_") + label, _ACROSS - 5) for label in entries)
    columns = max(1, min(len(entries), _ACROSS // (max(map(columns_of, entries)) + 6)))
    look = {"frameon": False, "fontsize": _POINTS, "columnspacing": 1, "handlelength": 1.4}
    handles = list(entries.values())
    return figure.legend(handles, list(labels), loc="outside lower left", ncols=columns, **look)


def _head(figure: Figure, panels: list[Axes]) -> None:
    """Start the title at the figure's edge, and not at that of the plot."""
    title = figure.get_suptitle()
    if len(panels) == 1 and not title:
        title = panels[0].get_title("left") or panels[0].get_title()
        for side in ("left", "center"):
            panels[0].set_title("", loc=side)
    for text in figure.texts:
        text.set_text(wrapped(text.get_text(), _ACROSS))
    if title:
        look = {"fontsize": _TITLE_POINTS, "fontweight": "bold", "ha": "left", "x": 0.01}
        figure.suptitle(wrapped(title, _TITLE_ACROSS), **look)


def _wrap_labels(ax: Axes) -> None:
    ax.tick_params(labelsize=_LEAST_POINTS)
    if _has_rows(ax):
        room = _ROW_NAME - 3 * bool(ax.child_axes)
        ax.set_yticks(ax.get_yticks(), [wrapped(n.get_text(), room) for n in ax.get_yticklabels()])
    if ax.images:
        for cell in ax.texts:
            cell.set_text(re.sub(r" +(?=\()", "\n", cell.get_text()))
        ax.set_xlabel(wrapped(ax.get_xlabel(), _ACROSS // 2), loc="left", fontsize=_POINTS)
    else:
        # From the right, a label has the room under the rows' names too.
        ax.set_xlabel(wrapped(ax.get_xlabel(), _ACROSS), loc="right", fontsize=_POINTS)
    ax.set_ylabel(wrapped(ax.get_ylabel(), _UPRIGHT), fontsize=_POINTS)


def _beside(ax: Axes) -> float:
    """Measure what stands left and right of a plot."""
    boxes = (own.yaxis.get_tightbbox() for own in (ax, *ax.child_axes))
    return float(sum(box.width for box in boxes if box) / ax.figure.dpi + _PAD)


def _least_width(ax: Axes) -> float:
    """A grid needs room for the text of each cell."""
    if not ax.images:
        return _LEAST_PLOT
    widest = max((columns_of(text.get_text()) for text in ax.texts), default=0)
    return len(ax.get_xticks()) * max(_LINE + 0.02, _LETTER * widest + 0.06)


def _fit_columns(ax: Axes, inches: float) -> None:
    """Keep the labels along a plot apart: wrap names or stand them up, and thin out numbers."""
    low, high = sorted(ax.get_xlim())
    labels = [label for label in ax.get_xticklabels() if low <= label.get_position()[0] <= high]
    if ax.name == "polar" or not labels:
        return
    places = [label.get_position()[0] for label in labels]
    names = [" ".join(label.get_text().split()) for label in labels]
    room = inches / len(names) / _LETTER
    if not ax.images and not any(name[:1].isalpha() for name in names):
        if (step := math.ceil((max(map(len, names)) + 1.5) / room)) > 1:
            ax.set_xticks(places[::step], names[::step])
        return
    level = [wrapped(name, max(1, int(room))) for name in names]
    words = (word for name in names for word in name.replace("-", "- ").split())
    if all(columns_of(word) <= room for word in words) and all(n.count("\n") < 3 for n in level):
        ax.set_xticks(places, level, rotation=0, ha="center", rotation_mode="default")
    else:
        upright = [wrapped(name, _ROW_NAME) if room > 4 else name for name in names]
        ax.set_xticks(places, upright, rotation=90, ha="center", rotation_mode="default")


def _stack(figure: Figure, panels: list[Axes], heights: list[float]) -> None:
    for unused in (ax for ax in figure.axes if ax not in panels):
        unused.remove()
    rows = figure.add_gridspec(len(panels), height_ratios=heights)
    for place, ax in enumerate(panels):
        ax.set_subplotspec(rows[place])
        ax.tick_params(labelleft=True, labelbottom=not ax.images)


def _inches(figure: Figure, part: Axes | Text | Legend | None) -> float:
    box = part.get_tightbbox() if part is not None else None
    return float(box.height / figure.dpi + 0.05) if box else 0
