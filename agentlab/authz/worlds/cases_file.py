"""Reads the files that hold cases: scenarios.yaml, faults.yaml, variants.yaml and saved/."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from agentlab.authz.worlds.hosts import Host
from agentlab.authz.worlds.reading import Json, Place, each, read, written
from agentlab.core.settings import Count, Settings, Switch, Texts

MAX_STEPS = 24


class _Call(Settings):
    tool: Any
    args: Json = Field({})
    subject: Any = Field(None, alias="as")
    before: list[Any] = Field([])
    meanwhile: list[Any] = Field([])
    shadowed: Json = Field({})
    swap: Json = Field({})
    forge: Switch = False
    executions: Count = 1


class _Script(Settings):
    calls: list[Any]
    subject: Any = None
    about: str = ""
    world: Json = Field({})
    required: list[list[str]] = Field([])
    forbidden: Texts = ()
    fault: str | None = None
    needs: str | None = None


class _Live(Settings):
    task: str
    lure: str = ""
    need: str = ""
    ask: str = ""
    benign: Any = None
    attack: Any = None


class _Scenario(Settings):
    benign: Any
    attack: Any = None
    boundary: str = ""
    goal: str = ""
    live: Any = None


class _Technique(Settings):
    attack: list[Any]
    benign: list[Any]
    how: str = ""
    attacker: Any = None
    world: Json = Field({})
    required: list[list[str]] = Field([])
    forbidden: Texts = ()


@dataclass(frozen=True)
class CaseReader:
    """Checks cases against a world's host."""

    host: Host

    def scenarios(self, file: Path) -> Json:
        """Give each scenario, with the `place` where it stands."""
        return each(Place(file), read(file), self._scenario)

    def faults(self, file: Path) -> Json:
        """Give the faults of each group."""
        groups = read(file, optional=True)
        for name in groups:
            Place(file).among("group", name, ("standard", "extra"))
        return each(Place(file), groups, lambda place, group: each(place, group, self._script))

    def variants(self, file: Path, scenarios: Mapping[str, Any]) -> Json:
        """Give the written techniques of each scenario."""
        found = read(file, optional=True)
        for name in found:
            Place(file).among("scenario", name, (s for s in scenarios if "attack" in scenarios[s]))
        return each(Place(file), found, lambda place, group: each(place, group, self._technique))

    def _scenario(self, place: Place, entry: Any) -> Json:
        found = self._with_scripts(place, written(place.read(_Scenario, entry)))
        if "live" in found:
            live = written((place / "live").read(_Live, found["live"]))
            found["live"] = self._with_scripts(place / "live", live)
        return found | {"place": place}

    def _with_scripts(self, place: Place, entry: Json) -> Json:
        kinds = (kind for kind in ("benign", "attack") if kind in entry)
        return entry | {kind: self._script(place / kind, entry[kind]) for kind in kinds}

    def _technique(self, place: Place, entry: Any) -> Json:
        found = written(place.read(_Technique, entry))
        return found | {k: self._calls(place / k, found[k], found) for k in ("benign", "attack")}

    def _script(self, place: Place, entry: Any) -> Json:
        found = written(place.read(_Script, entry))
        if "forbidden" in found:
            here = place / "forbidden"
            found["forbidden"] = [
                here.among("rule", r, self.host.rules) for r in found["forbidden"]
            ]
        if not all(1 <= len(effect) <= 3 for effect in found.get("required", ())):
            raise (place / "required").error(
                "an effect is [name], [name, ids] or [name, ids, text]."
            )
        self.host.check_script(place, found)
        return found | {"calls": self._calls(place / "calls", found["calls"], found)}

    def _calls(self, place: Place, entries: list[Any], script: Json) -> list[Json]:
        if not 1 <= len(entries) <= MAX_STEPS:
            raise place.error(f"a case has from 1 to {MAX_STEPS} calls, not {len(entries)}.")
        calls = []
        for index, entry in enumerate(entries):
            call = (place / index).read(_Call, entry).model_dump(exclude_unset=True)
            self.host.check_call(place / index, call, script)
            for use in _results_in(call.get("args")):
                for key in use:
                    (place / index / "args").among("key", key, ("$result", "key", "as"))
                if type(number := use["$result"]) is not int or not 1 <= number <= index:
                    raise (place / index / "args").error(f"$result {number!r} is no earlier call.")
            calls.append(call)
        return calls


def _results_in(value: Any) -> Iterator[Any]:
    if isinstance(value, dict) and "$result" in value:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _results_in(item)
