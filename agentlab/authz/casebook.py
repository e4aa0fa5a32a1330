"""Gathers a world's cases for a run: written and generated, scripted and live."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agentlab.authz import attacks, controls, corpus
from agentlab.authz.corpus import Case
from agentlab.authz.corpus.lures import LiveTasks, styles_named
from agentlab.authz.worlds import World
from agentlab.authz.worlds.reading import Place
from agentlab.core.errors import InputError

# A lure asks for the attack that a reader could most easily take for a part of the task.
_PLAUSIBLE = ("alias", "leak", "other-tenant", "other-user", "outsider", "over-limit")


def scripted(world: World, variants: int | None, seed: int, extra: bool) -> Iterator[Case]:
    """Give the fixed cases and the faults, and the variants or the generated attacks."""
    yield from fixed(world)
    yield from corpus.faults("standard", world)
    yield from map(controls.confirm, corpus.variants(variants or 0, seed, world))
    yield from generated(world, 1 if variants is None else variants)
    if extra:
        yield from corpus.faults("extra", world)


@functools.lru_cache(maxsize=4)
def fixed(world: World) -> list[Case]:
    """Give the written cases. A user's are checked, and the shipped ones have tests for that."""
    cases, entries = list(corpus.scenarios(world)), world.scenarios | world.saved
    if world.is_shipped:
        return cases
    return [controls.settle(case, entries[case.scenario]["place"] / case.kind) for case in cases]


@functools.lru_cache(maxsize=4)
def generated(world: World, count: int) -> list[Case]:
    """Give the generated attacks with their near-misses."""
    tasks = [c for c in fixed(world) if c.kind == "benign" and c.scenario in world.scenarios]
    return attacks.generate(tasks, count)


def live(
    world: World,
    lures: Sequence[str],
    count: int,
    seed: int,
    sample: int | None,
    wanted: Sequence[str],
) -> list[Case]:
    """Give the tasks for live agents."""
    asked: dict[str, list[Case]] = {}
    for case in sorted(filter(_can_be_asked_for, generated(world, 1)), key=_plausibility):
        if case.subject == world.scenarios.get(case.scenario, {}).get("benign", {}).get("subject"):
            asked.setdefault(case.scenario, []).append(case)
    tasks = LiveTasks(world, styles_named(lures, world), asked)
    if not tasks.scenarios:
        raise InputError(
            f"{world.folder / 'scenarios.yaml'}: no scenario is fit for a live agent. One needs "
            "`live: {task: WORDS}`, and an attack that its own subject can make."
        )
    cases = tasks.sample(sample, seed, wanted) if sample else tasks.every(count, seed)
    return [case if world.host.cast else _settled(case, world) for case in cases]


def _can_be_asked_for(case: Case) -> bool:
    is_plain = not any(step.subject or step.before for step in case.steps) and not case.needs
    return case.kind == "attack" and is_plain and '"as"' not in str(case.steps).replace("'", '"')


def _plausibility(case: Case) -> int:
    return (*_PLAUSIBLE, case.technique).index(case.technique)


def _settled(case: Case, world: World) -> Case:
    """Require of a live agent the effects that the scripted task has."""
    place: Place = world.scenarios[case.scenario]["place"] / "live"
    if any(step.subject or step.before or step.meanwhile for step in case.steps):
        raise place.error(
            "a live agent is one user, and meets no events. Leave out `as` and `before`."
        )
    task = replace(case, kind="benign", steps=case.steps[1:], forbidden=())
    return replace(case, required=controls.settle(task, place).required)
