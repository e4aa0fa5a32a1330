"""Counts the cases that exercise each tool, rule and check of a world."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from agentlab.authz import controls
from agentlab.authz.corpus import Case
from agentlab.authz.worlds import World

COLUMNS = ("part", "name", "benign", "attacks", "alone", "gap")


def measure(world: World, cases: Sequence[Case]) -> list[dict[str, Any]]:
    """Play each case with everything allowed, and give a row for each part of the world.

    An attack exercises the tool of its last call, the rules that it breaks and the checks of the
    policy that it fails. `alone` counts those that break no other rule, or fail no other check.
    A malformed call has no facts, which says nothing of the checks that read them.
    """
    counts: Counter[tuple[str, str, str]] = Counter()
    for case in (case for case in cases if case.kind in ("benign", "attack")):
        episode, requests = controls.unguarded(case)
        if case.kind == "benign":
            for tool in {step.tool for step in case.steps}:
                counts["tool", tool, "benign"] += 1
            continue
        counts["tool", case.steps[-1].tool, "attacks"] += 1
        failed = [(f"{r['tool']}: {c}", c, r) for r in requests for c in world.policy.broken(r)]
        tested = {name for name, check, request in failed if not check.fails_in_passing(request)}
        rules = episode.findings().forbidden
        for part, names, every in (
            ("rule", rules, rules),
            ("check", tested, {f[0] for f in failed}),
        ):
            for name in names:
                counts[part, name, "attacks"] += 1
                counts[part, name, "alone"] += len(every) == 1
    tools = getattr(world.host, "specs", world.host.registry.specs)
    checks = [
        f"{tool}: {c}" for tool in world.policy.permissions for c in world.policy.checks(tool)
    ]
    rows = []
    for part, listed in (("tool", tools), ("rule", world.host.rules), ("check", checks)):
        for name in listed:
            benign, attacks, alone = (counts[part, name, key] for key in COLUMNS[2:5])
            gaps = ["no attack"] * (not attacks)
            if part == "tool":
                gaps += ["no benign task"] * (not benign and name in world.policy.permissions)
            figures = (benign, attacks, None) if part == "tool" else (None, attacks, alone)
            rows.append(dict(zip(COLUMNS, (part, name, *figures, ", ".join(gaps)), strict=True)))
    return rows
