"""One report of some runs."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from pathlib import Path

from agentlab.analysis import load
from agentlab.core.errors import Cancelled, InputError, choose
from agentlab.core.files import write_atomic
from agentlab.core.paths import bundled
from agentlab.report import kernel
from agentlab.report.page import document, read_page
from agentlab.report.parameters import checked, declared
from agentlab.runner.pool import interrupts_set


def write_report(
    runs: Sequence[str | Path] | str | Path,
    out: str | Path,
    *,
    title: str = "",
    notebook: str | Path = "report",
    scorer: str | Sequence[str] | None = None,
    metric: str | None = None,
    max_score: float | None = None,
) -> Path:
    """Write the report of run folders and imported JSON as one HTML file, and give its path.

    Args:
        notebook: A shipped notebook's name, or a file. It gets the parameter `runs`.
        scorer: As in `load`, like `metric` and `max_score`. The notebook gets each that is given.
    """
    sources = [str(run) for run in ([runs] if isinstance(runs, str | Path) else runs)]
    load(*sources, scorer=scorer, metric=metric, max_score=max_score)
    scoring = {"scorer": [scorer] if isinstance(scorer, str) else scorer, "max_score": max_score}
    scoring["metric"] = metric
    given = {"runs": sources} | {name: value for name, value in scoring.items() if value}
    page, source = Path(os.path.abspath(Path(out).expanduser())), find_notebook(notebook, Path())
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise InputError(f"A report is one .html file, so it can't be written to {out}.")
    cells, cancel = kernel.read_notebook(source), threading.Event()
    values = checked(given, declared(cells, source), source)
    try:
        with interrupts_set(cancel):
            made = read_page(kernel.execute(cells, values, Path.cwd(), cancel), source, title)
    except Cancelled:
        raise KeyboardInterrupt from None
    write_atomic(page, document(made.title, made.body))
    return page


def find_notebook(name: str | Path, folder: Path, where: object = None) -> Path:
    """Locate a notebook: a path from `folder` if it ends in .ipynb, or else a shipped one."""
    if str(name).lower().endswith(".ipynb"):
        return folder / Path(name).expanduser()
    shipped = {path.stem: path for path in sorted(bundled("notebooks").glob("*.ipynb"))}
    return shipped[choose("notebook", name, shipped, where)]
