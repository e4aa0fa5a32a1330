"""Writes a report in the background, and links to it."""

from __future__ import annotations

import shlex
import threading
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import ipywidgets

from agentlab import report
from agentlab.core.files import digest_of
from agentlab.report.blocks import styled
from agentlab.report.markup import badge, pre, tag
from agentlab.report.repeat import near
from agentlab.widgets.hearing import hearing
from agentlab.widgets.sources import explained

FOLDER = Path("reports")


class Publisher(ipywidgets.Output):  # type: ignore[misc]
    """An output and not a label, since JupyterLab opens only an output's links to its files."""

    def __init__(self) -> None:
        super().__init__()
        self._thread: threading.Thread | None = None

    def publish(self, runs: Sequence[Path], *, is_comparison: bool = False) -> None:
        """Start on the report of some runs, which waits for any earlier one."""
        self._say(tag("p", "Writing the report."))
        work = (runs, is_comparison, self._thread)
        self._thread = threading.Thread(target=self._write, args=work, daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Block until every report is written."""
        if self._thread:
            self._thread.join()

    def _write(
        self, runs: Sequence[Path], is_comparison: bool, earlier: threading.Thread | None
    ) -> None:
        if earlier:
            earlier.join()
        name = ("-to-" if is_comparison else "-and-").join(run.name for run in runs[:2])
        name += f"-{digest_of(runs)[:6]}" * (len(runs) > 2)
        out, notebook = FOLDER / f"{name}.html", "comparison" if is_comparison else "report"
        try:
            # The page itself gives the warnings.
            with hearing([]):
                report.write_report(runs, out, notebook=notebook)
        except Exception as error:
            return self._say(badge("Not published", "bad"), pre(explained(error)))
        words = ["agentlab", "report", *(near(str(run)) for run in runs), "--out", str(out)]
        command = shlex.join([*words, *["--notebook", notebook] * is_comparison])
        link = tag("a", out, href=quote(str(out)))
        said = (
            " It shows transcripts and hidden checks. To leave them out, add --redact to ",
            tag("code", command),
        )
        self._say(tag("p", badge("Published", "good"), " ", link, ".", *said))

    def _say(self, *message: object) -> None:
        data = {"text/html": styled(*message)}
        self.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},)
