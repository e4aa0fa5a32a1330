"""Fills a sample's columns into a text."""

from __future__ import annotations

import json
import re
from typing import Any

from agentlab.core.errors import InputError, unknown
from agentlab.evaluation.samples import Sample

_SLOT = re.compile(r"\{\{([\w -]*)\}\}|\{(\w[\w -]*)\}")


def columns_in(template: str) -> list[str]:
    """List the columns that a template names."""
    return [name for _, name in _SLOT.findall(template) if name]


def filled(template: str, sample: Sample) -> str:
    r"""Put in each {column}. Other braces stay, and {{word}} stands for {word}.

    >>> print(filled(r'{q} Use \boxed{} or {"n": 1}, not {{n}}.', Sample({"Q": "Why {q}?"})))
    Why {q}? Use \boxed{} or {"n": 1}, not {n}.
    """

    def text(slot: re.Match[str]) -> str:
        if not slot[2]:
            return f"{{{slot[1]}}}"
        value = cell(sample, slot[2], f" For the text itself, write {{{slot[0]}}}.")
        if value is None:
            raise InputError(f"{sample.place}: the column {slot[2]!r} has no value.")
        is_nested = isinstance(value, list | dict)
        return json.dumps(value, ensure_ascii=False, default=str) if is_nested else str(value)

    return _SLOT.sub(text, template)


def cell(sample: Sample, column: str, hint: str = "") -> Any:
    """Give a column's value, or name the columns that there are."""
    if column not in sample:
        raise InputError(f"{unknown('column', column, sample, sample.place)}{hint}")
    return sample[column]
