"""Objections to a setting that would have no effect, and to results that look misread."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Sequence

from agentlab.agents import Access
from agentlab.agents.needs import access_of, labels_of
from agentlab.agents.team import default_player
from agentlab.core.errors import InputError
from agentlab.core.protocols import Agent
from agentlab.core.suite import BaseSuite
from agentlab.runner.log import RESERVED_COLUMNS, Row
from agentlab.runner.plan import Plan
from agentlab.runner.regrading import Regrade

_MOST_LISTED = 10
# What a record holds beside its columns.
_OTHER_KEYS = {"columns", "checks", "folder", "kept", "regraded", "aside", "signs", "redacted"}


def before_run(suite: BaseSuite, agents: Sequence[Agent], access: Access) -> None:
    """Name the variables, mounts and columns that a run will not use."""
    for agent in agents if access != Access() else ():
        own = access_of(default_player(agent))
        if not agent.baseline and own | access != own:
            _warn(
                f"{agent.name!r} was built before the run, so env, mount and network do not apply "
                "to it. Give them to the agent itself, as `access`."
            )
    columns = {name for task in suite.tasks() for name in task.columns}
    for name in sorted(columns & RESERVED_COLUMNS):
        _warn(
            f"The results have a column {name!r} of their own, which hides the suite's. Rename it."
        )


def refuse_taken_labels(suite: BaseSuite, agents: Sequence[Agent], taken: Collection[str]) -> None:
    """Refuse a label with the name of a trial's column, of a task's, or of one in `taken`."""
    if labels := {label: agent.name for agent in agents for label in labels_of(agent)}:
        own = {name for task in suite.tasks() for name in task.columns}
        for label in sorted(labels.keys() & {*RESERVED_COLUMNS, *_OTHER_KEYS, *taken, *own}):
            raise InputError(
                f"{labels[label]} has the label {label!r}, and the results have a column of that "
                "name already. Rename the label."
            )


def hidden_labels(plan: Plan, records: Sequence[Row]) -> None:
    """Name a label that gave way to a column which the suite added only when it graded."""
    labels = {agent["name"]: agent["labels"] for agent in plan.agents if "labels" in agent}
    for record in records if labels else ():
        for label, value in labels.get(record["agent"], {}).items():
            if record["columns"][label] != value:
                return _warn(f"The suite's column {label!r} hides that label. Rename the label.")
    return None


def after_grading(records: Sequence[Row]) -> None:
    """Point out scores that seem to be on a scale from 0 to 1."""
    earned = [record for record in records if record["score"]]
    # A share of checks is on the right scale, however small.
    if earned and all(r["score"] <= 1 and (r["passed"] or not r["checks"]) for r in earned):
        _warn(
            "No score is above 1, and the scale is 0 to 100. For a share, multiply by 100. "
            "For right or wrong, give True or False."
        )


def after_regrade(regrades: Sequence[Regrade]) -> None:
    """List the trials that were not graded again, each with its reason."""
    lines = [
        f"{r.before['task_id']} ({r.before['agent']}): {r.problem}" for r in regrades if r.problem
    ]
    if lines:
        more = [f"and {len(lines) - _MOST_LISTED} more"] if len(lines) > _MOST_LISTED else []
        opening = f"{len(lines)} of {len(regrades)} trials were not graded again"
        _warn("\n  ".join([f"{opening}, and keep their verdicts:", *lines[:_MOST_LISTED], *more]))


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)
