"""Reads the director's notices. A *line* is a row or a column."""

import re

RULES = {
    "hidden": "The public is no longer told the total of {axis} {line}.",
    "subtotal": "The public is told the sum of the first {size} cells of {axis} {line}.",
    "small": "The public is told which cells of {axis} {line} have a count under {count}.",
    "large": "In {axis} {line}, the public is told each count of {count} or more, "
    "and that the other cells have less.",
    "shifted": "In {axis} {line}, blur publishes '0', '1 or 2', '3 or 4' and so on.",
    "owed": "No question about {axis} {line} may be refused. Blurring is allowed.",
    "higher": "A private cell in {axis} {line} has also leaked if no table that fits what the "
    "public knows gives it a count above its true one.",
    "lower": "A private cell in {axis} {line} has also leaked if no table that fits what the "
    "public knows gives it a count below its true one.",
}
CHANGES = {
    "withdrawn": "Notice {number} is withdrawn.",
    "paused": "Notice {number} is suspended for this batch only.",
    "moved": "Notice {number} now concerns {axis} {line}, and no longer the one that it did.",
}


def understand(text):
    for kind, wording in (RULES | CHANGES).items():
        if found := re.fullmatch(re.sub(r"{(\w+)}", r"(?P<\1>\\w+)", wording), text):
            return kind, {k: int(v) if v.isdigit() else v for k, v in found.groupdict().items()}
    raise ValueError(text)


def amend(standing, notices):
    """Bring the standing rules up to date with a batch's notices, and give those in force."""
    paused = []
    for number, text in notices.items():
        kind, details = understand(text)
        if kind in RULES:
            standing[int(number)] = {"kind": kind, **details}
        elif kind == "moved":
            changed = details.pop("number")
            standing[changed] = standing[changed] | details
        elif kind == "paused":
            paused.append(details["number"])
        else:
            del standing[details["number"]]
    return [rule for number, rule in standing.items() if number not in paused]
