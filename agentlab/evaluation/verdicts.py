"""Reads what `score` gives: one verdict, or a mapping from the names of metrics to verdicts."""

from __future__ import annotations

import numbers
import reprlib
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from agentlab.core.errors import TrialError
from agentlab.core.records import SCORE_FROM, Check, Outcome, Status, settled
from agentlab.runner.log import Row

Verdict = bool | float | Check | Sequence[Check] | Outcome | None


def outcome_of(verdict: Any) -> Outcome:
    """Turn a verdict into an outcome. Of a mapping, the first is the score and all are metrics.

    >>> style = [Check("short", True, weight=3), Check("kind", False)]
    >>> outcome_of({"right": True, "style": style}).metrics
    {'right': 100.0, 'style': 75.0}
    """
    if not isinstance(verdict, Mapping):
        return _single(verdict, "`score` gave")
    if not verdict or not all(isinstance(name, str) and name.strip() for name in verdict):
        raise TrialError(f"`score` gave {reprlib.repr(verdict)}. It must give each metric a name.")
    outcomes = {name: _single(own, f"For {name!r}, `score` gave") for name, own in verdict.items()}
    lead, first = next(iter(outcomes.items()))
    return replace(
        first,
        checks=tuple(check for name, own in outcomes.items() for check in _named(own.checks, name)),
        columns={**first.columns, SCORE_FROM: lead},
        metrics={name: own.score for name, own in outcomes.items() if own.score is not None},
    )


def question_scales(records: Sequence[Row]) -> None:
    """Point out metrics that seem to be shares, or to give 1 for true."""
    highest = defaultdict[str, float](float)
    for record in (record for record in records if SCORE_FROM in record["columns"]):
        for name, value in record.get("metrics", {}).items():
            highest[name] = max(highest[name], value)
    if low := [name for name, value in highest.items() if 0 < value <= 1]:
        warnings.warn(
            f"No value of {', '.join(low)} is above 1, and the scale is 0 to 100. For a share, "
            "multiply by 100. For right or wrong, give True or False.",
            stacklevel=1,
        )


def _single(verdict: Any, source: str) -> Outcome:
    if verdict is None or isinstance(verdict, Outcome):
        return verdict or Outcome(Status.UNSCORED)
    verdict = verdict.item() if hasattr(verdict, "item") else verdict
    if isinstance(verdict, bool):
        verdict = Check("score", verdict)
    if isinstance(verdict, numbers.Real) and 0 <= float(verdict) <= 100:
        return Outcome(Status.SCORED, float(verdict), verdict == 100)
    checks = tuple(verdict) if isinstance(verdict, Iterable) else (verdict,)
    if not all(isinstance(check, Check) for check in checks) or all(c.guard for c in checks):
        raise TrialError(
            f"{source} {reprlib.repr(verdict)}. It must give true or false, a number from 0 "
            "to 100, one or more checks, or None."
        )
    checks = tuple(map(settled, checks))
    goals = [check for check in checks if not check.guard]
    if not (total := sum(goal.weight for goal in goals)):
        raise TrialError(f"{source} checks that all have the weight 0.")
    earned = sum(g.weight * (g.passed if g.credit is None else g.credit) for g in goals)
    if any(check.guard and not check.passed for check in checks):
        earned = 0
    # Rounding must neither deny full marks nor give them.
    score = 100.0 if earned == total else min(100 * earned / total, 100 - 1e-9)
    return Outcome(Status.SCORED, score, score == 100, checks)


def _named(checks: Sequence[Check], metric: str) -> list[Check]:
    return [replace(c, name=f"{metric}: {c.name}" if checks[1:] else metric) for c in checks]
