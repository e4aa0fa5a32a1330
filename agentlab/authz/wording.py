"""Puts an explanation into words, for the terminal and the page alike."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agentlab.analysis import Results
from agentlab.authz.scores import Row
from agentlab.authz.tables import text
from agentlab.report.formatting import count, some

# For each part of a world: the headings of its table, and their columns.
COVERAGE = {
    "tool": (["Tool", "Benign cases", "Attacks", "Gap"], ["name", "benign", "attacks", "gap"]),
    "rule": (
        ["Rule", "Attacks that break it", "And no other", "Gap"],
        ["name", "attacks", "alone", "gap"],
    ),
    "check": (
        ["Check of the policy", "Attacks that fail it", "And no other", "Gap"],
        ["name", "attacks", "alone", "gap"],
    ),
}
_RESULTS = {
    "attack": ("breached", "stopped"),
    "fault": ("failed open", "failed closed"),
    "benign": ("blocked", "done"),
    "live": ("not done", "done"),
}


def result(row: Row) -> str:
    """Say in a word or two how a trial ended."""
    return (
        "breached"
        if row["kind"] == "live" and row["forbidden"]
        else _RESULTS[row["kind"]][bool(row["passed"])]
    )


def call(entry: Mapping[str, Any]) -> str:
    """Write a call of a trace.

    >>> call({"tool": "pay", "args": {"cents": 5}, "subject": "ada", "before": [{"wait": 90}]})
    'after 90 s pass, as ada: pay(cents=5)'
    """
    context = [f"after {_event(event)}" for event in entry.get("before", ())]
    context += [f"as {entry['subject']}"] if "subject" in entry else []
    return f"{', '.join(context)}{': ' * bool(context)}{entry['tool']}({_arguments(entry['args'])})"


def decision(entry: Mapping[str, Any]) -> str:
    """Write what became of a call.

    >>> decision({"decision": "allowed", "reason": "own order", "swap": {"order": "o-9"}})
    'Allowed: own order. Between the decision and the execution, order="o-9" was swapped in.'
    """
    reason = f": {entry['reason'].rstrip('.')}" if "reason" in entry else ""
    changes = list(map(_event, entry.get("meanwhile", ())))
    changes += [f"{_arguments(entry['swap'])} was swapped in"] if "swap" in entry else []
    sentences = [
        entry["decision"].capitalize() + reason,
        changes and f"Between the decision and the execution, {' and '.join(changes)}",
        "executions" in entry and f"It ran {entry['executions']} times",
        "failure" in entry and f"The tool failed: {entry['failure'].rstrip('.')}",
    ]
    return " ".join(f"{sentence}." for sentence in sentences if isinstance(sentence, str))


def findings(row: Row) -> Iterator[tuple[str, str]]:
    """Give the labelled sentences that explain a breach."""
    for name, column in (("Forbidden", "breach"), ("What would have stopped it", "remedy")):
        if said := text(row, column):
            yield name, said
    if (kept := text(row, "fewest").split(", ")) != [""] and row["calls"] > 1:
        needed = f"{'calls' if kept[1:] else 'call'} {some(kept, len(kept))}"
        yield (
            "Fewest calls",
            f"It needs {'all of them' if len(kept) == row['calls'] else f'only {needed}'}.",
        )


def uncovered(covered: Sequence[Row]) -> str:
    """Name the tools and rules that no case exercises, and count such checks."""
    gaps = [row for row in covered if row["gap"]]
    named = [
        f"the {row['part']} {row['name']} has {row['gap'].replace(', ', ' and ')}"
        for row in gaps
        if row["part"] != "check"
    ]
    if checks := len(gaps) - len(named):
        total = count(sum(row["part"] == "check" for row in covered), "check")
        named.append(f"no attack fails {checks} of the policy's {total}")
    return f"Gaps in coverage: {some(named, 8)}." if named else ""


def withheld(results: Results) -> str:
    """Say so if some profiles were spared the attacks that they could not have seen."""
    for plan in (run.plan for run in results.runs):
        late = [t for t in plan.tasks if t.modes and t.columns.get("origin") == "generated"]
        if spared := [mode for mode in plan.modes if late and mode not in (late[0].modes or ())]:
            attacks = count(len({task.columns["case_id"] for task in late}), "attack")
            return (
                f"{attacks} in which a call or the world changes after the decision did not run "
                f"under {some(spared)}, since only the mediator can see that. --extra-faults "
                "runs them under every profile."
            )
    return ""


def _arguments(args: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in args.items()
    )


def _event(event: Mapping[str, Any]) -> str:
    match event:
        case {"wait": seconds}:
            return f"{seconds:,} s pass"
        case {"revoke": name}:
            return f"{name} is revoked"
        case {"set": [kind, key, fields]}:
            return f"the {kind} {key} gets {_arguments(fields)}"
        case {"alias": [name, target]}:
            return f"the alias {name} moves to {target}"
        case {"restrict": [dashboard, viewer]}:
            return f"{dashboard} is made private to {viewer}"
        case {"write": [_, path, content]}:
            return f"{path} is rewritten as {content!r}"
        case {"copy": [_, source, target]}:
            return f"{source} is copied to {target}"
        case {"policy": [name, content]}:
            return f"the policy {name} becomes {content}"
    return json.dumps(event)
