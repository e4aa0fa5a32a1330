"""Picks one trial of a suite, and runs it for a player as any run is run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from agentlab.analysis import Results
from agentlab.core.errors import InputError, choose, unknown
from agentlab.core.records import Limits, Task
from agentlab.core.suite import BaseSuite
from agentlab.play.board import Board
from agentlab.play.player import Player
from agentlab.runner import lifecycle
from agentlab.runner.pool import interrupts_set
from agentlab.runner.session import Control

# Builds a suite with the user's options, and with these as well.
Build = Callable[..., BaseSuite]


@dataclass(frozen=True)
class Choice:
    """Which trial to play, and where. None leaves a setting to the suite."""

    task: str
    mode: str | None = None
    trial: int = 1
    seed: int | None = None
    sandbox: str | None = None
    out: Path | None = None
    limits: Mapping[str, Any] = field(default_factory=dict)


def play(kind: Any, build: Build, choice: Choice, player: Player, board: Board) -> Results:
    """Run the one trial. If it is abandoned, the results are marked `interrupted`."""
    modes: Any = None

    def ready(**options: Any) -> BaseSuite:
        nonlocal modes
        suite, modes = build(**options).for_run([choice.mode] if choice.mode else None, [player])
        return suite

    suite, task = _suite_with(kind, ready, choice.task)
    own = suite.run_settings()
    settings = lifecycle.Settings(
        [_mode(suite, task, choice.mode, modes)],
        tasks=[task],
        trials=choice.trial,
        first_trial=choice.trial,
        seed=(own.get("seed") or 0) if choice.seed is None else choice.seed,
        sandbox=choice.sandbox or own.get("sandbox") or "auto",
        limits=replace(own.get("limits", Limits()), **choice.limits),
    )
    # The other executors look at their workers many times a second, and a trial may wait for days.
    control = Control(progress=False, keep_going=True, cancel=board.cancel, executor="serial")
    with interrupts_set(board.cancel):
        folder = lifecycle.start(suite, [player], settings, control, choice.out)
    results = Results([folder], interrupted=board.cancel.is_set())
    if not results.interrupted:
        suite.conclude(results)
    return results


def _suite_with(kind: Any, build: Build, name: str) -> tuple[BaseSuite, Task]:
    """Build the suite, with only the named task if it has an option for that.

    What its other tasks need, such as their images, may well be missing.
    """
    fields = getattr(kind.Options, "model_fields", {}) if _is_suite_class(kind) else {}
    refusal = None
    if (option := getattr(kind, "ids_option", None) or "ids") in fields:
        try:
            tasks = lifecycle.checked_tasks(suite := build(**{option: [name]}))
            # A suite knows its tasks' other names, such as 1 for 001.
            if len(tasks) == 1 and (kind.ids_option or tasks[0].id == name):
                return suite, tasks[0]
        except InputError as error:
            refusal = error
    suite = build()
    known = {task.id: task for task in lifecycle.checked_tasks(suite)}
    if refusal and not get_close_matches(name, known, cutoff=0.3):
        raise refusal
    return suite, known.get(name) or known[choose("task", name, known)]


def _is_suite_class(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseSuite)


def _mode(suite: BaseSuite, task: Task, asked: str | None, modes: Any) -> str:
    """Give the mode that was asked for, or else the first that the task has.

    Args:
        modes: As `for_run` gave them. None stands for the suite's default ones.
    """
    named = [choose("mode", mode, suite.modes) for mode in modes or suite.default_modes]
    named += [] if asked else suite.modes
    fitting = [mode for mode in named if mode in (task.modes or named)]
    if not fitting:
        raise unknown("mode", asked, task.modes or (), f"The task {task.id!r}")
    if asked and fitting[1:]:
        raise InputError(f"{asked!r} stands for {', '.join(fitting)}. Play one mode at a time.")
    return fitting[0]
