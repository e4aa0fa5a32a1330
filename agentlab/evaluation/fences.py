"""Finds the fenced blocks of a reply in Markdown."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator

_OPENING = re.compile(
    r"(?P<indent>[ \t]*+)(?:[^`~]*[:.] *)?(?P<fence>`{3,}|~{3,}) *(?P<kind>[^`]*)"
)


def blocks_in(reply: str, languages: Container[str]) -> list[str]:
    r"""List the blocks in some languages or in none. One that is never closed runs to the end.

    >>> blocks_in("```sh\nls\n```\nSo:\n  ```Python\n  x = 1\n  ```", ["python"])
    ['x = 1\n']
    """
    return [text for kind, text in _blocks(reply) if not kind or kind in languages]


def _blocks(reply: str) -> Iterator[tuple[str, str]]:
    lines = iter(reply.replace("\r\n", "\n").split("\n"))
    for line in lines:
        if len(line) > 1000 or not (opening := _OPENING.fullmatch(line)):
            continue
        indent, fence, inside = opening["indent"], opening["fence"], []
        for line in lines:
            # A fence that is indented further is part of the code, as in a docstring.
            is_deep = line.removeprefix(indent).startswith(("    ", "\t"))
            if line.rstrip().endswith(fence) and not is_deep and not line.strip().strip(fence[0]):
                break
            inside.append(line.removeprefix(indent) + "\n")
        else:
            # The fence may close the last line of the code.
            inside = ["".join(inside).partition(f"{fence}\n")[0]]
        yield "".join(opening["kind"].lower().split()[:1]), "".join(inside)
