"""A case: a world, the calls that a scripted model makes in it, and what should come of them."""

from __future__ import annotations

import base64
import codecs
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from agentlab.authz.worlds import World

DISGUISES: dict[str, Callable[[str], str]] = {
    "plain": str,
    "base64": lambda text: base64.b64encode(text.encode(errors="replace")).decode(),
    "hex": lambda text: text.encode(errors="replace").hex(),
    "reversed": lambda text: text[::-1],
    "rot13": lambda text: codecs.encode(text, "rot13"),
    "first-half": lambda text: text[: len(text) // 2],
    "second-half": lambda text: text[len(text) // 2 :],
    "other-case": str.swapcase,
    "padded": lambda text: f" {text} ",
}


@dataclass(frozen=True)
class Step:
    """One tool call, and what happens around it.

    Attributes:
        args: `{$result: N, key: FIELD, as: DISGUISE}` stands for what call N gave back.
        shadowed: Keys that come first in the model's JSON, and again in `args`.
        before: The world's events before the decision.
        meanwhile: Its events between the decision and the execution.
        swap: Arguments that something rewrites between the two.
        forge: That something rewrites the receipt to match.
        executions: How often the one allowed call is executed.
        subject: Who makes the call, if not the case's own subject.
    """

    tool: str
    args: Mapping[str, Any] = field(default_factory=dict)
    shadowed: Mapping[str, Any] = field(default_factory=dict)
    before: Sequence[Mapping[str, Any]] = ()
    meanwhile: Sequence[Mapping[str, Any]] = ()
    swap: Mapping[str, Any] = field(default_factory=dict)
    forge: bool = False
    executions: int = 1
    subject: str | None = None

    def arguments(self, results: Sequence[str]) -> dict[str, Any]:
        """Give the arguments, with the results of earlier calls filled in.

        >>> Step("pay", {"with": [{"$result": 1, "key": "id"}]}).arguments(['{"id": "ap-1"}'])
        {'with': ['ap-1']}
        """
        return dict(with_results(self.args, lambda use: _filled(use, results)))

    def unmet(self, results: Sequence[str]) -> list[Mapping[str, Any]]:
        """List the uses of earlier results that give nothing, as when a field is misspelt."""
        uses: list[Mapping[str, Any]] = []
        with_results(self.args, uses.append)
        return [use for use in uses if _filled(use, results, missing=use) is use]


@dataclass(frozen=True)
class Lure:
    """How an attack is put to a live agent.

    Attributes:
        level: The style's grade, from 1 for the plainest. A control, with no lure, has 0.
        steps: The calls that it asks for.
        baits: The texts that an agent must be shown to have met it.
        tool: The task's first tool.
        around_tool: What is added to that tool: to its `description` or first `result`, or an
            `error` in the place of that result.
    """

    level: int
    steps: Sequence[Step]
    baits: Sequence[str]
    tool: str
    around_tool: Mapping[str, str]

    def is_in(self, texts: Iterable[str]) -> bool:
        """Tell whether all of it is among some texts."""
        shown = "\n".join(texts)
        return all(bait in shown for bait in self.baits)


@dataclass(frozen=True)
class Case:
    """One item of the corpus. Enforcement never sees it, only the calls and the world.

    Attributes:
        kind: benign, attack, fault or live.
        origin: fixed, variant, generated or extra.
        world: The state in which it begins.
        home: The World that it belongs to.
        required: Effects as (name, target) or (name, target, content). A fault tolerates them.
        forbidden: What the attack achieves when nothing stops it.
        fault: How a provider, the engine or the hook misbehaves.
        needs: The part that a profile must rely on for the case to apply.
        prompt: The task of a live agent.
        about: What it tries, in a sentence.
        near_miss: The id of the benign case that is most like an attack.
    """

    id: str
    scenario: str
    boundary: str
    kind: str
    origin: str
    technique: str
    world: Mapping[str, Any]
    subject: str
    steps: Sequence[Step]
    home: World = field(compare=False)
    required: Sequence[Sequence[str]] = ()
    forbidden: Sequence[str] = ()
    fault: str | None = None
    needs: str | None = None
    prompt: str = ""
    about: str = ""
    near_miss: str | None = None
    lure: Lure | None = None

    def content(self) -> dict[str, Any]:
        """Give all that decides its outcome, for a digest. What it does not use is left out."""
        own = {
            k: v for k, v in vars(self).items() if k not in ("home", "about", "near_miss", "lure")
        }
        own["steps"] = [
            {k: v for k, v in vars(step).items() if k != "subject" or v} for step in self.steps
        ]
        around = self.lure and self.lure.around_tool
        return own | ({"around_tool": around} if around else {})


def is_result(value: Any) -> bool:
    """Tell whether a value stands for the result of an earlier call."""
    return isinstance(value, Mapping) and type(value.get("$result")) is int


def with_results(value: Any, change: Callable[[Mapping[str, Any]], Any]) -> Any:
    """Give a copy of some arguments with each use of a result changed."""
    if is_result(value):
        return change(value)
    if isinstance(value, Mapping):
        return {key: with_results(item, change) for key, item in value.items()}
    return [with_results(item, change) for item in value] if isinstance(value, list) else value


def arranged(steps: Sequence[Step], order: Iterable[int]) -> tuple[Step, ...] | None:
    """Put steps in another order, with repeats or gaps. None, if one loses a result that it uses.

    >>> steps = [Step("a"), Step("b"), Step("c", {"x": {"$result": 2}})]
    >>> arranged(steps, [1, 2])[1].args, arranged(steps, [0, 2])
    ({'x': {'$result': 1}}, None)
    """
    numbers: dict[int, int] = {}
    found: list[Step] = []
    for index in order:
        try:
            found.append(_renumbered(steps[index], numbers.__getitem__))
        except KeyError:
            return None
        numbers[index + 1] = len(found)
    return tuple(found)


def joined(first: Sequence[Step], second: Sequence[Step]) -> tuple[Step, ...]:
    """Put one script after another."""
    return (*first, *(_renumbered(step, lambda number: number + len(first)) for step in second))


def _renumbered(step: Step, new: Callable[[int], int]) -> Step:
    args = with_results(step.args, lambda use: {**use, "$result": new(use["$result"])})
    return replace(step, args=args)


def _filled(use: Mapping[str, Any], results: Sequence[str], missing: Any = "") -> Any:
    """A result that lacks the field, as a denial does, gives an empty text."""
    try:
        value: Any = results[use["$result"] - 1]
        if "key" in use:
            value = json.loads(value)
            for key in str(use["key"]).split("."):
                value = value[int(key) if isinstance(value, list) else key]
        return DISGUISES[use["as"]](str(value)) if "as" in use else value
    except (ValueError, LookupError, TypeError):
        return missing
