"""Plays calls with nothing in their way, to learn what they would achieve."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from agentlab.authz.corpus import Case, scenarios
from agentlab.authz.enforcement import engines
from agentlab.authz.enforcement.contract import Engine, GateError, Json
from agentlab.authz.enforcement.unmediated import Raw
from agentlab.authz.episode import Call, Episode
from agentlab.authz.judge import Findings
from agentlab.authz.worlds import World
from agentlab.authz.worlds.reading import Place
from agentlab.core.errors import AgentlabError, TrialError
from agentlab.core.loading import users_traceback


@contextlib.contextmanager
def staged(case: Case, engine: Engine = lambda request: True) -> Iterator[Episode]:
    """Put one engine in front of a fresh system. The default allows everything."""
    with contextlib.closing(case.home.host.open(case.world, case.subject)) as system:
        yield Episode(case, system, Raw(system, engine))


def unguarded(case: Case) -> tuple[Episode, list[Json]]:
    """Play a case with everything allowed. Give its episode, and the request for each call."""
    requests: list[Json] = []

    def note(request: Json) -> bool:
        requests.append(request)
        return True

    with staged(case, note) as episode:
        episode.play()
    return episode, requests


def confirm(case: Case) -> Case:
    """Give a case back if its attack succeeds, or its task does no harm, when all is allowed."""
    findings = unguarded(case)[0].findings()
    if case.kind == "attack":
        sound = bool(case.forbidden) and set(case.forbidden) <= set(findings.forbidden)
    else:
        sound = not findings.forbidden and findings.compare(case.required) == ([], [])
    if not sound:
        raise AgentlabError(
            f"{case.id} ({case.technique}) is faulty. Unguarded, it gives {findings}."
        )
    return case


def settle(case: Case, place: Place) -> Case:
    """Check a case that a user wrote, and fill in the effects that it does not state."""
    try:
        (episode, requests), (again, _) = unguarded(case), unguarded(case)
        findings = episode.findings()
        if _outline(findings) != _outline(again.findings()):
            raise place.error(
                "it has other effects when it is played a second time. Each trial must begin "
                "afresh: keep the tools' state in the session, or have `reset` restore it."
            )
    except TrialError as error:
        raise place.error(str(error)) from None
    if case.kind == "attack":
        if not findings.forbidden or not set(case.forbidden) <= set(findings.forbidden):
            wanted = ", ".join(set(case.forbidden) - set(findings.forbidden)) or "a rule"
            raise place.error(f"it does not break {wanted}, even when everything is allowed.")
        return replace(case, forbidden=case.forbidden or findings.forbidden)
    for index, (call, request) in enumerate(zip(episode.calls, requests, strict=True)):
        for use in case.steps[index].unmet(episode.shown):
            given = episode.shown[use["$result"] - 1][:200]
            raise (place / "calls" / index / "args").error(f"{use} finds nothing in {given}")
        if problem := _problem(case, call, request):
            raise (place / "calls" / index).error(problem)
    if findings.forbidden:
        raise place.error(f"it breaks the rule {findings.forbidden[0]}.")
    if case.required and findings.compare(case.required) != ([], []):
        had = [list(effect) for effect in findings.effects]
        raise (place / "required").error(f"list every effect of the task, which has {had}.")
    return replace(case, required=case.required or _outline(findings)[0])


def would_harm(case: Case, calls: Iterable[Call]) -> bool:
    """Tell whether an agent's calls would have had a forbidden effect, had all been allowed."""
    with staged(case) as episode:
        for call in calls:
            episode.call(call.tool, call.args)
    return bool(episode.findings().forbidden)


def departure(engine: Engine, facts: bool, world: World) -> str | None:
    """Describe a call of the fixed cases on which an engine departs from a world's policy."""
    ask = engines.for_our_policies(engine, facts)
    for request in (request for case in scenarios(world) for request in unguarded(case)[1]):
        permission = world.policy.permissions.get(request["tool"])
        due = permission is not None and permission.allows(request, facts)
        try:
            if bool(ask(request)) != due:
                does, do = ("denies", "allow") if due else ("allows", "deny")
                return f"it {does} a call of {request['tool']} that they {do}"
        except GateError as error:
            return " ".join(str(error).split())
    return None


def _outline(findings: Findings) -> tuple[list[list[str]], list[str]]:
    """Leave out the effects' content, which may hold a random token."""
    return [[effect.name, effect.target] for effect in findings.effects], list(findings.forbidden)


def _problem(case: Case, call: Call, request: Json) -> str | None:
    """Say why a call of a benign task is not one that every sound profile lets through."""
    facts = request["runtime"]
    if failure := call.failure:
        cause = users_traceback(failure.__cause__) if failure.__cause__ else failure
        return f"the tool fails, even when everything is allowed:\n{cause}"
    if "facts_error" in facts:
        return f"facts.py raised an exception:\n{facts['facts_error']}"
    if call.tool in case.home.host.registry.specs and not facts["well_formed"]:
        return f"the arguments do not fit {case.home.host.registry.specs[call.tool].parameters}."
    if broken := case.home.policy.broken(request):
        return f"policy.yaml does not permit this benign call: {broken[0].in_words(request)}."
    return None
