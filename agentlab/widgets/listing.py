"""What the lab's lists say of a stored run."""

from __future__ import annotations

import functools
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from agentlab import api
from agentlab.analysis.formatting import short_names
from agentlab.core.errors import InputError
from agentlab.report.formatting import count, some
from agentlab.runner.folder import HEADER, LOG, RunFolder, find_runs
from agentlab.runner.stopping import is_running
from agentlab.widgets.hearing import hearing

RUNNING, FINISHED, UNFINISHED, DAMAGED = "running", "finished", "unfinished", "damaged"
WITH_ERRORS = "with errors"


@dataclass(frozen=True)
class Listed:
    """A run, as its header describes it.

    Attributes:
        began: In local time. It sorts as text.
    """

    path: Path
    began: str = ""
    suite: str = ""
    agents: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """One line for a menu."""
        return " · ".join(filter(None, [self.began[:16], self.suite, self.who, self.path.name]))

    @property
    def who(self) -> str:
        """The agents, in short."""
        return some(short_names(self.agents, 40).values(), 3).encode(errors="replace").decode()

    def state(self) -> tuple[str, str]:
        """Say in a word how the run stands, and in a few more how many trials it has."""
        word, more = _state(self.path, stamp_of(self.path))
        return RUNNING if is_running(self.path) else word, more


def listed_runs(*others: Path) -> list[Listed]:
    """List the runs under `runs`, and some others, with the newest first."""
    paths = dict.fromkeys([*(path.absolute() for path in find_runs()), *others])
    found = (_listed(path, header) for path in paths if (header := stamp(path / HEADER)))
    return sorted(found, key=lambda run: run.began, reverse=True)


def stamp(file: Path) -> object:
    """Give something that changes whenever a file does, or None if there is no such file."""
    with suppress(OSError):
        status = file.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def stamp_of(run: Path) -> object:
    """Do the same for a run."""
    return stamp(run / HEADER), stamp(run / LOG)


@functools.lru_cache(4096)
def _listed(path: Path, _stamp: object) -> Listed:
    try:
        run = RunFolder(path)
    except InputError:
        return Listed(path)
    began = ""
    with suppress(KeyError, TypeError, ValueError):
        began = f"{datetime.fromisoformat(run.header['created']).astimezone():%F %T.%f}"
    return Listed(path, began, run.plan.suite["name"], tuple(a["name"] for a in run.plan.agents))


@functools.lru_cache(4096)
def _state(path: Path, _stamp: object) -> tuple[str, str]:
    try:
        with hearing([]):
            statuses = Counter(record["status"] for record in api.load(path).records)
    except InputError as error:
        return DAMAGED, str(error)
    trials, errors = count(statuses.total(), "trial"), statuses["error"]
    more = f", {errors:,} in error" * bool(errors)
    if statuses["pending"]:
        return UNFINISHED, f"{statuses.total() - statuses['pending']:,} of {trials}{more}"
    return WITH_ERRORS if errors else FINISHED, trials + more
