"""Par: what a family's reference solver spends on the very instance that an agent met."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from contextlib import closing

from agentlab.challenges.baselines import Oracle
from agentlab.challenges.challenge import Challenge
from agentlab.challenges.episode import Episode
from agentlab.challenges.grading import grade
from agentlab.challenges.instance import Instance
from agentlab.core.errors import TrialError
from agentlab.core.records import Limits, Outcome
from agentlab.core.trial import Trial
from agentlab.ladders.baselines import is_reference

_MODE = "files"


def efficiency(cost: float, par: float) -> float:
    """Put the cost of a pass on a scale from 0 to 100, on which par is 50.

    >>> efficiency(10, 10), efficiency(30, 10), efficiency(0, 10)
    (50.0, 25.0, 100.0)
    """
    return 100 * par / (par + cost)


class Pars:
    """Runs the reference solver once for each task and seed, in a sandbox like an agent's."""

    def __init__(self, challenges: Mapping[str, Challenge]) -> None:
        self._oracle = Oracle(challenges)
        self._known: dict[tuple[str, int], float] = {}
        self._turns: dict[tuple[str, int], threading.Lock] = {}

    def of(self, instance: Instance, trial: Trial, outcome: Outcome) -> float:
        """Give the par for a graded trial. A trial of the reference solver is its own par."""
        key = trial.task.id, trial.seed
        with self._turns.setdefault(key, threading.Lock()):
            if key not in self._known:
                is_own = outcome.passed and is_reference(trial.agent) and trial.mode == _MODE
                reference = outcome if is_own else self._solve(instance, trial)
                self._known[key] = _cost_of(reference, instance.challenge)
            return self._known[key]

    def _solve(self, instance: Instance, trial: Trial) -> Outcome:
        # A trial of its own keeps the solver out of the agent's transcript, limits and bill.
        own = Trial(
            trial.task,
            self._oracle,
            _MODE,
            trial.seed,
            trial.sandbox,
            Limits(),
            trial.new_folder("reference"),
            trial.scratch_root,
            trial.hidden,
            cancel=trial.cancel,
        )
        with closing(own):
            same = instance.shared_with(own)
            return grade(same, Episode(same, own).run(), own)


def _cost_of(reference: Outcome, challenge: Challenge) -> float:
    """An instance that the reference solver fails may be unfair, so nobody is scored on it."""
    if not reference.passed:
        missed = next(check for check in reference.checks if not check.passed)
        raise TrialError(
            f"{challenge.id} has no par on this seed, since its own solution fails {missed.name}: "
            f"{missed.message}"
        )
    if not (cost := reference.columns["cost"]):
        raise TrialError(f"{challenge.id} has no par on this seed: its solution spends nothing.")
    return float(cost)
