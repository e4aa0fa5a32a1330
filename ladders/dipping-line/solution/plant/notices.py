"""Reads the foreman's notices. A *group* is the jobs of one customer, or of one metal."""

import re

RULES = {
    "longer": "All {group} jobs need {minutes} more minute(s) in the {bath} bath.",
    "after": "After any {group} job, the {bath} bath must stand empty for {minutes} minute(s), "
    "unless the next job is a {group} job too.",
    "between": "When a {group} job comes directly after a {other} job, the {bath} bath must stand "
    "empty for {minutes} minute(s) between them.",
    "never": "No {group} job may come directly after a {other} job.",
    "out": "Any {group} job may be sent out, at a price of {minutes} minute(s).",
}
CHANGES = {
    "withdrawn": "Notice {number} is withdrawn.",
    "figure": "In notice {number}, the number of minutes is now {minutes}.",
    "moved": "Wherever notice {number} named {old} jobs, read {group} jobs.",
    "cancelled": "Notice {number} was sent in error. Read all the others as if it had never come.",
}


def understand(text):
    for kind, wording in (RULES | CHANGES).items():
        if found := re.fullmatch(re.sub(r"\\{\w+\\}", r"(\\w+)", re.escape(wording)), text):
            values = [int(word) if word.isdigit() else word for word in found.groups()]
            return kind, dict(zip(re.findall(r"{(\w+)}", wording), values, strict=True))
    raise ValueError(text)


def standing(lines):
    """Give the rules that stand after these notices, by number."""
    notices = dict(enumerate((understand(line.partition(". ")[2]) for line in lines), 1))
    errors = {details["number"] for kind, details in notices.values() if kind == "cancelled"}
    rules = {}
    for number, (kind, details) in notices.items():
        if number in errors or kind == "cancelled":
            continue
        if kind in RULES:
            rules[number] = {"kind": kind, **details}
        elif kind == "withdrawn":
            del rules[details["number"]]
        else:
            part = "minutes" if kind == "figure" else "group"
            rules[details["number"]][part] = details[part]
    return rules
