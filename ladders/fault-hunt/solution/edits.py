"""The edits that the README lists, and what a module charges."""

import re
from typing import NamedTuple

OPPOSITE = {">": ">=", ">=": ">", "<": "<=", "<=": "<", "min": "max", "max": "min"}


class Edit(NamedTuple):
    source: str  # The whole module after the edit.
    functions: list
    function: str
    before: str  # The line up to the edited number or word.
    old: str
    new: str


def edits(source):
    """Give every edit of a module."""
    found, functions = [], re.findall(r"def (\w+)", source)
    for match in re.finditer(r"\d+|[<>]=?|\b(min|max)\b", source):
        head, old, tail = source[: match.start()], match[0], source[match.end() :]
        function, before = functions[head.count("def ") - 1], head.rpartition("\n")[2]
        for new in neighbours(old) if old.isdigit() else [OPPOSITE[old]]:
            found.append(Edit(head + new + tail, functions, function, before, old, new))
    return found


def neighbours(number):
    return [
        f"{number[:place]}{new}{number[place + 1 :]}"
        for place, digit in enumerate(map(int, number))
        for new in (digit - 1, digit + 1)
        if (place == 0) <= new <= 9
    ]


def prices(source):
    """Give the prices of the quantities from 1 to 99."""
    module = {}
    exec(source, module)
    return tuple(map(module["price"], range(1, 100)))
