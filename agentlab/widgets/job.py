"""A run in the background. It belongs to the kernel, and so outlasts the lab that started it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from agentlab import api, report
from agentlab.analysis import Results
from agentlab.core.errors import AgentlabError
from agentlab.report.markup import Html
from agentlab.runner import stopping
from agentlab.widgets.hearing import hearing
from agentlab.widgets.listing import stamp_of
from agentlab.widgets.panel import DRAWING

_TICK_SECONDS, _PLOT_SECONDS = 0.25, 2
_jobs: list[Job] = []


class Job:
    """Does the work on one thread and follows it from another, so that no trial waits for a plot.

    Args:
        work: Takes `cancel`, `progress` and, if there is no `path` yet, `on_start`.

    Attributes:
        results: The run as it was last read, or None until it has a folder.
        glance: Findings and a plot of the trials so far.
        error: What ended or refused the work, if anything did.
        watchers: Each is called with the job after every change.
    """

    def __init__(self, work: Callable[..., object], path: Path | None = None) -> None:
        self.path, self.cancel, self.is_over = path, threading.Event(), False
        self.results: Results | None = None
        self.glance: Html | None = None
        self.error: BaseException | None = None
        self.warnings: list[str] = []
        self.watchers: list[Callable[[Job], None]] = []
        self._home = Path.cwd()
        self._worker = threading.Thread(target=self._work, args=(work,), daemon=True)
        self._follower = threading.Thread(target=self._follow, daemon=True)

    def start(self) -> None:
        """Begin the work."""
        _jobs.append(self)
        self._worker.start()
        self._follower.start()

    def wait(self) -> None:
        """Block until the work is over, and every watcher has been told."""
        # An interrupt in the middle of a plain `join` would mark the thread as ended.
        while self._follower.is_alive():
            time.sleep(0.02)

    def _work(self, work: Callable[..., object]) -> None:
        def found(path: Path) -> None:
            self.path = path

        more = {} if self.path else {"on_start": found}
        with hearing(self.warnings, with_workers=True):
            try:
                work(cancel=self.cancel, progress=False, **more)
            except (Exception, SystemExit) as error:
                self.error = error

    def _follow(self) -> None:
        seen, next_read, next_plot = None, 0.0, time.monotonic() + _PLOT_SECONDS
        drawn: Results | None = None
        # A log that is being written may end in half a line, which is not worth a warning.
        with hearing([]):
            while self._worker.is_alive():
                # The work must not lose its follower over a picture of half a run.
                with suppress(Exception):
                    now = self.path and stamp_of(self.path)
                    if now != seen and time.monotonic() > next_read:
                        seen, next_read = now, _paced(self._read, 0)
                        self._tell()
                    if self.results is not drawn and time.monotonic() > next_plot:
                        drawn, next_plot = self.results, _paced(self._draw, _PLOT_SECONDS)
                        self._tell()
                self._worker.join(_TICK_SECONDS)
        with hearing(self.warnings):
            try:
                self._read()
            except AgentlabError as error:
                self.error = self.error or error
            self.is_over = True
            _jobs.remove(self)
            self._tell()

    def _read(self) -> None:
        self.results = api.load(self.path) if self.path else None

    def _draw(self) -> None:
        if (so_far := self.results) and any(r["status"] != "pending" for r in so_far.records):
            with DRAWING:
                glance = report.Section(report.findings(so_far), report.highlights(so_far))
                self.glance = glance.html()

    def _tell(self) -> None:
        for watcher in list(self.watchers):
            watcher(self)


class _Elsewhere(Job):
    """Stands for a run that another process is at work on."""


def in_progress() -> Job | None:
    """Give the latest run that this kernel has started in the current folder, unless it is over."""
    return next((job for job in reversed(_own()) if job._home == Path.cwd()), None)


def job_at(path: Path) -> Job | None:
    """Give the job of a run that is in progress, in this kernel or in any other process."""

    def attend(cancel: threading.Event, **_: Any) -> None:
        while stopping.is_running(path):
            if cancel.is_set():
                stopping.ask_to_stop(path)
            time.sleep(_TICK_SECONDS)

    job = next((job for job in _jobs if job.path == path), None)
    if not job and stopping.is_running(path):
        (job := _Elsewhere(attend, path)).start()
    return job


def stop_on_interrupt() -> None:
    """Have an interrupt of the idle kernel, which would be ignored, stop the kernel's runs."""

    def stop(*_: object) -> None:
        for job in _own():
            job.cancel.set()

    # ipykernel puts this handler in place after each cell.
    kernel = getattr(get_ipython(), "kernel", None)
    if kernel and hasattr(kernel, "saved_sigint_handler"):
        kernel.saved_sigint_handler = stop


def _own() -> list[Job]:
    return [job for job in _jobs if not isinstance(job, _Elsewhere)]


def _paced(act: Callable[[], None], least_pause: float) -> float:
    """Do something, and say when to do it next, so that it gets at most a fifth of the time."""
    started = time.monotonic()
    act()
    return time.monotonic() + max(least_pause, 4 * (time.monotonic() - started))
