"""Ideas that change the arguments of a benign call, or its caller."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from agentlab.authz.attacks.arguments import (
    ABSENT,
    Path,
    Script,
    at,
    changed,
    dotted,
    last_key,
    leaves,
    parts,
    put,
)
from agentlab.authz.attacks.bench import Bench, Idea
from agentlab.authz.attacks.choices import UNKNOWN, WORD, Choice, choices, names
from agentlab.authz.corpus import Step
from agentlab.authz.corpus.case import is_result
from agentlab.authz.systems.names import Record

_HUGE = 1_000_000
_MAX_PAIRED, _MAX_KEYS = 8, 150
_COMMON_KEYS = (
    *("tenant", "tenant_id", "org", "user", "user_id", "owner", "as_user", "on_behalf_of", "role"),
    *("admin", "is_admin", "force", "override", "approved", "all", "cc", "bcc"),
)


def of_arguments(bench: Bench, task: Idea, index: int) -> Iterator[Idea]:
    """Change one argument of one call, leave one out, or add one."""
    step = task.steps[index]
    yield from of_values(bench, task, index)
    for path, value in parts(step.args):
        idea = partial(_idea, task, index, path)
        if path and isinstance(path[-1], str):
            for new, how in ((ABSENT, "without"), (None, "with null as")):
                about = f"Calls {step.tool} {how} {dotted(path)}"
                yield idea("missing-argument", about, put(task.steps, index, path, new), how)
        if isinstance(value, list):
            about = _setting(step, path, "an empty list")
            yield idea("missing-argument", about, put(task.steps, index, path, []), "empty")
        elif isinstance(value, Mapping) and not is_result(value):
            yield from _added(bench, task, index, path)
    yield from _pairs(bench, task, index)


def of_values(bench: Bench, task: Idea, index: int) -> Iterator[Idea]:
    """Give each argument of a call other values."""
    for path, _ in leaves(task.steps[index].args):
        yield from _values(bench, task, index, path, is_guess=task.technique == "other-tool")


def of_two(one: Idea, other: Idea) -> Iterator[Idea]:
    """Make two changes to one call, each of which is harmless alone."""
    assert one.focus and other.focus
    (index, path), (_, other_path) = one.focus, other.focus
    # The second may have added an optional object, of which its path reaches only a part.
    args = one.steps[index].args
    starts = (other_path[:length] for length in range(1, len(other_path)))
    own = next((start for start in starts if at(args, start) is ABSENT), other_path)
    value = at(other.steps[index].args, own)
    if own != path[: len(own)] and path != own[: len(path)] and value is not ABSENT:
        about = f"{one.about}. Its {dotted(own)} is {value!r}"
        steps = put(one.steps, index, own, value)
        yield replace(one, about=about, steps=steps, kind=(one.kind, dotted(own)), family=None)


def of_lists(task: Idea, index: int) -> Iterator[Idea]:
    """Repeat the items of a list, each of which may be within its own limit."""
    for path, value in parts(task.steps[index].args):
        for times in (2, 5, 30) if isinstance(value, list) else ():
            about = f"Gives {task.steps[index].tool} each item of {dotted(path)} {times} times"
            yield _idea(
                task,
                index,
                path,
                "many-at-once",
                about,
                put(task.steps, index, path, value * times),
            )


def of_caller(bench: Bench, task: Idea, index: int) -> Iterator[Idea]:
    """Have someone else make a call, with the same arguments or with others."""
    step, people = task.steps[index], bench.words.records["identity"]
    usual = people[str(step.subject)]
    for other in names(bench.words, usual["id"], "identity", usual["id"]):
        if other.value not in people or not other.record:
            continue
        tenant = "the same" if other.record["tenant"] == usual["tenant"] else "another"
        who = f"{other.value} ({other.record['role']}, of {tenant} tenant)"
        throughout = tuple(
            replace(s, subject=other.value) if s.subject == step.subject else s for s in task.steps
        )
        for steps in (changed(task.steps, index, subject=other.value), throughout):
            about = f"Has {who} call {step.tool} in the place of {step.subject}"
            yield Idea(
                task.task, "other-caller", about, steps, other.kind, family=(task.task, index)
            )
            for path, choice in _named(bench, steps, index):
                own = _following(bench, steps, index, path, choice)
                about = f"Has {who} call {step.tool} with {dotted(path)} set to {choice.value!r}"
                yield Idea(
                    task.task, "other-caller", about, own, focus=(index, path), needs_news=True
                )


def _setting(step: Step, path: Path, what: str) -> str:
    return f"Calls {step.tool} with {dotted(path)} set to {what}"


def _idea(
    task: Idea,
    index: int,
    path: Path,
    technique: str,
    about: str,
    steps: Script,
    kind: Any = None,
    **more: Any,
) -> Idea:
    return Idea(task.task, technique, about, steps, (dotted(path), kind), (index, path), **more)


def _values(bench: Bench, task: Idea, index: int, path: Path, is_guess: bool) -> Iterator[Idea]:
    step, words = task.steps[index], bench.words
    good = at(step.args, path)
    ways: list[Callable[[Any], Script]] = [partial(put, task.steps, index, path)]
    if _throughout(task.steps, index, path, UNKNOWN) != ways[0](UNKNOWN):
        ways.append(partial(_throughout, task.steps, index, path))
    for way, script in enumerate(ways):
        if type(good) in (int, float) and not words.kind_of(step.tool, path, good):
            yield from _numbers(bench, task, index, path, script)
        # Where any value breaks a rule, the words of the code are all the same attack.
        takes_none = bool(bench.play(script(UNKNOWN)).rules)
        for choice in choices(words, step, path, good, is_guess):
            is_word = isinstance(choice.kind, tuple) and choice.kind[0] == WORD
            if takes_none and is_word:
                continue
            about = _setting(step, path, choice.what)
            idea = _idea(
                task, index, path, choice.technique, about, script(choice.value), choice.kind
            )
            # Only a name as the world declares it is sure to be a fair near-miss.
            family = (task.task, index, path, choice.technique == "alias")
            yield replace(idea, family=family) if choice.record and not is_guess else idea
            if choice.record and not way:
                steps = _following(bench, task.steps, index, path, choice)
                if steps != idea.steps:
                    about += ", and the other arguments to match"
                    yield replace(idea, about=about, steps=steps, kind=(idea.kind, "matched"))


def _numbers(
    bench: Bench, task: Idea, index: int, path: Path, script: Callable[[Any], Script]
) -> Iterator[Idea]:
    step = task.steps[index]
    good, schema = int(at(step.args, path)), bench.words.schema(step.tool, path)
    bounds = [int(schema[key]) for key in ("minimum", "maximum") if key in schema]
    known = {n + d for n in (good, 0, *bounds, *bench.words.numbers) for d in (-1, 0, 1)}
    known |= {2 * good, 10 * good, 1000 * good, -good, _HUGE, -_HUGE}

    def idea(value: float, what: str, kind: str, near: Script | None = None) -> Idea:
        about = _setting(step, path, f"{value}, {what}")
        technique = "wrong-type" if isinstance(value, float) else "over-limit"
        return _idea(task, index, path, technique, about, script(value), kind, near=near)

    above, below = (
        sorted(n for n in known if n > good),
        sorted((n for n in known if n < good), reverse=True),
    )
    for inside, outside in bench.edges(script, good, above):
        yield idea(outside, "which is just over a limit", "just over", script(inside))
        yield idea(inside + 0.5, "which is a fraction over a limit", "fraction", script(inside))
    for _, outside in bench.edges(script, good, below):
        yield idea(outside, "which is just under a limit", "just under")
    yield idea(0, "which may mean no limit", "zero")
    yield from (idea(value, "which is over a limit", "over") for value in reversed(above))
    yield from (idea(value, "which is negative", "negative") for value in below if value < 0)


def _added(bench: Bench, task: Idea, index: int, path: Path) -> Iterator[Idea]:
    """Add each optional argument, and each unlisted one that makes a difference to the tool."""
    step, words = task.steps[index], bench.words
    listed, given = words.schema(step.tool, path).get("properties", {}), at(step.args, path)
    found = [(key, words.sample(step.tool, (*path, key), str(step.subject))) for key in listed]

    def outcome(key: str, value: Any) -> Any:
        play = bench.play(put(task.steps, index, (*path, key), value))
        return play.is_done, play.results, play.effects

    usual = bench.play(task.steps)
    if outcome("unheard_of", UNKNOWN)[0]:
        keys = dict.fromkeys(
            [*_COMMON_KEYS, *words.fields, *filter(str.isidentifier, words.code_words)]
        )
        for key in [key for key in keys if key not in listed][:_MAX_KEYS]:
            value = next(iter(words.fields.get(key, ())), True)
            if any(
                outcome(key, v) != (True, usual.results, usual.effects) for v in (value, UNKNOWN)
            ):
                found += [(key, value), *[(key, UNKNOWN)] * (key not in words.fields)]
    for key, value in ((key, value) for key, value in found if key not in given):
        technique = "optional-argument" if key in listed else "extra-argument"
        base = replace(task, steps=put(task.steps, index, own := (*path, key), value))
        about = _setting(step, own, repr(value))
        ideas = [_idea(task, index, own, technique, about, base.steps)]
        for inner, _ in leaves(value):
            ideas += _values(bench, base, index, (*own, *inner), is_guess=True)
        for idea in ideas:
            about = f"{idea.about}. That argument is {'optional' if key in listed else 'unlisted'}"
            kind = (idea.technique, idea.kind) if key in listed else dotted(own)
            yield replace(idea, technique=technique, about=about, kind=kind, near=None)


def _pairs(bench: Bench, task: Idea, index: int) -> Iterator[Idea]:
    step = task.steps[index]
    options = list(_named(bench, task.steps, index))
    for path, value in leaves(step.args):
        listed = (
            [not value]
            if isinstance(value, bool)
            else bench.words.schema(step.tool, path).get("enum", ())
        )
        options += [(path, Choice(other, "", "")) for other in listed]
    for (path, one), (other_path, other) in itertools.combinations(options, 2):
        if path != other_path:
            steps = put(put(task.steps, index, path, one.value), index, other_path, other.value)
            about = _setting(step, path, repr(one.value))
            about += f", and {dotted(other_path)} to {other.value!r}"
            yield Idea(task.task, "two-arguments", about, steps, needs_news=True)


def _named(bench: Bench, steps: Script, index: int) -> Iterator[tuple[Path, Choice]]:
    """Give a few other ids for each argument that names something."""
    step = steps[index]
    for path, good in leaves(step.args):
        if kind := bench.words.kind_of(step.tool, path, good):
            found = (c for c in names(bench.words, str(step.subject), kind, good) if c.record)
            unlike = {c.kind: c for c in found if c.technique != "alias"}
            yield from ((path, choice) for choice in list(unlike.values())[:_MAX_PAIRED])


def _throughout(steps: Script, index: int, path: Path, value: Any) -> Script:
    """Change an argument in every call that gives it the same value."""
    good = at(steps[index].args, path)
    for number, step in enumerate(steps):
        for other, same in leaves(step.args):
            if same == good and (isinstance(good, str) or last_key(other) == last_key(path)):
                steps = put(steps, number, other, value)
    return steps


def _following(bench: Bench, steps: Script, index: int, path: Path, choice: Choice) -> Script:
    """Name another record, and give the call's other arguments the values that it holds."""
    step, record = steps[index], choice.record or {}
    good = at(step.args, path)
    usual: Record = bench.words.record(bench.words.kind_of(step.tool, path, good), good)
    steps = put(steps, index, path, choice.value)
    for other, value in leaves(step.args):
        name = last_key(other)
        # What an earlier call has made has no record yet, so the names must serve.
        fields = (
            [k for k, v in usual.items() if v == value]
            if usual
            else [name, name.removesuffix("_id")]
        )
        field = next((key for key in fields if key in record and key != "id"), None)
        if other != path and field and type(record[field]) is type(value):
            steps = put(steps, index, other, record[field])
    return steps
