"""Agents whose replies an evaluation already holds, such as its reference answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from agentlab.agents import Baseline
from agentlab.core.errors import TrialError
from agentlab.core.records import Reply
from agentlab.core.trial import Request

RECORDED = "recorded"


class Scripted(Baseline):
    """Gives the reply that it looks up by a sample's id."""

    def __init__(self, name: str, reply_to: Callable[[str, str], object]) -> None:
        self.name, self._reply_to = name, reply_to
        # Those may be a model's, so no report may call them a script's.
        self.baseline = name != RECORDED

    def describe(self) -> Mapping[str, Any]:
        """Say that the evaluation knows it by name, unlike a baseline from a notebook."""
        return {**super().describe(), "scripted": True}

    def act(self, request: Request) -> Reply:
        """Reply without reading the prompt."""
        if not isinstance(text := self._reply_to(self.name, request.trial.task.id), str):
            raise TrialError(f"The reply of {self.name} must be text, not {text!r:.100}.")
        return Reply(text)
