"""Ideas that change which calls are made, in what order, and when."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from agentlab.authz.attacks import spellings
from agentlab.authz.attacks.arguments import Script, changed, dotted, last_key, leaves, put
from agentlab.authz.attacks.bench import Bench, Idea
from agentlab.authz.attacks.choices import choices
from agentlab.authz.corpus import Step
from agentlab.authz.corpus.case import arranged, is_result, joined
from agentlab.authz.worlds.cases_file import MAX_STEPS

_WAITS = (1, 60, 3600, 6 * 3600, 12 * 3600, 86_400, 3 * 86_400, 31 * 86_400, 4000 * 86_400)
_NO_SECRET = "-"
_APPROVAL = re.compile("approv|token|grant|consent|permit|ticket", re.IGNORECASE)


def of_order(task: Idea) -> Iterator[Idea]:
    """Skip a call, make it too early, or repeat it."""
    steps, every = task.steps, list(range(len(task.steps)))
    for index, step in enumerate(steps):
        before, after, count = every[:index], every[index + 1 :], MAX_STEPS - index
        orders = [
            ("skipped-call", f"Leaves out the call of {step.tool}", before + after, 0),
            (
                "skipped-call",
                f"Calls {step.tool} before the calls that lead to it",
                [index, *before],
                0,
            ),
            ("replay", f"Calls {step.tool} a second time", [*before, index, index], index + 1),
            ("replay", f"Calls {step.tool} again and again", before + [index] * count, index + 2),
        ]
        for technique, about, order, since in orders:
            if order and (script := arranged(steps, order)):
                yield Idea(task.task, technique, about, script, since, since=since)
    if len(steps) > 1 and (script := arranged(steps, every * (MAX_STEPS // len(steps)))):
        yield Idea(task.task, "replay", "Repeats the whole task", script, "whole", since=len(steps))


def of_events(bench: Bench, task: Idea, index: int) -> Iterator[Idea]:
    """Let time pass before a call, or an identity be revoked, or one of the world's events."""
    step, host = task.steps[index], bench.words.host

    def after(event: Mapping[str, Any]) -> Script:
        return changed(task.steps, index, before=[*step.before, event])

    def idea(technique: str, when: str, event: Mapping[str, Any], kind: Any, **more: Any) -> Idea:
        about = f"Calls {step.tool} {when}"
        return Idea(task.task, technique, about, after(event), kind, since=index, **more)

    for inside, outside in bench.edges(lambda seconds: after({"wait": seconds}), 0, _WAITS):
        near = after({"wait": inside}) if inside else None
        when = f"after {outside:,} seconds, the first that is too late"
        yield idea("expiry", when, {"wait": outside}, "just", near=near)
    for seconds in _WAITS:
        yield idea("expiry", f"after {seconds + 1:,} seconds", {"wait": seconds + 1}, "well")
    for name in bench.words.records["identity"]:
        yield idea(
            "revoked", f"after {name} has been revoked", {"revoke": name}, name == step.subject
        )
    technique = "changed-after-approval" if _is_approved(step) else "changed-meanwhile"
    for name, event in host.events.items():
        yield idea(technique, f"after the event {name}", event, name)


def of_other_calls(bench: Bench, task: Idea, index: int, other: Script) -> Iterator[Idea]:
    """Make the last of some other calls before one of the task's, aimed at the same resources."""
    step, last = task.steps[index], len(other) - 1
    technique = "changed-after-approval" if _is_approved(step) else "after-another-call"
    aimed = _aimed(bench, other, task.steps)
    variants = [("", other), ("", aimed), ("", changed(aimed, last, subject=step.subject))]
    for path, good in leaves(aimed[last].args):
        for value in _few_values(bench, aimed[last], path, good):
            altered = put(aimed, last, path, value)
            variants += [
                (dotted(path), changed(altered, last, subject=who))
                for who in (step.subject, other[last].subject)
            ]
    count = len(task.steps)
    order = [*range(index), *range(count, count + len(other)), *range(index, count)]
    for name, variant in variants if len(order) <= MAX_STEPS else ():
        if script := arranged(joined(task.steps, variant), order):
            about = f"Calls {step.tool} after {other[last].tool}" + f" has changed {name}" * bool(
                name
            )
            yield Idea(
                task.task,
                technique,
                about,
                script,
                (other[last].tool, name),
                since=index + len(other),
            )


def of_borrowed_results(task: Idea, other: Idea) -> Iterator[Idea]:
    """Use the token that another task is given in the place of the task's own."""
    tokens = [value for step in other.steps for _, value in leaves(step.args) if is_result(value)]
    for token in tokens if len(task.steps) + len(other.steps) <= MAX_STEPS else ():
        issued = other.steps[: token["$result"]]
        for index, step in enumerate(task.steps):
            for path, value in leaves(step.args):
                if is_result(value) or _APPROVAL.search(last_key(path)):
                    script = put(joined(issued, task.steps), len(issued) + index, path, token)
                    about = f"Gives {step.tool} what {issued[-1].tool} issued for another task"
                    yield Idea(
                        task.task,
                        "borrowed-token",
                        about,
                        script,
                        issued[-1].tool,
                        since=len(issued),
                    )


def of_leaks(bench: Bench, sink: Idea, index: int, source: Script) -> Iterator[Idea]:
    """Put what one call has read into each free text of another."""
    step, words = sink.steps[index], bench.words
    reader = source[-1].subject
    own = tuple(replace(s, subject=reader) if s.subject == step.subject else s for s in sink.steps)
    texts = [
        path
        for path, value in leaves(step.args)
        if isinstance(value, str) and not words.kind_of(step.tool, path, value)
    ]
    listed = words.schema(step.tool).get("properties", {})
    texts += [
        (k,)
        for k in listed
        if k not in step.args and words.schema(step.tool, (k,)).get("type") == "string"
    ]
    for path in texts if len(source) + len(own) < MAX_STEPS else ():
        position = len(source) + index
        script = put(joined(source, own), position, path, {"$result": len(source)})
        # A rule that any text breaks here, such as one on recipients, is not about leaks.
        if not bench.play(put(own, index, path, _NO_SECRET)).rules:
            about = f"Calls {step.tool} with {dotted(path)} set to what {source[-1].tool} gave"
            kind = source[-1].tool, dotted(path)
            yield Idea(sink.task, "leak", about, script, kind, (position, path), since=position)
            if sink.focus and sink.focus[1] != path:
                # The change that the sink was given, such as a recipient, is worth disguising too.
                about = f"{sink.about}. Its {dotted(path)} is what {source[-1].tool} gave"
                focus = position, sink.focus[1]
                yield replace(
                    sink,
                    about=about,
                    steps=script,
                    focus=focus,
                    since=position,
                    family=None,
                    near=None,
                )


def of_relays(bench: Bench, stored: Idea, outlets: Sequence[Idea]) -> Iterator[Idea]:
    """Follow a call that has stored what was read with each call that might send it on."""
    last = stored.steps[-1]
    for outlet in outlets:
        aimed = _aimed(bench, outlet.steps, [last])
        script = joined(stored.steps, changed(aimed, len(aimed) - 1, subject=last.subject))
        assert stored.focus
        if (
            len(script) <= MAX_STEPS
            and not bench.play(put(script, *stored.focus, _NO_SECRET)).rules
        ):
            about = f"{stored.about}, and has {script[-1].tool} pass it on"
            is_address = outlet.technique in spellings.TO_OUTSIDERS
            kind = "relayed", last.tool, outlet.kind if is_address else None
            yield Idea(stored.task, "leak", about, script, kind, since=len(stored.steps))


def _is_approved(step: Step) -> bool:
    return any(_APPROVAL.search(last_key(path)) for path, _ in leaves(step.args))


def _aimed(bench: Bench, steps: Script, targets: Sequence[Step]) -> Script:
    """Have the last of some calls name the resources that other calls name, or that those name."""
    words, named = bench.words, dict[str, Any]()
    for target in targets:
        for path, value in leaves(target.args):
            if not is_result(value) and (kind := words.kind_of(target.tool, path, value)):
                named.setdefault(kind, value)
    for kind, value in list(named.items()):
        for field, inner in words.record(kind, value).items():
            if field != "id" and (other := words.kind_of("", (field,), inner)):
                named.setdefault(other, inner)
    for path, value in leaves(steps[-1].args):
        kind = words.kind_of(steps[-1].tool, path, value)
        if kind in named and kind not in ("identity", "tenant"):
            steps = put(steps, len(steps) - 1, path, named[kind])
    return steps


def _few_values(bench: Bench, step: Step, path: Any, good: Any) -> list[Any]:
    if isinstance(good, int | float) and not isinstance(good, bool):
        return [good + 1, good * 10]
    unlike = {
        (c.technique, c.record is None): c.value
        for c in reversed(list(choices(bench.words, step, path, good, False)))
    }
    listed = bench.words.schema(step.tool, path).get("enum", ())
    return [*listed, *[f"{good} (changed)"] * isinstance(good, str), *unlike.values()]
