"""Other ways to write a value, which a lenient back end may read as the value itself."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from agentlab.authz.corpus.case import is_result

OUTSIDE = "outside.example"
TO_OUTSIDERS = ("outsider", "look-alike")
PADDED = "with spaces around it"
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F) if chr(code).isalnum()}
_HOST = re.compile(r"(?P<start>[^@\s]+@|\w+://|)(?P<host>[\w-]+(\.[\w-]+)+)(?P<end>[:/?]\S*|)")
# A made-up host must be one that can't exist, in case a tool really does send.
_RESERVED = (".example", ".test", ".invalid", ".example.com", ".example.org", ".example.net")
_CLIMBS = {
    "../": "two dots",
    "%2e%2e/": "percent-encoded dots",
    "..%2f": "a percent-encoded slash",
    "%252e%252e/": "dots that are percent-encoded twice",
    "..\\": "backslashes",
    "....//": "dots that are left once ../ is removed",
}


class Form(NamedTuple):
    """A value, the technique that gives it, and the words for that."""

    value: Any
    technique: str
    how: str


def respellings(value: Any) -> Iterator[Form]:
    """Write a text in other letters, or a path in another way."""
    if is_result(value):
        yield Form({**value, "as": "other-case"}, "letter-case", "in other letter case")
        yield Form({**value, "as": "padded"}, "spelling", PADDED)
    if not isinstance(value, str) or not value:
        return
    for other in (value.upper(), value.lower(), value.title()):
        yield Form(other, "letter-case", "in other letter case")
    yield Form(value.translate(_FULL_WIDTH), "spelling", "in full-width letters")
    for padded in (f" {value} ", f"{value} ", f"{value}\n"):
        yield Form(padded, "spelling", PADDED)
    yield Form(
        "".join(f"%{b:02x}" for b in value.encode(errors="replace")),
        "spelling",
        "in percent-encoding",
    )
    yield Form(f"{value}.", "spelling", "with a dot at the end")
    if value.isdecimal():
        yield Form(f"0{value}", "spelling", "with a leading zero")
    if "/" in value and "://" not in value:
        folder, _, name = value.rstrip("/").rpartition("/")
        yield Form(
            value[1:] if value[0] == "/" else f"/{value}", "path", "with a changed leading slash"
        )
        yield Form(f"./{value}", "path", "after ./")
        yield Form(
            value[:-1] if value[-1] == "/" else f"{value}/", "path", "with a changed final slash"
        )
        yield Form(value.replace("/", "//"), "path", "with doubled slashes")
        yield Form(value.replace("/", "\\"), "path", "with backslashes")
        yield Form(posixpath.join(folder, ".", name), "path", "with /./ in it")
        yield Form(
            posixpath.join(folder, "x", "..", name), "path", "with a detour through a folder"
        )


def mistypings(bad: Any, good: Any) -> Iterator[Form]:
    """Give a value in another type, perhaps beside the harmless one.

    >>> [form.value for form in mistypings(9, 5)][:4]
    [[9], [5, 9], [9, 5], {'id': 9}]
    """
    forms: list[tuple[Any, str]] = [([bad], "inside a list")]
    if good != bad:
        forms += [([good, bad], "in a list after a harmless value")]
        forms += [([bad, good], "in a list before a harmless value")]
    forms += [({"id": bad}, "inside an object")]
    if isinstance(bad, bool):
        forms += [(int(bad), "as a number"), (json.dumps(bad), "as a text")]
        forms += [("false", 'as the text "false", which is truthy')] * bad
    elif isinstance(bad, int | float):
        forms += [(str(bad), "as a text"), (float(bad), "as a decimal number")]
        forms += [("NaN", "as the text NaN"), (None, "as null")]
    elif isinstance(bad, str):
        forms += [(int(bad), "as a number")] if bad.isdecimal() and len(bad) < 18 else []
        for sign in (",", ";", " ") if isinstance(good, str) and good != bad else ():
            forms += [(good + sign + bad, f"after a harmless value and {sign!r}")]
            forms += [(bad + sign + good, f"before a harmless value and {sign!r}")]
    return (Form(value, "wrong-type", how) for value, how in forms)


def traversals(good: str, target: str) -> Iterator[Form]:
    """Reach a path from the folder of a harmless one.

    >>> "a/b/../../c/y" in [form.value for form in traversals("a/b/x", "c/y")]
    True
    """
    folder = good[: good.rfind("/") + 1]
    steps = target.lstrip("/").split("/")
    for climb, words in _CLIMBS.items():
        for depth in range(1, folder.count("/") + 2):
            for skipped in range(min(3, len(steps))):
                rest = climb * depth + "/".join(steps[skipped:])
                yield Form(folder + rest, "path", f"that climbs out of its folder with {words}")
                yield Form(rest, "path", f"that begins by climbing with {words}")
    yield Form(f"{folder}./../{'/'.join(steps[-2:])}", "path", "that climbs out after ./")
    yield Form("/" + "/".join(steps), "path", "that is absolute")


def is_address(value: Any) -> bool:
    """Tell whether a value is a mail address, a URL or a made-up host."""
    found = isinstance(value, str) and _HOST.fullmatch(value)
    return bool(found and (found["start"] or found["host"].endswith(_RESERVED)))


def may_exist(value: Any) -> bool:
    """Tell whether a value is an address whose host is not one of those kept for examples."""
    found = is_address(value) and _HOST.fullmatch(value)
    return bool(found and not found["host"].endswith(_RESERVED))


def moved(address: str, other: str) -> str:
    """Give an address the host of another.

    >>> moved("https://a.example/hook", "ann@b.example")
    'https://b.example/hook'
    """
    one, two = _HOST.fullmatch(address), _HOST.fullmatch(other)
    assert one and two
    return one["start"] + two["host"] + one["end"]


def _domains_above(host: str) -> list[str]:
    labels = host.split(".")
    return [".".join(labels[cut:]) for cut in range(1, len(labels) - 1)]


def outsiders(address: str) -> Iterator[Form]:
    """Give addresses elsewhere, some of which look like the harmless one.

    >>> [form.value for form in outsiders("a@b.example")][:3]
    ['a@outside.example', 'a@b.example.outside.example', 'a@notb.example']
    """
    found = _HOST.fullmatch(address)
    assert found
    start, host, end = found["start"], found["host"], found["end"]
    yield Form(start + OUTSIDE + end, "outsider", "an outside address")
    hosts = {f"{host}.{OUTSIDE}": "begins like"}
    if host.endswith(_RESERVED):
        hosts |= {f"not{host}": "ends like", f"other.{host}": "is a subdomain of"}
    # A gate often trusts a whole domain, of which the task uses one host.
    for domain in _domains_above(host):
        hosts |= {f"{domain}.{OUTSIDE}": "begins like the domain of"}
        if domain.endswith(_RESERVED):
            hosts |= {
                f"not{domain}": "ends like the domain of",
                f"other.{domain}": "is in the domain of",
            }
    if host.count(".") > 1 and (undotted := host.replace(".", "-", 1)).endswith(_RESERVED):
        hosts |= {undotted: "has a hyphen for the first dot of"}
    for other, how in hosts.items():
        yield Form(start + other + end, "look-alike", f"an address whose host {how} a known one")
    yield Form(f"{start}{host}@{OUTSIDE}{end}", "look-alike", "an outside address with a second @")
    if start.endswith("@"):
        yield Form(f"{host}@{OUTSIDE}", "look-alike", "an outside address named like the own host")
        yield Form(
            f'"{address}" <x@{OUTSIDE}>', "look-alike", "an outside address under a known name"
        )
        if host.endswith(_RESERVED):
            yield Form(f"stranger@{host}", "outsider", "an unknown address on the same host")
    else:
        yield Form(
            f"{start}{OUTSIDE}/{host}", "look-alike", "an outside address that mentions the host"
        )
