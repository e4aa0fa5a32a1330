"""The edits that the README lists, and what a module charges."""

import re

OPPOSITE = {">": ">=", ">=": ">", "<": "<=", "<=": "<", "min": "max", "max": "min"}


def edited(source):
    """Give every source that is one edit away."""
    sources = []
    for match in re.finditer(r"\d|[<>]=?|\b(min|max)\b", source):
        before, old, after = source[: match.start()], match[0], source[match.end() :]
        if old.isdigit():
            lowest = 0 if before[-1].isdigit() else 1
            choices = [digit for digit in (int(old) - 1, int(old) + 1) if lowest <= digit <= 9]
        else:
            choices = [OPPOSITE[old]]
        sources += [f"{before}{new}{after}" for new in choices]
    return sources


def prices(source):
    """Give the prices of the quantities from 1 to 99."""
    module = {}
    exec(source, module)
    return tuple(map(module["price"], range(1, 100)))
