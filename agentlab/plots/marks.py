"""The layouts that plots share: dots with intervals, a grid of cells, and numbered points."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from agentlab.analysis.formatting import rounded
from agentlab.plots.data import unmarked, with_table
from agentlab.plots.lettering import with_fonts
from agentlab.plots.style import FAINT, INK, Series, legend, legend_height, plain, rows_axis

# About how many fit across a grid.
_HEADING_CHARACTERS = 60
UNMEASURED = {"facecolor": "white", "edgecolor": "#bbbbbb", "hatch": "////", "linewidth": 0}


def dots_height(rows: int, series: int) -> float:
    """Give room for `dots`, and for its legend."""
    return max(1.3 + rows * (0.22 + 0.14 * series), legend_height(series), 2.2)


def dots(ax: Axes, series: Sequence[Series], names: Sequence[str], labels: Sequence[str]) -> None:
    """Draw `mean` from `ci_low` to `ci_high`, in the row that the column `row` names."""
    shown = ("agent", "mode", "row", "mean", "ci_low", "ci_high", "tasks")
    with_table(ax, pd.concat([one.rows.filter(shown) for one in series] or [pd.DataFrame()]))
    for index, one in enumerate(series):
        offset = 0.8 * ((index + 0.5) / len(series) - 0.5)
        y = [names.index(name) + offset for name in one.rows["row"]]
        ax.hlines(y, one.rows["ci_low"], one.rows["ci_high"], color=one.colour, alpha=0.45, lw=2)
        one.plot(ax, one.rows["mean"], y, clip_on=False)
        for height, mean in zip(y, one.rows["mean"], strict=True):
            if math.isnan(mean):
                across = ax.get_yaxis_transform()
                style = {"color": one.colour, "fontsize": 8.5, "style": "italic", "va": "center"}
                ax.text(0.5, height, "not measured", transform=across, ha="center", **style)  # type: ignore[arg-type]
    for row in range(0, len(names), 2):
        ax.axhspan(row - 0.5, row + 0.5, color="#f5f5f5", zorder=0, lw=0)
    rows_axis(ax, labels)
    ax.set_xlim(-3, 103)
    ax.grid(axis="x", color=FAINT)
    legend(ax)


def cells(
    ax: Axes, values: pd.DataFrame, texts: pd.DataFrame, missing: str = "not measured"
) -> None:
    """Shade a table of figures from 0 to 100. A missing one is hatched, so it is not read as 0."""
    from matplotlib import colormaps

    shades = colormaps["Blues"](0.08 + 0.8 * values.to_numpy(dtype=float) / 100)
    grid(ax, values, shades, texts)
    if values.isna().any(axis=None):
        legend(ax, [Patch(label=missing, **UNMEASURED)])  # type: ignore[arg-type]


def grid(ax: Axes, table: pd.DataFrame, colours: np.ndarray, texts: pd.DataFrame | None) -> None:
    """Draw a table's cells in RGBA colours. A hatched ground shows where one is missing."""
    height, width = table.shape
    named = table.rename(index=lambda n: unmarked(str(n)), columns=lambda n: unmarked(str(n)))
    with_table(ax, named.reset_index(names=table.index.name or "row", allow_duplicates=True))
    ax.axhspan(-0.5, height - 0.5, zorder=0, **UNMEASURED)  # type: ignore[arg-type]
    colours[table.isna().to_numpy()] = 0
    ax.imshow(colours, aspect="auto", interpolation="nearest", zorder=1)
    ax.vlines(np.arange(width + 1) - 0.5, -0.5, height - 0.5, color="white", lw=1.5)
    ax.hlines(
        np.arange(height + 1) - 0.5, -0.5, width - 0.5, color="white", lw=1.5 * (height < 200)
    )
    for (y, x), text in np.ndenumerate(np.empty((0, 0)) if texts is None else texts.to_numpy()):
        if isinstance(text, str):
            dark = colours[y, x, :3] @ (0.3, 0.6, 0.1) < 0.55 and colours[y, x, 3]
            ax.text(x, y, text, ha="center", va="center", size=8.5, color="white" if dark else INK)
    rows_axis(ax, [plain(name, 44) for name in table.index])
    labels = [str(name) for name in table.columns]
    room = max(1, _HEADING_CHARACTERS // max(1, width))
    wrapped = [textwrap.wrap(label, room, break_long_words=False) for label in labels]
    slanted = any(len(lines) > 3 or max(map(len, lines), default=0) > room for lines in wrapped)
    labels = labels if slanted else list(map("\n".join, wrapped))
    slant = {"rotation": 45, "ha": "left", "rotation_mode": "anchor"} if slanted else {}
    ax.xaxis.tick_top()
    ax.set_xticks(range(width), labels, **slant)  # type: ignore[arg-type]
    ax.tick_params(length=0, labelsize=8.5)
    ax.spines[:].set_visible(False)
    if not "".join(labels).isascii():
        with_fonts(ax)


def number_points(ax: Axes, points: pd.DataFrame) -> None:
    """Write each point's `number` beside its `x` and `y`, in its `colour`, wherever there is room.

    The first choice is up and left of one that is `high`, and down and right of any other.
    """
    ax.autoscale_view()
    shares = (ax.transScale + ax.transLimits).transform(points[["x", "y"]].to_numpy(dtype=float))
    # In printer's points, on a plot of the least size.
    places = shares @ [220, 200j]
    around = np.outer([11, 20, 30], np.exp(1j * np.pi / 4 * np.array([3, 7, 1, 5, 4, 0])))
    taken = list(places)
    for n, point in enumerate(points.to_dict("records")):
        offsets = around if point["high"] else -around
        others = [*taken[:n], *taken[n + 1 :], math.inf]
        room = abs(np.subtract.outer(places[n] + offsets, others)).min(axis=-1)
        offset = offsets.flat[room.clip(max=13).argmax()]
        taken.append(places[n] + offset)
        line = {"arrowstyle": "-", "color": "#777777", "lw": 0.6, "shrinkA": 0}
        look: dict[str, Any] = {"ha": "center", "va": "center", "size": 9, "color": point["colour"]}
        look["arrowprops"] = line if abs(offset) > 12 else None
        at, beside = (point["x"], point["y"]), (offset.real, offset.imag)
        ax.annotate(str(point["number"]), at, beside, textcoords="offset points", **look)


def estimates(ax: Axes, series: Sequence[Series], columns: dict[object, str]) -> None:
    """Give each of many series a row of cells, each with a `mean` and its interval.

    Args:
        columns: The heading for each value of the series' column `row`.
    """
    own = [one.rows.set_index("row").reindex(list(columns)) for one in series]
    names = pd.Index([unmarked(one.label) for one in series])
    means = pd.DataFrame([list(rows["mean"]) for rows in own], names, list(columns.values()))
    texts = pd.DataFrame([list(map(_estimate, rows.to_dict("records"))) for rows in own])
    cells(ax, means, texts)


def _estimate(row: Mapping[Any, Any]) -> str | None:
    if pd.isna(row["mean"]):
        return None
    ends = "" if pd.isna(row["ci_low"]) else f"\n{row['ci_low']:.0f}-{row['ci_high']:.0f}"
    return rounded(row["mean"]) + ends


def whole(values: pd.DataFrame) -> pd.DataFrame:
    """Write figures as whole numbers."""
    return values.map(lambda value: None if pd.isna(value) else rounded(value))
