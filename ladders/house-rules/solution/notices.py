"""The office's notices. Each is a tuple of its month, its kind and its figures."""

import re

WORDING = {
    "hold": "At desks {} to {}, hold back every claim for an amount from {} to {}.",
    "raise": "The limits of desks {} to {} are raised by {}.",
    "lower": "The limits of desks {} to {} are lowered by {}.",
    "suspend": "Notice {} is suspended for this month only.",
    "withdraw": "Notice {} is withdrawn.",
    "restore": "Notice {}, which was withdrawn, is in force again.",
}


def written(notices, month):
    return "".join(
        f"Notice {number}: {WORDING[kind].format(*figures)}\n"
        for number, (when, kind, *figures) in notices.items()
        if when == month
    )


def parsed(text, month):
    kinds = {wording: kind for kind, wording in WORDING.items()}
    return {
        int(number): (month, kinds[re.sub(r"\d+", "{}", line)], *map(int, re.findall(r"\d+", line)))
        for number, line in re.findall(r"Notice (\d+): (.*)", text)
    }


def in_force(notices, month):
    """Give the holds and changes of limit that apply in a month, by number."""
    rules, off = {}, set()
    for number, (when, kind, *figures) in notices.items():
        if when > month:
            break
        if kind == "withdraw" or (kind == "suspend" and when == month):
            off.add(figures[0])
        elif kind == "restore":
            off.discard(figures[0])
        elif kind != "suspend":
            rules[number] = kind, *figures
    return {number: rule for number, rule in rules.items() if number not in off}


def at_desk(rules, wanted, desk):
    return [rest for kind, a, b, *rest in rules.values() if kind == wanted and a <= desk <= b]


def is_held(rules, desk, amount):
    return any(low <= amount <= high for low, high in at_desk(rules, "hold", desk))


def rise(rules, desk):
    up, down = (sum(by for (by,) in at_desk(rules, kind, desk)) for kind in ("raise", "lower"))
    return up - down
