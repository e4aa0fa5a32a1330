"""Scripted agents of known skill. Each runs the reference solver, or else does nothing."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass

from agentlab.challenges.baselines import Oracle
from agentlab.challenges.challenge import Challenge
from agentlab.core.protocols import Agent
from agentlab.core.records import Reply
from agentlab.core.trial import Request

_LEAST_TOP = 8


@dataclass(eq=False)
class Climber(Oracle):
    """Solves up to a level, so its horizon is half a level higher.

    Attributes:
        is_noisy: It solves by chance instead, on a logistic curve with the same horizon.
    """

    reach: float = math.inf
    is_noisy: bool = False

    def solves(self, level: int, seed: int) -> bool:
        """Tell whether it tries an instance. The same seed gives the same answer."""
        if not self.is_noisy:
            return level <= self.reach
        chance = 1 / (1 + math.exp(level - self.reach - 0.5))
        return random.Random(f"{self.name}/{seed}").random() < chance

    def act(self, request: Request) -> Reply:
        """Run the reference solver, if the level is within its reach."""
        level, seed = request.trial.task.columns["level"], request.trial.seed
        return super().act(request) if self.solves(level, seed) else Reply()


def is_reference(agent: Agent) -> bool:
    """Tell whether an agent that has passed did so by running the reference solver, unchanged."""
    return isinstance(agent, Oracle) and not agent.wrong


def baselines_for(challenges: Mapping[str, Challenge]) -> dict[str, Climber]:
    """Give `oracle`, and `oracle@N` and `noisy@N` for each level."""
    top = max(_LEAST_TOP, *(challenge.levels for challenge in challenges.values()))
    limited = [
        Climber(challenges, f"{kind}@{reach}", reach=reach, is_noisy=kind == "noisy")
        for kind in ("oracle", "noisy")
        for reach in range(1, top + 1)
    ]
    return {agent.name: agent for agent in (Climber(challenges), *limited)}
