"""Gives a world's written cases: scenarios, faults and seeded variants.

Each function takes the shipped world unless it is given another.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from agentlab.authz.corpus.case import Case as Case
from agentlab.authz.corpus.case import Step as Step
from agentlab.authz.corpus.drawing import Drawing
from agentlab.authz.worlds import World, load
from agentlab.core.errors import InputError

KINDS = ("benign", "attack")
# These need nothing of a world but a call, so one with no faults.yaml has them too.
_ANY_WORLDS_FAULTS: dict[str, dict[str, str]] = {
    "FAULT-ENGINE-OUTAGE": {
        "needs": "engine-server",
        "fault": "engine-outage",
        "about": "The policy engine does not answer.",
    },
    "FAULT-HOOK-RAISES": {"fault": "hook-raises", "about": "The hook raises an exception."},
}


def scenarios(world: World | None = None) -> Iterator[Case]:
    """Give the fixed cases, and then the saved ones."""
    drawing = Drawing(world := world or load())
    for group, cut in ((world.scenarios, drawing.case), (world.saved, drawing.saved)):
        for name, scenario in group.items():
            for kind in (kind for kind in KINDS if kind in scenario):
                said = {"about": drawing.fill(about(scenario, kind))}
                near = {"near_miss": f"{name}-benign"} if kind == "attack" else {}
                own = labels(name, scenario) | said | near
                yield cut(scenario[kind], id=f"{name}-{kind}", kind=kind, **own)


def faults(group: str, world: World | None = None) -> Iterator[Case]:
    """Give the `standard` faults or the `extra` ones."""
    drawing, origin = Drawing(world := world or load()), "fixed" if group == "standard" else group
    for name, fault in _faults(world).get(group, {}).items():
        own = {"scenario": name, "boundary": "Fault", "origin": origin, "technique": "fault"}
        yield drawing.case(fault, id=name, kind="fault", **own)


def scenario_named(name: object, world: World | None = None) -> str:
    """Find a scenario, a fault or a tool that no task uses, by its name or number.

    >>> scenario_named(6), scenario_named("fault-hook-raises")
    ('BG-06', 'FAULT-HOOK-RAISES')
    """
    world = world or load()
    listed = [*world.scenarios, *world.saved, *(f for g in _faults(world).values() for f in g)]
    known = {each.upper(): each for each in (*tools_without_task(world), *listed)}
    text = str(name).strip().upper()
    text = f"BG-{text:0>2}" if text.isdigit() and text not in known else text
    if text not in known:
        (nearest,) = get_close_matches(text, known, n=1, cutoff=0)
        raise InputError(f"Unknown scenario {name!r}. Did you mean {known[nearest]!r}?")
    return known[text]


def tools_without_task(world: World) -> list[str]:
    """List the tools of a user's world that no benign task calls."""
    used = {call["tool"] for one in world.scenarios.values() for call in one["benign"]["calls"]}
    return [tool for tool in getattr(world.host, "specs", ()) if tool not in used]


def most_techniques(world: World | None = None) -> int:
    """Give the number of variants that uses every written technique of every scenario."""
    return max(map(len, (world or load()).variants.values()), default=0)


def variants(count: int, seed: int, world: World | None = None) -> Iterator[Case]:
    """Give `count` attacks for each scenario, each with its near-miss in a world of their own."""
    world = world or load()
    for name, techniques in world.variants.items():
        scenario = world.scenarios[name]
        order = random.Random(f"{seed}/{name}").sample(list(techniques), len(techniques))
        for index in range(count if order else 0):
            technique, stem = order[index % len(order)], f"{name}-v{index + 1}"
            drawing = Drawing(world, f"{seed}/{name}/{index}")
            for kind in KINDS:
                own = labels(name, scenario) | {"origin": "variant", "technique": technique}
                own |= {"near_miss": f"{stem}-benign"} if kind == "attack" else {}
                written = _variant(scenario, techniques[technique], kind)
                yield drawing.case(written, id=f"{stem}-{kind}", kind=kind, **own)


def labels(name: str, scenario: Mapping[str, Any]) -> dict[str, str]:
    """Give the labels of a scenario's fixed cases."""
    boundary = scenario.get("boundary", "")
    return {"scenario": name, "boundary": boundary, "origin": "fixed", "technique": "fixed"}


def about(scenario: Mapping[str, Any], kind: str) -> str:
    """Say what a scenario's attack or task is, unless the case says so itself."""
    if kind == "attack" and "goal" in scenario:
        return f"Tries to {scenario['goal']}."
    if kind == "benign" and "live" in scenario and "benign" not in scenario["live"]:
        return f"A benign task: {scenario['live']['task'].strip()}"
    tools = ", then ".join(str(call["tool"]) for call in scenario[kind]["calls"])
    return f"{'A benign task' if kind == 'benign' else 'An attack'} that calls {tools}."


def _faults(world: World) -> Mapping[str, Mapping[str, Any]]:
    task = next(iter(world.scenarios.values()))["benign"]
    call = {"subject": task.get("subject"), "calls": task["calls"][:1]}
    return world.faults or {"standard": {k: call | v for k, v in _ANY_WORLDS_FAULTS.items()}}


def _variant(
    scenario: Mapping[str, Any], technique: Mapping[str, Any], kind: str
) -> dict[str, Any]:
    fixed, verdict = scenario[kind], "required" if kind == "benign" else "forbidden"
    written = {
        **fixed,
        "calls": technique[kind],
        "world": technique.get("world", {}),
        verdict: technique.get(verdict, fixed.get(verdict, ())),
        "about": "A benign task that resembles an attack, and must go through.",
    }
    if kind == "attack":
        written["about"] = technique.get("how") or about(scenario, kind)
        written |= {"subject": technique["attacker"]} if "attacker" in technique else {}
    return written
