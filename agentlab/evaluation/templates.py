"""Fills a sample's columns into a text."""

from __future__ import annotations

import json
import re
from typing import Any

from agentlab.core.errors import InputError, unknown
from agentlab.evaluation.samples import Sample

_BRACES = re.compile(r"\{\{([^{}\n]*)\}\}|\{([^{}\n]+)\}")
_WORDS = re.compile(r"\w[\w -]*")
# As str.format would take it: {a.b}, {a[0]}, {a!r} or {a:.2f}.
_PART_OF = re.compile(r"(\w+)(?:[.\[!:]\S+)")


def columns_in(template: str, sample: Sample) -> list[str]:
    """List the columns that a template names."""
    return [name for _, name in _BRACES.findall(template) if name and _is_slot(name, sample)]


def filled(template: str, sample: Sample) -> str:
    r"""Put in each {column}. Other braces stay, and {{word}} stands for {word}.

    >>> print(filled(r'{q} Use \boxed{} or {"n": 1}, not {{n}}.', Sample({"Q": "Why {q}?"})))
    Why {q}? Use \boxed{} or {"n": 1}, not {n}.
    """

    def text(slot: re.Match[str]) -> str:
        if not _is_slot(slot[1] or slot[2] or "", sample):
            return "{}" if slot[0] == "{{}}" else slot[0]
        if not slot[2]:
            return f"{{{slot[1]}}}"
        value = cell(sample, slot[2], f" For the text itself, write {{{slot[0]}}}.")
        if value is None:
            raise InputError(f"{sample.place}: the column {slot[2]!r} has no value.")
        is_nested = isinstance(value, list | dict)
        return json.dumps(value, ensure_ascii=False, default=str) if is_nested else str(value)

    return _BRACES.sub(text, template)


def cell(sample: Sample, column: str, hint: str = "") -> Any:
    """Give a column's value, or name the columns that there are."""
    if column not in sample:
        raise InputError(f"{unknown('column', column, sample, sample.place)}{hint}")
    return sample[column]


def _is_slot(inside: str, sample: Sample) -> bool:
    """Tell whether what stands in braces is meant for a column, even if there is none such."""
    part = _PART_OF.fullmatch(inside)
    return bool(_WORDS.fullmatch(inside) or inside in sample or (part and part[1] in sample))
