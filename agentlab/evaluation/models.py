"""The models that work for an evaluation and not for its agent: graders, and simulated users."""

from __future__ import annotations

import itertools
import threading
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from agentlab.agents import Catalog, LLMAgent
from agentlab.core import budget
from agentlab.core.errors import Cancelled, InputError, TrialError, Unaffordable
from agentlab.core.files import digest_of
from agentlab.core.records import Usage
from agentlab.core.trial import Trial

Model = str | LLMAgent
# A short limit for the agent must not cut off those who judge it.
LEAST_SECONDS = 120
_BUILDING = threading.Lock()


class Models:
    """Builds each of an evaluation's models once, so that its trials share a connection.

    Args:
        grader: The evaluation's `model_grader`.
        settings: For a model that is named as PROVIDER:MODEL.
    """

    def __init__(
        self, grader: Any = None, agents_file: str | Path | None = None, **settings: Any
    ) -> None:
        self._file, self._settings = agents_file, settings
        self.built: dict[Model, LLMAgent] = {}
        self.graders = self.panel(grader) if grader else []

    def get(self, model: Model) -> LLMAgent:
        """Give a model by its name."""
        with _BUILDING:
            if model not in self.built:
                self.built[model] = Catalog(file=self._file).model(model, **self._settings)
            return self.built[model]

    def panel(self, models: Model | Sequence[Model]) -> list[LLMAgent]:
        """Give one model or several, of a list or of a text with commas."""
        if isinstance(models, str):
            models = [name.strip() for name in models.split(",") if name.strip()]
        listed = list(models) if isinstance(models, Iterable) else [models]
        if not listed or not all(isinstance(model, Model) for model in listed):
            raise InputError(f"A grader is PROVIDER:MODEL, or a list of them, not {models!r:.80}.")
        return list(map(self.get, listed))


class Aside:
    """Calls models for one trial. Each has the agent's limits, on an account of its own."""

    def __init__(self, trial: Trial, seconds: float) -> None:
        self._trial, self._seconds = trial, max(seconds, LEAST_SECONDS)
        self._answered: dict[tuple[str, LLMAgent], Usage] = {}

    def ask(self, role: str, model: LLMAgent, system: str, prompt: str) -> str:
        """Give a whole answer or raise TrialError. The transcript gets every call."""
        trial, who, spent = self._trial, f"The {role} {name_of(model)}", self._trial.spending.aside
        account = self._answered.get((role, model), Usage())
        if trial.cancel.is_set():
            raise Cancelled
        if limit := budget.used_up(account, trial.limits):
            raise TrialError(f"{who} has reached the trial's limit on {limit}.")
        if not trial.run_can_pay():
            raise Unaffordable

        def note(kind: str, **fields: Any) -> None:
            if kind != "retry":
                spent[role] = spent.get(role, Usage()) + (usage := Usage(**fields["usage"]))
            if kind == "answer":
                self._answered[role, model] = account + usage
                asked = {"name": name_of(model), "system": system, "asked": prompt}
                trial.transcript.event("aside", role=role, **asked, **fields)
            elif kind == "retry":
                trial.transcript.event("retry", role=role, **fields)

        prompt = trial.secrets.mask(prompt)
        try:
            options: dict[str, Any] = {"seconds": self._seconds, "cancel": trial.cancel}
            reply = model.ask(prompt, system=system, note=note, **options)
        except TrialError as error:
            trial.transcript.event("aside", role=role, name=name_of(model), error=str(error))
            raise type(error)(f"{who} failed. {error}") from None
        if reply.usage.cost_usd is None and trial.limits.cost_usd:
            warnings.warn(f"{who} has no known price, so no limit on money holds it.", stacklevel=1)
        if reply.limit_hit:
            raise TrialError(f"{who} gave an answer that was cut short ({reply.limit_hit}).")
        return reply.text


def name_of(model: LLMAgent) -> str:
    """Name a model for a reader."""
    return model.name.removeprefix("llm:")


def quoted(parts: Sequence[tuple[str, str]]) -> tuple[str, str]:
    """Put each text between tags that none of the texts can close. Give their mark, and the whole.

    The mark is a digest, so the same texts always make the same request.
    """
    everything = "".join(text for _, text in parts).lower()
    marks = (digest_of(parts, n)[:8] for n in itertools.count())
    mark = next(mark for mark in marks if mark not in everything)
    return mark, "\n\n".join(f"<{tag}-{mark}>\n{text}\n</{tag}-{mark}>" for tag, text in parts)
