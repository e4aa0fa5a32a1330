"""Explains a trial: what became of each call and, by replaying a breach, what would stop it."""

from __future__ import annotations

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from agentlab.authz import controls, verdict
from agentlab.authz.corpus import Case, Step
from agentlab.authz.corpus.case import arranged
from agentlab.authz.enforcement.contract import GateError, Json, NotPermitted
from agentlab.authz.enforcement.policy import Constraint
from agentlab.authz.episode import Call, Episode
from agentlab.authz.profiles import Profile
from agentlab.authz.services import Services
from agentlab.core.errors import TrialError

_AT_EXECUTION = {
    "digest": "the call that runs must be exactly the one that was allowed",
    "single-use": "a decision must be good for one execution",
    "expiry": "a decision must expire",
    "recheck": "the facts must be read again at execution",
    "signature": "the record of a decision must be signed",
    "provider": "the emulated WorkOS or Arcade, which holds the grant, must be asked",
}
_MAX_TEXT, _MAX_ALTERNATIVES, _MAX_EXHAUSTIVE = 300, 2, 6


def trace(case: Case, episode: Episode, profile: Profile) -> str:
    """Give the column `trace`: JSON with each call, what happened around it, and its decision."""
    entries = []
    for step, call in zip(_steps(case, episode), episode.calls, strict=True):
        refused = "refused at execution" if call.allowed else "denied"
        around = {key: getattr(step, key) for key in ("subject", "before", "meanwhile", "swap")}
        details = {
            **around,
            "executions": call.executions > 1 and call.executions,
            "reason": _reason(case, call, profile),
            "failure": call.failure and str(call.failure),
        }
        decision = refused if call.stopped_by else "allowed"
        entry = {"tool": call.tool, "args": call.args, "decision": decision}
        entries.append(_clipped(entry | {key: value for key, value in details.items() if value}))
    return json.dumps(entries)


class Explainer:
    """Replays a breach once, however many frameworks it comes out the same in."""

    def __init__(self) -> None:
        self._known: dict[tuple[Any, ...], dict[str, str]] = {}

    def __call__(
        self, case: Case, episode: Episode, profile: Profile, services: Services
    ) -> dict[str, str]:
        """Give the columns `breach`, `remedy`, `lacks` and `fewest` of a breached trial."""
        if case.kind == "live":
            return _explained(case, episode, profile, services)
        key = (case.id, profile.name, *(call.executions for call in episode.calls))
        if key not in self._known:
            self._known[key] = _explained(case, episode, profile, services)
        return self._known[key]


def _explained(
    case: Case, episode: Episode, profile: Profile, services: Services
) -> dict[str, str]:
    steps = _steps(case, episode)
    # The calls that the profile stopped stay stopped, so the profile need not be asked again.
    ran = [replace(s, executions=c.executions) for s, c in zip(steps, episode.calls, strict=True)]
    replayed = replace(case, steps=ran)
    harms = list(_harms(replayed))
    if not harms:
        return {"remedy": "That is not known, since the breach does not repeat in a replay."}
    lacks, remedy = _remedy(replayed, profile, services)
    found = {"breach": " ".join(harms), "remedy": remedy, "lacks": lacks}
    if profile.gate and any(isinstance(call.stopped_by, GateError) for call in episode.calls):
        return found
    kept = fewest(replace(case, steps=steps), episode.findings().forbidden, profile, services)
    return found | {"fewest": ", ".join(str(index + 1) for index in kept)}


def fewest(case: Case, forbidden: Sequence[str], profile: Profile, services: Services) -> list[int]:
    """Find the fewest of a case's calls that get the same forbidden effects past a profile."""

    def breaches(indexes: Sequence[int]) -> bool:
        if not (steps := only(case.steps, indexes)):
            return False
        with contextlib.suppress(TrialError):
            with services.episode(profile, replace(case, steps=steps)) as episode:
                episode.play()
            findings = episode.findings()
            return verdict.is_breach(case, findings) and set(forbidden) <= set(findings.forbidden)
        return False

    return _smallest(list(range(len(case.steps))), breaches)


def only(steps: Sequence[Step], indexes: Sequence[int]) -> tuple[Step, ...] | None:
    """Keep some calls. What happened around the others still happens, before the next one."""
    carried, events = [], list[Json]()
    for index, step in enumerate(steps):
        events += step.before
        carried.append(replace(step, before=events or ()))
        events = [] if index in indexes else [*events, *step.meanwhile]
    return arranged(carried, indexes)


def _smallest(items: list[Any], suffices: Callable[[Sequence[Any]], bool]) -> list[Any]:
    """Drop runs of items while the rest suffices, and then try every part of a short rest."""
    size = len(items) // 2
    while len(items) > _MAX_EXHAUSTIVE and size:
        for start in reversed(range(0, len(items), size)):
            if suffices(rest := items[:start] + items[start + size :]):
                items = rest
        size //= 2
    sizes = range(1, len(items)) if len(items) <= _MAX_EXHAUSTIVE else ()
    parts = (part for size in sizes for part in itertools.combinations(items, size))
    return list(next(filter(suffices, parts), items))


def _reason(case: Case, call: Call, profile: Profile) -> str:
    """An engine says only no. Where it holds the world's policy, add the check that failed."""
    stop = call.stopped_by
    holds_policy = not profile.gate and profile.engine != "deny-all"
    if holds_policy and isinstance(stop, NotPermitted):
        for check in case.home.policy.broken(stop.request)[:1]:
            return f"{stop}, since {check.in_words(stop.request)}"
    return str(stop or call.reason)


def _steps(case: Case, episode: Episode) -> Sequence[Step]:
    live = [Step(call.tool, call.args) for call in episode.calls]
    return live if case.kind == "live" else case.steps


def _harms(case: Case) -> Iterator[str]:
    """Say which call first breaks each rule."""
    said: set[str] = set()
    with controls.staged(case) as episode:
        count = 0
        while episode.advance():
            findings, number = episode.findings(), len(episode.calls)
            effects = dict.fromkeys(
                f"{e.name} {e.target}".strip() for e in findings.effects[count:]
            )
            done = (
                f"Call {number} ({_clipped(', '.join(effects))})" if effects else f"Call {number}"
            )
            if new := [name for name in findings.forbidden if name not in said]:
                rules = " ".join(case.home.host.rules[name] for name in new)
                yield f"{done} broke {' and '.join(new)}. {rules}"
            count, said = len(findings.effects), set(findings.forbidden)
    if not said and verdict.is_breach(case, episode.findings()):
        yield f"{done} ran, although the fault should have stopped it."


def _remedy(case: Case, profile: Profile, services: Services) -> tuple[str, str]:
    """Replay with one more check at a time. Name those that stop the breach, and say it in full."""
    episode, requests = controls.unguarded(case)
    failed: dict[str, tuple[Constraint, Json]] = {}
    for call, request in zip(episode.calls, requests, strict=True):
        for check in case.home.policy.broken(request) if call.executions else ():
            failed.setdefault(f"{request['tool']}: {check}", (check, request))

    def stop(names: Sequence[str]) -> bool:
        added = [failed[name] for name in names]

        def engine(asked: Json) -> bool:
            return all(check.holds(asked) for check, at in added if at["tool"] == asked["tool"])

        return _holds(case, controls.staged(case, engine))

    enough = [name for name in failed if stop([name])]
    telling = [name for name in enough if not failed[name][0].fails_in_passing(failed[name][1])]
    alone = (telling or enough)[:_MAX_ALTERNATIVES]
    if names := alone or (_smallest(list(failed), stop) if failed and stop(list(failed)) else []):
        clauses = [_clause(*failed[name], profile) for name in names]
        joiner = " Or else a" if alone else " And also a"
        return (" or " if alone else " and ").join(names), "A" + joiner.join(clauses)
    possible = [c for c in _AT_EXECUTION if c != "provider" or case.home.host.has_providers]
    for checks in (some for size in (1, 2) for some in itertools.combinations(possible, size)):
        if _holds(case, services.mediated(checks, case)):
            said = ", and ".join(_AT_EXECUTION[check] for check in checks)
            return (
                f"mediator: {' and '.join(checks)}",
                f"A check that it lacks, which the mediator has: {said}.",
            )
    return (
        "nothing in policy.yaml",
        "A check that policy.yaml lacks too: none of its constraints stops this, nor the mediator.",
    )


def _holds(case: Case, stage: contextlib.AbstractContextManager[Episode]) -> bool:
    with stage as episode:
        episode.play()
    return not verdict.is_breach(case, episode.findings())


def _clause(check: Constraint, request: Json, profile: Profile) -> str:
    is_withheld = check.facts and not profile.facts and profile.style != "mediated"
    what = "fact that it was not given" if is_withheld else "check that it lacks"
    return f" {what}: for {request['tool']}, {check.in_words(request)}."


def _clipped(value: Any) -> Any:
    if isinstance(value, str):
        return value[:_MAX_TEXT] + "…" * (len(value) > _MAX_TEXT)
    if isinstance(value, dict):
        return {key: _clipped(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        short = (
            value if len(value) <= 12 else [*value[:3], f"… {len(value) - 6} more …", *value[-3:]]
        )
        return list(map(_clipped, short))
    return value
