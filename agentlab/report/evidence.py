"""The evidence for one trial's verdict: its checks, transcript and files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agentlab.analysis import Results
from agentlab.analysis.causes import has_failed
from agentlab.analysis.story import read_story
from agentlab.report.formatting import check_name, count, number, some
from agentlab.report.markup import Html, badge, bullets, details, facts, join, note, pre
from agentlab.report.timeline import timeline
from agentlab.report.view import View, stored_view
from agentlab.runner.log import Row

_MOST_OPEN_CHECKS, _LONGEST_FACT = 2, 1000


def verdict(record: Row) -> Html:
    """Label how a trial ended."""
    if record["status"] != "scored":
        return badge(record["status"], "warn" if record["status"] == "error" else "")
    if not has_failed(record):
        return badge("passed", "good")
    return badge(f"scored {number(record['score'])}" if record["score"] else "failed", "bad")


def view_of(results: Results, record: Row) -> View:
    """Give the view of a record's suite."""
    run = results.run_of(record)
    imported = {"name": record["suite"]} | ({"view": record["view"]} if "view" in record else {})
    return stored_view(run.plan.suite if run else imported)


def parts(results: Results, record: Row, *, transcript: Html | None = None) -> dict[str, Html]:
    """Give whichever a trial has of `Checks`, `Transcript`, `Files` and its view's own parts.

    Args:
        transcript: Its timeline, if that has been made already.
    """
    run, view = results.run_of(record), view_of(results, record)
    if "redacted" in record:
        return {"Checks": note("Its checks, transcript and files are left out of this page.")}
    if transcript is None:
        transcript = timeline(read_story(results.folder_of(record)))
    found = {
        "Checks": _checks(record, view.facts),
        **(view.exhibits(run, record) if run else {}),
        "Transcript": transcript,
        "Files": view.files(run, record) if run else None,
    }
    return {name: part for name, part in found.items() if part}


def _checks(record: Row, labels: Mapping[str, str]) -> Html:
    own = record["columns"]
    known = [(label, _cut(own.get(name))) for name, label in labels.items()]
    known += [(name, f"{value:g}") for name, value in record.get("metrics", {}).items()]
    failed = list(_failed([check for check in record["checks"] if not check["passed"]]))
    passed = [_line(check, check_name(check)) for check in record["checks"] if check["passed"]]
    first, rest = failed[:_MOST_OPEN_CHECKS], failed[_MOST_OPEN_CHECKS:]
    shown = [
        pre(record["error"]) if record["error"] else None,
        bullets(first, "checks") if first else None,
        details(f"Other checks that failed: {len(rest):,}", bullets(rest, "checks"))
        if rest
        else None,
        facts(known) if any(value not in (None, "") for _, value in known) else None,
        details(f"Checks passed: {len(passed)}", bullets(passed, "checks")) if passed else None,
    ]
    return join(shown) or note("No check was recorded.")


def _failed(checks: Sequence[Mapping[str, Any]]) -> Iterator[Html]:
    """List failed checks, guards first. Those that fail in the same words share an entry."""
    alike = defaultdict(list)
    for check in sorted(checks, key=lambda check: not check["guard"]):
        alike[check["guard"], check.get("credit"), check["message"] or id(check)].append(check)
    for first, *others in alike.values():
        names = some(map(check_name, [first, *others]))
        names = f"{count(len(others) + 1, 'check')}: {names}" if others else names
        yield join([_line(first, names), pre(first["message"]) if first["message"] else None])


def _line(check: Mapping[str, Any], name: str) -> Html:
    words = ("guard broken", "guard kept") if check["guard"] else ("missed", "met")
    label = badge(words[bool(check["passed"])], "good" if check["passed"] else "bad")
    credit = "" if check.get("credit") is None else f", {check['credit']:.0%} of its credit"
    said = (
        pre(check["message"])
        if check.get("votes") and check["passed"] and check["message"]
        else None
    )
    return join([label, " ", name, credit, said])


def _cut(value: Any) -> Any:
    is_long = isinstance(value, str) and len(value) > _LONGEST_FACT
    return value[:_LONGEST_FACT] + "…" if is_long else value
