"""Writes JUnit XML, which CI servers show as a list of tests."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

_LONGEST_LINE, _LONGEST_TEXT = 300, 4000
# What XML can't hold, even as a reference, and what a terminal would obey.
_UNFIT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_COUNTS = {"failure": "failures", "error": "errors", "skipped": "skipped"}
Ending = Literal["passed", "failure", "error", "skipped"]


@dataclass(frozen=True)
class Case:
    """One test of the list.

    Attributes:
        group: Cases that share it form a `testsuite`.
        message: One line on why it did not pass. `text` has the rest.
    """

    group: str
    name: str
    ending: Ending
    message: str = ""
    text: str = ""
    seconds: float = 0


def junit_xml(cases: Iterable[Case]) -> bytes:
    """Give the file's contents. It has only those attributes that Jenkins's schema allows."""
    groups = defaultdict(list)
    for case in cases:
        groups[case.group].append(case)
    totals = _counts([case for own in groups.values() for case in own])
    del totals["skipped"]
    root = ElementTree.Element("testsuites", totals, name="agentlab")
    for group, own in groups.items():
        suite = ElementTree.SubElement(root, "testsuite", {"name": _fit(group), **_counts(own)})
        suite.extend(map(_element, own))
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return content + b"\n"


def _element(case: Case) -> ElementTree.Element:
    names = {"classname": _fit(case.group), "name": _fit(case.name)}
    element = ElementTree.Element("testcase", names, time=f"{case.seconds:.3f}")
    text = _fit(case.text[:_LONGEST_TEXT] + "…" * (len(case.text) > _LONGEST_TEXT))
    if case.ending != "passed":
        line = _fit(case.message[:_LONGEST_LINE] + "…" * (len(case.message) > _LONGEST_LINE))
        ElementTree.SubElement(element, case.ending, message=line).text = text
    elif text:
        ElementTree.SubElement(element, "system-out").text = text
    return element


def _counts(cases: list[Case]) -> dict[str, str]:
    endings = Counter[str](case.ending for case in cases)
    counts = {name: str(endings[ending]) for ending, name in _COUNTS.items()}
    return {"tests": str(len(cases)), **counts, "time": f"{sum(c.seconds for c in cases):.3f}"}


def _fit(text: str) -> str:
    return _UNFIT.sub(lambda found: ascii(found[0])[1:-1], text)
