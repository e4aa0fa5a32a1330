"""What the form would run: as Python, as a command, and as a number of trials."""

from __future__ import annotations

import threading

import ipywidgets

from agentlab.report.blocks import styled
from agentlab.report.markup import Html, join, note, tag, without_local_paths
from agentlab.widgets.form import Form
from agentlab.widgets.selection import Selection
from agentlab.widgets.sources import explained
from agentlab.widgets.tally import Tally

_NO_COMMAND = "# A suite or agent that only Python holds has no command."


class Preview(ipywidgets.HTML):  # type: ignore[misc]
    """Shows the selection, or what is wrong with it.

    Attributes:
        markup: What it shows, without the style.
    """

    def __init__(self) -> None:
        super().__init__()
        self.markup, self._tally, self._lock = Html(), Tally(), threading.RLock()

    def describe(self, form: Form) -> None:
        """Read the form again. A change of the agents file comes from another thread."""
        with self._lock:
            self.markup = self._described(form)
            self.value = styled(self.markup)

    def _described(self, form: Form) -> Html:
        try:
            selection = form.selection()
            command = selection.command() or _NO_COMMAND
        except Exception as error:
            said = without_local_paths(explained(error))
            return tag("div", said, kind="caveats", role="alert", style="white-space: pre-wrap")
        return join([tag("pre", selection.python()), tag("pre", command), self._size(selection)])

    def _size(self, selection: Selection) -> Html:
        try:
            return tag("p", self._tally.sentence(selection))
        except Exception as error:
            return note("The trials can't be counted. ", without_local_paths(explained(error)))
