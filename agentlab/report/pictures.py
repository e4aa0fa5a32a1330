"""Turns a plot into what a page shows: one drawing for a desk, one for a phone, and its data.

The drawings are SVG with their text as text. So they are sharp at any zoom, and the reader's own
fonts supply letters that this machine may lack.
"""

from __future__ import annotations

import base64
import io
import re
import threading
import warnings
from typing import TYPE_CHECKING

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from agentlab.plots.data import table_of, unmarked
from agentlab.plots.lettering import with_fonts
from agentlab.plots.narrow import narrow
from agentlab.report.downloads import download, frame_table
from agentlab.report.markup import Html, details, join, tag

if TYPE_CHECKING:
    import pandas as pd

SVG = "image/svg+xml"
_PHONE = "(max-width: 680px)"
_DPI, _PIXELS_PER_INCH, _MOST_POINTS = 200, 96, 1000
_FAMILY = re.compile(r"font-family: [^;\"]*;? ?")
_FONTS = "text{font-family:'DejaVu Sans',Verdana,sans-serif;white-space:pre}"
_NEEDLESS = re.compile(r'<\?xml.*?(?=<svg)|<metadata>.*?</metadata>|(?<=<g) id="[\w.]+_\d+"', re.S)
# Settings and warnings belong to the whole process, and the lab draws on threads.
_turn = threading.Lock()


def drawings(ax: Axes, *, with_png: bool) -> tuple[Html, str, str]:
    """Give a plot's markup, its phone drawing in base 64 and, if wanted, a PNG in base 64."""
    figure, alt, table = ax.figure.figure, unmarked(str(ax.get_label())), table_of(ax)
    title = ax.get_title("left") or ax.get_title() or figure.get_suptitle()
    _thin_out(figure)
    with (
        _turn,
        warnings.catch_warnings(),
        rc_context({"svg.fonttype": "none", "svg.hashsalt": "a"}),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        with_fonts(ax)
        wide, wide_pixels = _svg(figure)
        png = _png(figure) if with_png else ""
        narrow(figure)
        slim, slim_pixels = _svg(figure)
    sizes = f"--wide:{wide_pixels}px;--slim:{slim_pixels}px"
    picture = tag(
        "picture",
        tag("source", media=_PHONE, srcset=f"data:{SVG};base64,{slim}"),
        tag("img", alt=alt or title, src=f"data:{SVG};base64,{wide}", style=sizes),
    )
    return join([tag("div", picture, kind="scroll plot"), _data(table, title)]), slim, png


def _data(table: pd.DataFrame, title: str) -> Html | None:
    if table.empty:
        return None
    folded = details("Table of this plot", frame_table(table))
    return tag("div", folded, download(table, title or "plot", "Download CSV"), kind="data")


def _thin_out(figure: Figure) -> None:
    """Draw a cloud of points or a fine mesh as pixels, since each would be an element."""
    for mesh in figure.findobj(QuadMesh):
        mesh.set_rasterized(np.size(mesh.get_coordinates()) > _MOST_POINTS // 2)
    clouds = {line: len(np.asarray(line.get_xydata())) for ax in figure.axes for line in ax.lines}
    dots = {m: len(np.asarray(m.get_offsets())) for ax in figure.axes for m in ax.collections}
    if sum(clouds.values()) + sum(dots.values()) > _MOST_POINTS:
        for marks, points in (*clouds.items(), *dots.items()):
            marks.set_rasterized(points > 10)


def _svg(figure: Figure) -> tuple[str, int]:
    if engine := figure.get_layout_engine():
        # Left to `savefig`, the layout would cost a drawing of its own.
        engine.execute(figure)
        figure.set_layout_engine(None)
    drawn = io.StringIO()
    figure.savefig(drawn, format="svg", dpi=_DPI, facecolor="white")
    text = re.sub(r"\s*\n\s*", " ", _FAMILY.sub("", _NEEDLESS.sub("", drawn.getvalue())))
    text = text.replace("</style>", f"{_FONTS}</style>", 1)
    pixels = round(figure.get_figwidth() * _PIXELS_PER_INCH)
    return base64.b64encode(text.encode(errors="replace")).decode(), pixels


def _png(figure: Figure) -> str:
    drawn = io.BytesIO()
    figure.savefig(drawn, dpi=150, facecolor="white", pil_kwargs={"compress_level": 3})
    return base64.b64encode(drawn.getvalue()).decode()
