"""The fixtures of agentlab's own challenge format, such as `work`, `facts` and `record`."""

import contextlib
import json
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

from .blame import GraderFault, Notes
from .copies import Copies
from .metered import read_state, read_world
from .work import Places, Tested, Work

_SERVER_PATIENCE_SECONDS = 30


class Record:
    """What the harness saw during the trial.

    Attributes:
        calls: Tool calls in order, with `step`, `tool`, `args`, `stdin`, `code`, `stdout`,
            `stderr` and `seconds` since the trial began.
        state: The tools' `.state` folder at the end.
        temp: What the agent left in its temp folder, over all steps.
    """

    def __init__(self, evidence: Path) -> None:
        file = evidence / "record.json"
        noted = json.loads(file.read_text()) if file.exists() else {}
        self.calls = [SimpleNamespace(**call) for call in noted.get("calls", [])]
        self._events = [SimpleNamespace(**event) for event in noted.get("events", [])]
        self.state, self.temp = evidence / "tool-state", evidence / "temp"
        self._evidence = evidence

    @property
    def events(self) -> list[SimpleNamespace]:
        """With `step`, `path` and `kind`: read, wrote, deleted or truncated."""
        # A list with a gap can neither clear the agent nor blame it.
        if any(event.kind == "overflow" for event in self._events):
            raise GraderFault("the watcher lost file events, so nobody knows what the agent did.")
        return self._events

    def after_step(self, step: int) -> Path:
        """Give `setup` as the agent left it in a step before the last."""
        return self._evidence / "steps" / str(step)


class Fixtures:
    """A pytest plugin."""

    def __init__(self, places: Places, note: Notes) -> None:
        self._places, self._note = places, note
        self._copies = Copies(places.evidence / "files/setup", places.shared)
        self._tested: dict[str, Tested] = {}

    def await_server(self) -> None:
        """Wait for the other sandbox, so that its failure to start is not blamed on the agent."""
        deadline = time.monotonic() + _SERVER_PATIENCE_SECONDS
        while not (self._places.shared / "ready").exists():
            if time.monotonic() > deadline:
                raise SystemExit("The sandbox for the agent's code did not start.")
            time.sleep(0.002)

    def pytest_configure(self, config: pytest.Config) -> None:
        """Declare the marker."""
        config.addinivalue_line("markers", "guard: holds at the start; breaking it scores 0")

    @pytest.fixture
    def work(self) -> Iterator[Work]:
        """The agent's files and code."""
        with contextlib.closing(Work(self._places, self._copies, self._tested)) as work:
            yield work

    @pytest.fixture
    def facts(self) -> Any:
        """The contents of `tests/facts.json`, which `generate.py` writes for each seed."""
        try:
            return json.loads((self._places.challenge / "tests/facts.json").read_text())
        except (OSError, ValueError) as error:
            raise GraderFault(f"`facts` can't read tests/facts.json: {error}") from None

    @pytest.fixture
    def record(self) -> Record:
        """What the harness saw."""
        return Record(self._places.evidence)

    @pytest.fixture
    def world(self) -> Any:
        """The facts of a metered tool."""
        try:
            return read_world(self._places.challenge / "tools")
        except (OSError, ValueError) as error:
            raise GraderFault(f"`world` can't read tools/_world.json: {error}") from None

    @pytest.fixture
    def state(self, world: Any, record: Record) -> Any:
        """What a metered tool remembered at the end."""
        return read_state(record.state, world)

    @pytest.fixture
    def charge(self) -> Callable[[float], float]:
        """Add an amount to the trial's cost, and give it back."""

        def charge(amount: float) -> float:
            if type(amount) not in (int, float) or not 0 <= amount < math.inf:
                raise GraderFault(f"`charge` takes a number from 0 up, not {amount!r}.")
            self._note(charged=amount)
            return amount

        return charge
