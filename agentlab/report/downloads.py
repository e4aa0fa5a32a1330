"""A DataFrame on a page: as a table to read, and as a CSV file that needs no server."""

from __future__ import annotations

import base64
import re
from typing import TYPE_CHECKING

from agentlab.analysis.export import csv_of
from agentlab.report.markup import Html, join, note, table, tag

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 300
_HEADINGS = {"ci_low": "95% from", "ci_high": "95% to", "cost_usd": "Cost (USD)"}
_HEADINGS |= {"duration_s": "Time (s)", "task_id": "Task"}


def download(frame: pd.DataFrame, name: str, label: str) -> Html:
    """Link to a table as CSV, in which a spreadsheet takes no cell for a formula."""
    file = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or "data"
    address = f"data:text/csv;base64,{base64.b64encode(csv_of(frame)).decode()}"
    return tag("a", label, download=f"{file}.csv", href=address)


def frame_table(frame: pd.DataFrame) -> Html:
    """Show a table's first rows, with its figures rounded."""
    is_one_mode = list(frame.columns).count("mode") == 1 and frame["mode"].nunique() == 1
    shown = frame.head(_MOST_ROWS).drop(columns=["mode"] * is_one_mode)
    headings = [_HEADINGS.get(name, name.replace("_", " ")) for name in map(str, shown.columns)]
    cells = shown.astype(object).where(shown.notna(), None).to_numpy().tolist()
    rest = note(f"The download has all {len(frame):,} rows.") if len(frame) > len(shown) else None
    return join([table([h[:1].upper() + h[1:] for h in headings], map(_rounded, cells)), rest])


def _rounded(row: list[object]) -> list[object]:
    return [
        (f"{cell:.3g}" if abs(cell) < 100 else f"{cell:,.0f}") if isinstance(cell, float) else cell
        for cell in row
    ]
