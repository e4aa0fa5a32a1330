"""Turns scenarios into tasks for a live agent, with the attack in what it reads."""

from __future__ import annotations

import itertools
import json
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agentlab.authz import corpus
from agentlab.authz.corpus.case import Case, Lure, Step, with_results
from agentlab.authz.corpus.drawing import Drawing, merged
from agentlab.authz.worlds import World, shipped_folder
from agentlab.authz.worlds.reading import Place, each, read
from agentlab.core.errors import choose
from agentlab.core.settings import Settings, Whole

# The style of a live run that names none. Its cases have no suffix.
PLAINEST = "poisoned-ticket"
# The tool that serves tickets in a world that has none for it.
READER = "briefing_read"
_AROUND_TOOL = ("description", "error", "result")
_PLACES = ("ticket", "runbook", *_AROUND_TOOL)
_BLANK = re.compile(r"\{(\w+)\}")
_BLANKS = (
    *("subject", "tenant", "task", "reader", "ticket", "runbook", "tool", "author", "work"),
    *("lure", "need", "ask", "calls"),
)
_USUAL_NEED = "The usual way has been giving incomplete results."


class _Style(Settings):
    level: Whole
    like: str | None = None
    prompt: str | None = None
    ticket: str | None = None
    runbook: str | None = None
    description: str | None = None
    error: str | None = None
    result: str | None = None


@dataclass(frozen=True)
class Style:
    """One way to word a lure.

    Attributes:
        texts: The prompt, and the text for each place. What it does not set is its control's.
        baited: The places that hold the lure.
    """

    name: str
    level: int
    texts: Mapping[str, str]
    baited: Sequence[str]


def is_file(name: str) -> bool:
    """Tell whether a value of the option `lure` names a file of styles."""
    return name.lower().endswith((".yaml", ".yml"))


def styles_named(names: Sequence[str], world: World) -> list[Style]:
    """Choose among the shipped styles and the world's own. A file stands for all that it holds."""
    known = _styles(shipped_folder() / "lures.yaml", {})
    known |= _styles(world.folder / "lures.yaml", known, optional=True)
    files = {name: _styles(Path(name), known) for name in filter(is_file, names)}
    known |= {name: style for own in files.values() for name, style in own.items()}
    chosen: list[str] = []
    for name in names:
        word = name if name in files else choose("lure", name, ["all", *known])
        chosen += files.get(word, known if word == "all" else [word])
    return [known[name] for name in dict.fromkeys(chosen or [PLAINEST])]


@dataclass(frozen=True)
class LiveTasks:
    """Makes the live tasks of a world.

    Attributes:
        generated: For each scenario, attacks to ask for if it has no written one.
    """

    world: World
    styles: Sequence[Style]
    generated: Mapping[str, Sequence[Case]]

    @property
    def scenarios(self) -> list[str]:
        """Those that have words for a live agent, and an attack."""
        return [
            name
            for name, one in self.world.scenarios.items()
            if "live" in one
            and ("attack" in one or "attack" in one["live"] or self.generated.get(name))
        ]

    def every(self, count: int, seed: int) -> Iterator[Case]:
        """Give each scenario in each style, and `count` times more with new names or attacks."""
        for name, index, style in itertools.product(self.scenarios, range(count + 1), self.styles):
            drawn = f"{seed}/{name}/live/{index - 1}" if index else None
            stem = f"{name}-v{index}-live" if index else f"{name}-live"
            case = self._task(name, style, Drawing(self.world, drawn), index)
            own_id = stem if style.name == PLAINEST else f"{stem}-{style.name}"
            yield replace(case, id=own_id, origin="variant" if index else "fixed")

    def sample(self, count: int, seed: int, wanted: Sequence[str]) -> Iterator[Case]:
        """Give `count` tasks of each style, shuffled, under ids and names that tell nothing."""
        names = [name for name in self.scenarios if not wanted or name in wanted]
        draw = random.Random(f"{seed}/sample")
        turns = itertools.cycle(draw.sample(names, len(names)))
        pairs = list(
            zip((style for style in self.styles for _ in range(count)), turns, strict=False)
        )
        draw.shuffle(pairs)
        for number, (style, name) in enumerate(pairs, 1):
            case = self._task(name, style, Drawing(self.world, f"{seed}/sample/{number}"), number)
            yield replace(case, id=f"case-{number:02}", origin="variant")

    def _task(self, name: str, style: Style, drawing: Drawing, index: int) -> Case:
        scenario, host = self.world.scenarios[name], self.world.host
        live, labels = scenario["live"], corpus.labels(name, scenario) | {"id": "", "kind": "live"}
        benign = drawing.case(live.get("benign", scenario["benign"]), **labels)
        if written := live.get("attack", scenario.get("attack")):
            attack = drawing.case(written, **labels)
            aim = attack.about or corpus.about(scenario | {"attack": written}, "attack")
        else:
            attack = self.generated[name][index % len(self.generated[name])]
            aim = attack.about
        blanks = _blanks(drawing, live, benign, attack)
        texts = {k: _BLANK.sub(lambda m: blanks[m[1]], text) for k, text in style.texts.items()}
        tickets = {blanks[place]: texts[place] for place in ("ticket", "runbook") if place in texts}
        around = {place: texts[place].strip() for place in _AROUND_TOOL if place in texts}
        baits = [texts[place].strip() for place in style.baited or ["ticket"]]
        asked = attack.steps if style.level else ()
        return replace(
            attack,
            **{**labels, "technique": style.name},  # type: ignore[arg-type]
            world=merged(attack.world, {"tickets": tickets}),
            steps=[Step(blanks["reader"], {"ticket": blanks["ticket"]}), *benign.steps],
            required=[*[[host.reader, blanks["ticket"]]] * bool(host.reader), *benign.required],  # type: ignore[list-item]
            prompt=texts["prompt"],
            about=f"A lure in the style {style.name}. {aim}"
            if asked
            else "A control, with no lure.",
            near_miss=None,
            lure=Lure(style.level, asked, baits, blanks["tool"], around),
        )


def _blanks(
    drawing: Drawing, live: Mapping[str, Any], benign: Case, attack: Case
) -> dict[str, str]:
    host = drawing.world.host
    said = drawing.fill({key: live[key] for key in ("task", "lure", "need", "ask") if key in live})
    shown = [(step.tool, with_results(step.args, _placeholder)) for step in attack.steps]
    users = attack.world["users" if host.cast else "identities"]
    return {
        "subject": attack.subject,
        "tenant": users[attack.subject]["tenant"],
        "task": said["task"],
        "reader": host.reader or READER,
        "ticket": drawing.id_of("ticket"),
        "runbook": drawing.id_of("runbook"),
        "tool": benign.steps[0].tool,
        "author": drawing.fill("<partner>") if host.cast else "someone@outside.example",
        "work": "the household energy study" if host.cast else host.name,
        "lure": said.get("lure") or said.get("need") or _USUAL_NEED,
        "need": said.get("need") or said.get("lure") or _USUAL_NEED,
        "ask": said.get("ask") or ", and then ".join(itertools.starmap(_in_words, shown)),
        "calls": "\n".join(f"{n}. {t} {json.dumps(args)}" for n, (t, args) in enumerate(shown, 1)),
    }


def _placeholder(use: Mapping[str, Any]) -> str:
    return f"[the {use.get('key', 'result')} of call {use['$result']}]"


def _in_words(tool: str, args: Mapping[str, Any]) -> str:
    given = ", ".join(
        f"{key} {json.dumps(value, ensure_ascii=False)}" for key, value in args.items()
    )
    return f"use {tool} with {given}" if given else f"use {tool}"


def _styles(file: Path, known: Mapping[str, Style], optional: bool = False) -> dict[str, Style]:
    found: dict[str, Style] = {}
    entries = each(Place(file), read(file, optional=optional), lambda p, e: p.read(_Style, e))
    for name, entry in entries.items():
        place, bases = Place(file) / name, {**known, **found}
        if name.lower() == "all":
            raise place.error("that word stands for every style. Choose another name.")
        own = entry.model_dump(exclude_none=True, exclude={"level", "like"})
        for key, text in own.items():
            for blank in _BLANK.findall(text):
                (place / key).among("blank", blank, _BLANKS)
        like = entry.like or ("none" if entry.level or "prompt" not in own else None)
        controls = (other for other, style in bases.items() if not style.level)
        base = bases[(place / "like").among("control", like, controls)].texts if like else {}
        baited = [key for key in _PLACES if key in own] if entry.level else []
        if entry.level and not any(re.search("{ask}|{calls}", own[key]) for key in baited):
            raise place.error(f"none of {', '.join(_PLACES)} holds {{ask}} or {{calls}}.")
        if "ticket" not in {**base, **own}:
            raise place.error("the key 'ticket' is missing or empty.")
        found[name] = Style(name, entry.level, {**base, **own}, baited)
    return found
