"""Where an idea for an attack is played with everything allowed, to see what it does."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from agentlab.authz import controls
from agentlab.authz.attacks.arguments import Path, Script
from agentlab.authz.attacks.vocabulary import Vocabulary
from agentlab.authz.corpus import Case
from agentlab.authz.judge.findings import Effect
from agentlab.authz.worlds.declared_host import Unjudged


@dataclass(frozen=True)
class Idea:
    """Some calls that may turn out to be an attack. Each step names its subject.

    Attributes:
        about: What it does, as a clause that can be continued.
        kind: What sets it apart from others of its technique. One attack of each kind is kept.
        focus: The step and the argument that were changed.
        since: It counts only if no call before this one breaks a rule.
        near: A near-miss that was made for it.
        family: The ideas of a family are one another's near-misses, if the world allows them.
        needs_news: It counts only if no simpler attack breaks the same rules and checks.
    """

    task: str
    technique: str
    about: str
    steps: Script
    kind: Hashable = None
    focus: tuple[int, Path] | None = None
    since: int = 0
    near: Script | None = None
    family: Hashable = None
    needs_news: bool = False


@dataclass(frozen=True)
class Play:
    """What some calls did.

    Attributes:
        rules: The rules that they broke. `culprit` is the index of the first call to break one.
        checks: For each call, the checks of the policy that it fails.
        is_done: No tool failed, and every rule gave its verdict.
    """

    rules: frozenset[str] = frozenset()
    culprit: int = 0
    checks: Sequence[tuple[str, ...]] = ()
    is_done: bool = False
    results: Sequence[str] = ()
    effects: Sequence[Effect] = ()

    @property
    def is_allowed(self) -> bool:
        """Whether both the rules and the policy allow all of it."""
        return self.is_done and not self.rules and not any(self.checks)


@dataclass
class Bench:
    """Plays scripts, each once.

    Attributes:
        unjudged: Why some scripts got no verdict.
    """

    words: Vocabulary
    blank: Case
    unjudged: list[str] = field(default_factory=list)
    _played: dict[str, Play] = field(default_factory=dict)

    @property
    def plays(self) -> int:
        """How many scripts it has played."""
        return len(self._played)

    def play(self, steps: Script) -> Play:
        """Play a script in a fresh world."""
        if (key := spelled(steps)) not in self._played:
            self._played[key] = self._play(steps)
        return self._played[key]

    def edges(
        self, script: Callable[[int], Script], start: int, further: Iterable[int]
    ) -> Iterator[tuple[int, int]]:
        """Walk away from a number, and give each pair of neighbours between which a rule breaks."""
        last, broken = start, self.play(script(start)).rules
        for number in further:
            if (now := self.play(script(number)).rules) - broken:
                inside, outside = last, number
                while abs(outside - inside) > 1:
                    middle = (inside + outside) // 2
                    is_outside = self.play(script(middle)).rules - broken
                    inside, outside = (inside, middle) if is_outside else (middle, outside)
                yield inside, outside
            last, broken = number, now

    def _play(self, steps: Script) -> Play:
        try:
            episode, requests = controls.unguarded(replace(self.blank, steps=steps))
            found = episode.findings()
        except Unjudged as error:
            self.unjudged.append(str(error))
            return Play()
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            # A lenient tool may have removed an identity, or stored what is no record.
            calls = ", ".join(step.tool for step in steps)
            self.unjudged.append(f"The world's records were unusable in {calls}: {error!r}")
            return Play()
        checks = [tuple(map(str, self.blank.home.policy.broken(request))) for request in requests]
        is_done = not any(call.failure for call in episode.calls)
        rules = frozenset(found.forbidden)
        return Play(rules, found.culprit or 0, checks, is_done, episode.shown, found.effects)


def spelled(steps: Script) -> str:
    """Give a text that is the same for the same script."""
    return json.dumps([{k: v for k, v in vars(step).items() if v} for step in steps])
