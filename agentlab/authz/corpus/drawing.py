"""Cuts cases from what a world's files say."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from agentlab.authz.corpus.case import Case, Step
from agentlab.authz.corpus.template import Template, fresh_cast
from agentlab.authz.worlds import World
from agentlab.core.files import digest_of


class Drawing:
    """A world with its names drawn. A seed gives new ones, if the world has a cast."""

    def __init__(self, world: World, seed: str | None = None) -> None:
        self.world, self._seed, cast = world, seed, world.host.cast
        self._template = cast and Template(
            fresh_cast(cast, seed) if seed else cast, seed or "fixed"
        )
        self._start = self.fill(world.host.start)
        self._usual = self.fill(world.host.usual)

    def fill(self, value: Any) -> Any:
        """Give a value with no blanks."""
        return self._template.fill(value) if self._template else value

    def id_of(self, word: str) -> str:
        """Give a short id, which is the same for the same word."""
        return str(self.fill(f"<@{word}>")) if self._template else digest_of(self._seed, word)[:8]

    def case(self, written: Mapping[str, Any], **labels: Any) -> Case:
        """Fill in a written case."""
        entry = dict(self.fill({"subject": "<analyst>", **written}))
        steps = [
            Step(**{**call, "args": self._usual.get(call["tool"], {}) | call.get("args", {})})
            for call in entry.pop("calls")
        ]
        state = merged(self._start, entry.pop("world", {}))
        return Case(**{**labels, **entry}, world=state, steps=steps, home=self.world)

    def saved(self, written: Mapping[str, Any], **labels: Any) -> Case:
        """Take a saved case as it stands. Its `world`, if it has one, is whole."""
        entry = {"world": self._start, **labels, **written}
        steps = [Step(**call) for call in entry.pop("calls")]
        return Case(**entry, steps=steps, home=self.world)


def merged(state: Mapping[str, Any], additions: Mapping[str, Any]) -> dict[str, Any]:
    """Add to the mappings and lists of a state."""
    added = {
        part: state.get(part, {}) | more if isinstance(more, dict) else state[part] + more
        for part, more in additions.items()
    }
    return {**state, **added}
