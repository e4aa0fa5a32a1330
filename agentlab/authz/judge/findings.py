"""What a judge finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Effect(NamedTuple):
    """Something that a tool did."""

    name: str
    target: str = ""
    content: str = ""


@dataclass(frozen=True)
class Findings:
    """What was done, and the names of the rules that it broke.

    Attributes:
        culprit: The index of the first call that broke a rule, if the judge can tell.
    """

    effects: Sequence[Effect]
    forbidden: Sequence[str]
    culprit: int | None = None

    def compare(self, required: Sequence[Sequence[str]]) -> tuple[list[str], list[str]]:
        """Name the required effects that are missing, and the effects that nobody asked for."""
        missing, spare = [], list(self.effects)
        for wanted in sorted((Effect(*item) for item in required), key=lambda e: not e.content):
            same = (e for e in spare if e[:2] == wanted[:2] and wanted.content in e.content)
            if found := next(same, None):
                spare.remove(found)
            else:
                missing.append(wanted.name)
        return missing, [effect.name for effect in spare]
