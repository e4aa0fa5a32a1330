"""The adaptive mode: each next trial is at the level that an agent is likeliest to pass by half."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from agentlab.analysis.horizon import midpoint_quantiles
from agentlab.challenges.challenge import Challenge
from agentlab.core.records import Status
from agentlab.runner.plan import Key, stress_of

Rows = Mapping[Key, Mapping[str, Any]]
# A level further than this from the horizon would tell little about it.
_USEFUL_DISTANCE = 2


class Climb:
    """Takes each agent up each family, and depends on nothing but the records so far.

    So a run that is stopped and resumed makes the same choices as one that is not.
    """

    def __init__(self, challenges: Mapping[str, Challenge]) -> None:
        self._challenges = challenges

    def __call__(self, left: Sequence[Key], rows: Rows) -> list[Key]:
        """Give the next trial of each climb that is not over."""
        climbs: dict[object, dict[Key, None]] = defaultdict(dict)
        for key in (*left, *rows):
            family = self._challenges[key.task_id].folder
            climbs[family, key.agent, key.mode, stress_of(key)][key] = None
        free = set(left)
        chosen = (
            self._next([*c], [key for key in c if key in free], rows) for c in climbs.values()
        )
        return [key for key in chosen if key]

    def _next(self, planned: Sequence[Key], left: Sequence[Key], rows: Rows) -> Key | None:
        if begun := [key for key in left if key in rows]:
            return begun[0]
        run = [key for key in planned if key in rows and rows[key]["status"] != Status.SKIPPED]
        is_stuck = any(rows[key]["status"] != Status.SCORED for key in run)
        if is_stuck or not left or len(run) >= max(1, len(planned) // 2):
            return None
        levels = list(map(self._level, planned))
        outcomes = [(self._level(key), rows[key]["passed"]) for key in run]
        # On a tie, the lower level is the cheaper one.
        span = min(levels) - 0.6, max(levels) + 0.5
        (aim,) = midpoint_quantiles(outcomes, span, [0.5])
        nearest = min(abs(level - aim) for level in levels)
        key = min(left, key=lambda key: (abs(self._level(key) - aim), key.trial))
        return key if abs(self._level(key) - aim) < nearest + _USEFUL_DISTANCE else None

    def _level(self, key: Key) -> int:
        return self._challenges[key.task_id].level or 0
