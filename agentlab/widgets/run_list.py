"""The lab's list of runs, with a button for each thing that can be done to those ticked."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import ipywidgets

from agentlab.core.errors import unknown
from agentlab.report.markup import badge, note, scoped, tag
from agentlab.widgets import listing
from agentlab.widgets.listing import Listed, listed_runs
from agentlab.widgets.panel import button, show, wrapping

_PAGE = 10
_TONES = {listing.FINISHED: "good", listing.RUNNING: "", listing.DAMAGED: "bad"}
_GAPS = {listing.UNFINISHED, listing.WITH_ERRORS}
_AT_REST = {listing.FINISHED, *_GAPS}
_ANY = {listing.RUNNING, *_AT_REST}
# Each button's label, icon and tip, how many runs it takes if that is fixed, and in which states.
_BUTTONS = {
    "open": ("Open", "folder-open", "Show the ticked runs together", None, _ANY),
    "resume": ("Resume", "forward", "Run the trials that are missing or in error", 1, _GAPS),
    "extend": ("Extend…", "plus", "Fill the form with the run, to add to it", 1, _AT_REST),
    "compare": ("Compare", "exchange", "Set the newer of two runs against the older", 2, _ANY),
    "publish": ("Publish", "share", "Write a report of the ticked runs", None, _ANY),
    "stop": ("Stop", "stop", "End the run. Finished trials are kept", 1, {listing.RUNNING}),
}


class RunList(ipywidgets.VBox):  # type: ignore[misc]
    """Lists the runs under `runs`, with the newest first and ticked.

    Args:
        actions: For each button, a function that takes the ticked runs, with the oldest first.

    Attributes:
        buttons: By the same names.
        others: Further runs to list.
        running: How many of those in sight are in progress.
    """

    def __init__(self, actions: Mapping[str, Callable[..., object]]) -> None:
        super().__init__()
        self.others: list[Path] = []
        self._rows: dict[Path, _Row] = {}
        self._shown: list[_Row] = []
        self._most, self._is_touched, self._lock = _PAGE, False, threading.RLock()
        self.buttons = {
            name: button(label, icon, partial(self._act, actions[name]), tip)
            for name, (label, icon, tip, _, _) in _BUTTONS.items()
        }
        self.search = ipywidgets.Text(placeholder="Filter by suite, agent, date or state")
        self.search.layout.width, self.search.layout.max_width = "auto", "420px"
        self.search.observe(self.refresh, "value")
        self._list, self._hint = ipywidgets.VBox(), ipywidgets.HTML()
        self._more = button("Older runs", "", self._list_more)
        self._bar = wrapping(*self.buttons.values(), flex=None, gap=2)
        self.children = [self._bar, self._hint, self.search, self._list, self._more]
        self.refresh()

    @property
    def ticked(self) -> list[Path]:
        """The runs that are ticked, with the oldest first. Setting it ticks exactly those."""
        return [row.path for row in reversed(self._shown) if row.box.value]

    @ticked.setter
    def ticked(self, runs: Iterable[str | Path]) -> None:
        self.refresh()
        wanted, self._is_touched = {Path(run).absolute() for run in runs}, True
        for missing in wanted - {row.path for row in self._shown}:
            raise unknown("run", str(missing), (str(row.path) for row in self._shown))
        for row in self._shown:
            row.box.value = row.path in wanted

    @property
    def running(self) -> int:
        return sum(row.state == listing.RUNNING for row in self._shown)

    def refresh(self, _: Any = None) -> None:
        """Look at the folder again."""
        with self._lock:
            runs, words = listed_runs(*self.others), self.search.value.lower().split()
            found = list(islice((run for run in runs if _matches(run, words)), self._most + 1))
            self._shown = [self._row_of(run) for run in found[: self._most]]
            self._list.children = self._shown
            if not self._is_touched:
                for row in self._rows.values():
                    row.box.value = row in self._shown[:1]
                self._is_touched = False
            show(self._more, len(found) > self._most)
            show(self._bar, bool(runs))
            show(self.search, len(runs) > 1)
            self._adjust()

    def _row_of(self, run: Listed) -> _Row:
        if run.path not in self._rows:
            self._rows[run.path] = _Row(run.path)
            self._rows[run.path].box.observe(self._touched, "value")
        self._rows[run.path].describe(run)
        return self._rows[run.path]

    def _touched(self, _: Any) -> None:
        self._is_touched = True
        self._adjust()

    def _adjust(self) -> None:
        states = [row.state for row in self._shown if row.box.value]
        for name, (*_, number, suited) in _BUTTONS.items():
            fits = states and len(states) == (number or len(states)) and set(states) <= suited
            self.buttons[name].disabled = not fits
        hint = "Tick a run, or several to open or publish together, or two to compare."
        empty = "No run matches." if self.search.value else "There is no run here yet."
        self._hint.value = scoped(note(hint if self._shown else empty))

    def _list_more(self) -> None:
        self._most += _PAGE
        self.refresh()

    def _act(self, action: Callable[..., object]) -> None:
        action(*self.ticked)


class _Row(ipywidgets.Box):  # type: ignore[misc]
    def __init__(self, path: Path) -> None:
        self.path, self.state = path, ""
        self.box = ipywidgets.Checkbox(indent=False, tooltip=path.name, layout={"width": "150px"})
        self._what, self._how = (ipywidgets.HTML(layout={"flex": "1 1 220px"}) for _ in range(2))
        line = {"border_top": "1px solid rgba(120, 130, 145, .3)", "padding": "3px 0"}
        layout = {"flex_flow": "row wrap", "align_items": "center", "overflow": "visible"}
        super().__init__([self.box, self._what, self._how], layout=layout | line)

    def describe(self, run: Listed) -> None:
        self.state, trials = run.state()
        self.box.description = run.began[:16] or "No date"
        self._what.value = scoped(tag("b", run.suite), " ", run.who)
        name = tag("small", self.path.name, kind="aside")
        label = badge(self.state, _TONES.get(self.state, "warn"))
        self._how.value = scoped(label, f" {trials} ", name)


def _matches(run: Listed, words: list[str]) -> bool:
    """Look for each word in a run's header, and read its log only for a word that is not there."""
    text = " ".join([run.label, *run.agents]).lower()
    return all(
        word in text or any(part.startswith(word) for part in run.state()[0].split())
        for word in words
    )
