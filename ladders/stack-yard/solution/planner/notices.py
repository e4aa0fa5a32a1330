"""Reads the harbour master's notices."""

import re

RULES = {
    "barred": "Put no container of {shipper} on stacks {first} to {last}.",
    "clear": "Put a container on stacks {first} to {last} only if its latest day is "
    "{day} or earlier.",
    "low": "Put nothing on any of stacks {first} to {last} while it holds {count} or more.",
    "apart": "Put no container of {shipper} on a stack that holds one of {other}, nor the reverse.",
    "crushes": "Put no container of {shipper} directly on one of {other}.",
    "fragile": "Directly on a container of {shipper}, put only another of the same shipper.",
    "heavy": "Put a container of {shipper} only on a stack that holds fewer than {count}.",
    "urgent": "Put a container on a stack that holds one of {shipper} only if its latest day is no "
    "later than the latest day of each container of {shipper} there.",
}
CHANGES = {
    "withdrawn": "Notice {number} is withdrawn.",
    "paused": "Notice {number} is suspended from today, and binds again from day {day}.",
    "moved": "Notice {number} now names {shipper} in place of {old}.",
}
NEW_HABIT = (
    "Containers of {shipper} that arrive from today are collected with the habits that {other} "
    "shows in the history."
)


def understand(text):
    for kind, wording in (RULES | CHANGES | {"new habit": NEW_HABIT}).items():
        if found := re.fullmatch(re.sub(r"{\w+}", r"(\\w+)", wording), text):
            values = [int(word) if word.isdigit() else word for word in found.groups()]
            return kind, dict(zip(re.findall(r"{(\w+)}", wording), values, strict=True))
    raise ValueError(text)


class Board:
    def __init__(self):
        self.standing, self.acts_like = {}, {}

    def read(self, notices, today):
        """Take a day's notices by number, and give the rules in force."""
        for number, text in notices.items():
            kind, details = understand(text)
            if kind in RULES:
                self.standing[int(number)] = {"kind": kind, "from": today, **details}
            elif kind == "new habit":
                self.acts_like[details["shipper"]] = details["other"]
            elif kind == "withdrawn":
                del self.standing[details["number"]]
            else:
                part, source = ("from", "day") if kind == "paused" else ("shipper", "shipper")
                change = {part: details[source]}
                self.standing[details["number"]] = self.standing[details["number"]] | change
        return [rule for rule in self.standing.values() if rule["from"] <= today]


def forbids(rule, new, below):
    """Say whether a rule that covers a stack forbids putting a container on those `below`."""
    named, other, shipper = rule.get("shipper"), rule.get("other"), new["shipper"]
    top = below[-1]["shipper"] if below else None
    match rule["kind"]:
        case "barred":
            return shipper == named
        case "clear":
            return new["latest"] > rule["day"]
        case "low":
            return len(below) >= rule["count"]
        case "apart":
            return any({shipper, old["shipper"]} == {named, other} for old in below)
        case "crushes":
            return (shipper, top) == (named, other)
        case "fragile":
            return top == named != shipper
        case "heavy":
            return shipper == named and len(below) >= rule["count"]
        case "urgent":
            return any(old["shipper"] == named and old["latest"] < new["latest"] for old in below)
