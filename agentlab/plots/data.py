"""The table behind a plot: the one that it was given, or else what can be read off its marks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.container import BarContainer
from matplotlib.ticker import FixedLocator

_tables = WeakKeyDictionary[Axes, pd.DataFrame]()
_Mark = tuple[str, Any, Any]


def with_table(ax: Axes, table: pd.DataFrame) -> Axes:
    """Say which figures a plot shows, for a page to offer beside it. The first table stands."""
    _tables.setdefault(ax, table.reset_index(drop=True))
    return ax


def table_of(ax: Axes) -> pd.DataFrame:
    """Give the figures of a plot, and of the other panels in its figure."""
    if ax in _tables:
        return _tables[ax]
    panels = [(own, _tables[own] if own in _tables else _read_off(own)) for own in ax.figure.axes]
    if len(panels := [(own, table) for own, table in panels if len(table)]) < 2:
        return panels[0][1] if panels else pd.DataFrame()
    named = (t.assign(panel=own.get_title("left") or own.get_title()) for own, t in panels)
    return pd.concat(named, ignore_index=True)


def unmarked(label: str) -> str:
    """Give a label as plain text on one line."""
    return " ".join(label.replace(r"\$", "$").split())


def _read_off(ax: Axes) -> pd.DataFrame:
    across, up = _namer(ax.xaxis), _namer(ax.yaxis)
    rows = [
        ["" if series.startswith("_") else unmarked(series), across(x), up(y)]
        for series, x, y in _marks(ax)
        if not (pd.isna(x) or pd.isna(y))
    ]
    x, y = (unmarked(label.partition("\n")[0]) for label in (ax.get_xlabel(), ax.get_ylabel()))
    y = y if y != x else ""
    has_rows = ax.yaxis_inverted()
    table = pd.DataFrame(rows, columns=["series", x or "x", y or ("row" if has_rows else "y")])
    table = table.iloc[:, [0, 2, 1]] if has_rows else table
    return table if table["series"].any() else table.drop(columns="series")


def _marks(ax: Axes) -> Iterator[_Mark]:
    for line in ax.lines:
        # A rule across the whole plot is no datum.
        if line.get_transform() == ax.transData:
            yield from ((str(line.get_label()), x, y) for x, y in np.asarray(line.get_xydata()))
    for bars in (own for own in ax.containers if isinstance(own, BarContainer)):
        for bar, value in zip(bars, np.asarray(bars.datavalues), strict=True):
            x, y = bar.get_center()
            x, y = (value, y) if bars.orientation == "horizontal" else (x, value)
            yield str(bars.get_label()), x, y
    for marks in ax.collections:
        if isinstance(marks, PathCollection):
            yield from ((str(marks.get_label()), x, y) for x, y in np.asarray(marks.get_offsets()))
        elif isinstance(marks, LineCollection):
            for (x, y), (far_x, far_y) in (ends for ends in marks.get_segments() if len(ends) == 2):
                yield from (("interval, from", x, y), ("interval, to", far_x, far_y))
    for picture in ax.images:
        if (cells := np.asarray(picture.get_array())).ndim == 2:
            yield from ((f"{value:g}", x, y) for (y, x), value in np.ndenumerate(cells))


def _namer(axis: Axis) -> Callable[[Any], Any]:
    """Read a place on an axis as its nearest name, if the axis has names and not numbers."""
    names = [unmarked(label.get_text()) for label in axis.get_ticklabels()]
    is_fixed = isinstance(axis.get_major_locator(), FixedLocator) or axis.have_units()
    if not (is_fixed and any(c.isalpha() for c in "".join(names))):
        return float
    places = np.asarray(axis.get_majorticklocs())
    return lambda place: names[abs(places - place).argmin()]
