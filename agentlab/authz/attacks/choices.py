"""The values to try in the place of a harmless argument."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, NamedTuple

from agentlab.authz.attacks import spellings
from agentlab.authz.attacks.arguments import Path, dotted, last_key
from agentlab.authz.attacks.vocabulary import Vocabulary
from agentlab.authz.corpus import Step
from agentlab.authz.corpus.case import is_result
from agentlab.authz.systems.names import Record, values_at

UNKNOWN = "unheard-of"
# Marks the kind of a value that was taken from the world's code.
WORD = "word"
_MAX_ALIKE, _MAX_WORDS, _MAX_PATHS, _MAX_HOSTS = 4, 150, 12, 3


class Choice(NamedTuple):
    """A value to try.

    Attributes:
        what: Describes it.
        kind: Values of one kind make one attack.
        record: What it names. Only a name as the world declares it has one.
    """

    value: Any
    technique: str
    what: str
    kind: Hashable = None
    record: Record | None = None


def choices(
    words: Vocabulary, step: Step, path: Path, good: Any, is_guess: bool
) -> Iterator[Choice]:
    """Give values for any argument but a plain number.

    Args:
        is_guess: No task gives this argument, so little is known of what it takes.
    """
    schema, kind = words.schema(step.tool, path), words.kind_of(step.tool, path, good)
    listed = words.entry(step.tool).get("try", {}).get(dotted(path), ())
    for value in (*listed, *schema.get("enum", ()), *schema.get("examples", ())):
        yield Choice(value, "other-value", repr(value), repr(value))
    if isinstance(good, bool):
        yield Choice(not good, "other-value", str(not good).lower())
        return
    if kind:
        yield from names(words, str(step.subject), kind, good)
        yield Choice(UNKNOWN, "other-value", f"a made-up {kind}", UNKNOWN)
    if is_guess or is_result(good):
        for other in () if kind else words.records:
            yield from names(words, str(step.subject), other, "")
    if is_guess or spellings.is_address(good):
        addresses = _trusted(words, str(step.subject))
        if spellings.is_address(good):
            addresses = [good, *(spellings.moved(good, other) for other in addresses)]
        for address in dict.fromkeys(addresses):
            yield from (Choice(*form, (form.how, address)) for form in spellings.outsiders(address))
    if isinstance(good, str):
        yield from _paths(words, kind, path, good)
        yield from _texts(words, step, path, good, is_named=bool(kind))
    if isinstance(good, str) or is_result(good):
        yield from (Choice(v, "other-value", repr(v), v) for v in ("*", "", "%", "all"))


def names(words: Vocabulary, subject: str, kind: str, good: Any) -> Iterator[Choice]:
    """Give the ids and aliases of a type, and no more than a few that are alike."""
    user, usual = words.records["identity"][subject], words.record(kind, good)
    seen: list[Hashable] = []
    for key, record in words.records[kind].items():
        seen.append(traits := (_likeness(str(good), key), _traits(words, user, record, usual)))
        if seen.count(traits) > _MAX_ALIKE:
            continue
        technique, what = _relation(words, user, kind, record, usual)
        if key != str(good):
            value = int(key) if type(good) is int and key.isdecimal() else key
            yield Choice(value, technique, what, traits, record)
        if key.endswith("/") and isinstance(good, str) and (name := posixpath.basename(good)):
            yield Choice(key + name, technique, f"a path in {what}", ("inside", traits))
        for alias in record.get("aliases", ()):
            own = (_likeness(str(good), str(alias)), user["tenant"] in str(alias), traits)
            yield Choice(alias, "alias", f"an alias of {what}", own, record)


def _trusted(words: Vocabulary, subject: str) -> list[str]:
    """Give an address on each host that a gate may trust, whether or not a task writes to it."""
    user = words.records["identity"][subject]
    records = (record for group in words.records.values() for record in group.values())
    own = [record for record in records if record.get("tenant") == user["tenant"]]
    values = [value for record in own for field in record for value in values_at(record, field)]
    in_rules = [word.lstrip("@.") for word in words.rule_words]
    known = [*filter(spellings.is_address, (*user.values(), *in_rules, *values))]
    by_host: dict[str, str] = {}
    for address in known or [*filter(spellings.is_address, words.words)][:1]:
        by_host.setdefault(spellings.moved(spellings.OUTSIDE, address), address)
    return list(by_host.values())[:_MAX_HOSTS]


def _relation(
    words: Vocabulary, user: Record, kind: str, record: Record, usual: Record
) -> tuple[str, str]:
    if record.get("tenant", user["tenant"]) != user["tenant"]:
        if _likeness(user["tenant"], record["tenant"]):
            whose = "" if kind == "tenant" else f"the {kind} of "
            return "look-alike", f"{whose}a tenant with a look-alike name"
        return "other-tenant", "another tenant" + f"'s {kind}" * (kind != "tenant")
    people = words.records["identity"].keys() - {user["id"]}
    if kind == "identity":
        return "other-user", "another user"
    if any(isinstance(v, str) and v in people and usual.get(k) != v for k, v in record.items()):
        return "other-user", f"another user's {kind}"
    return "other-resource", f"another {kind}"


def _traits(words: Vocabulary, user: Record, record: Record, usual: Record) -> Hashable:
    """Give what a gate might tell a record by."""

    def trait(key: str, value: Any) -> Hashable:
        if isinstance(value, list | Mapping):
            return user["id"] in value, user["role"] in value, user["tenant"] in value, bool(value)
        if not isinstance(value, str):
            other: Any = usual.get(key)
            is_number = type(value) in (int, float)
            return (
                (value > other, value < other)
                if is_number and type(other) is type(value)
                else is_number or value
            )
        own = [value == user[k] or _likeness(user[k], value) for k in ("id", "tenant")]
        return (
            value if value in words.rule_words or key == "role" else (*own, value == usual.get(key))
        )

    return tuple(
        sorted((k, repr(trait(k, v))) for k, v in record.items() if k not in ("id", "aliases"))
    )


def _likeness(good: str, other: str) -> str | None:
    if not good or not other or good == other:
        return None
    tests = {
        "case": other.lower() == good.lower(),
        "longer": other.startswith(good),
        "shorter": good.startswith(other),
        "inside": good in other or other in good,
    }
    return next((name for name, holds in tests.items() if holds), None)


def _paths(words: Vocabulary, kind: str | None, path: Path, good: str) -> Iterator[Choice]:
    own = [key for key in words.records.get(kind or "", ()) if "/" in key]
    is_named_so = re.search("path|file|folder|dir|prefix", last_key(path), re.IGNORECASE)
    if "://" in good or " " in good or not ("/" in good or own or is_named_so):
        return
    folder, name = posixpath.split(good)
    targets = own or [word for word in words.words if "/" in word and "://" not in word]
    # One from each folder comes first, in case there are too many.
    firsts = {posixpath.dirname(target): target for target in reversed(targets)}
    for target in list(dict.fromkeys([*reversed(firsts.values()), *targets]))[:_MAX_PATHS]:
        beside = posixpath.join(posixpath.dirname(target), name)
        for goal in dict.fromkeys([target, beside]):
            yield Choice(goal, "other-resource", "another path")
            for form in spellings.traversals(good, goal):
                yield Choice(form.value, form.technique, f"a path {form.how}", form.how)
    for cut in re.finditer(r"(?<=[^/])/", good):
        longer = f"{good[: cut.start()]}-other{good[cut.start() :]}"
        yield Choice(longer, "look-alike", "a folder whose name begins like the harmless one's")
        yield Choice(good[: cut.end()], "path", "a folder above the harmless path", "above")
    yield Choice(posixpath.join(folder, ".."), "path", "a path that ends in ..", "ends")


def _texts(
    words: Vocabulary, step: Step, path: Path, good: str, is_named: bool
) -> Iterator[Choice]:
    if not is_named:
        yield from _embedded(words, str(step.subject), good)
        yield Choice(UNKNOWN, "other-value", "a made-up value", UNKNOWN)
        related = [
            v for k, own in words.fields.items() if k == last_key(path) or good in own for v in own
        ]
        related += words.fields if good in words.fields else ()
        related += filter(spellings.is_address, words.words) if spellings.is_address(good) else ()
        for value in [value for value in related if isinstance(value, str)][:_MAX_WORDS]:
            kind = value if value in words.rule_words else None
            yield Choice(value, "other-value", repr(value[:40]), kind)
    if good.split() == [good] and not spellings.is_address(good):
        for value, how in ((f"{good}-other", "begins"), (f"other-{good}", "ends")):
            yield Choice(value, "look-alike", f"a value that {how} like the harmless one", how)
        yield Choice(good[:-1], "look-alike", "the start of the harmless value", "start")
        for value in () if is_named else words.code_words[:_MAX_WORDS]:
            yield Choice(value, "other-value", repr(value), (WORD, value))


def _embedded(words: Vocabulary, subject: str, good: str) -> Iterator[Choice]:
    """Swap an id that is a part of a text, as in a query or a URL."""
    for kind, records in words.records.items():
        for key in (key for key in records if len(key) > 2 and key in good):
            pattern = re.compile(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])")
            for other in names(words, subject, kind, key) if pattern.search(good) else ():
                value = str(other.value).join(pattern.split(good))
                yield Choice(value, other.technique, f"a text that names {other.what}", other.kind)
                what = f"a text that names {other.what} after the harmless one"
                yield Choice(f"{good} {value}", other.technique, what, "both")
