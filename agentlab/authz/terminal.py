"""What `agentlab authz` prints."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any

from agentlab.analysis import Results
from agentlab.authz import emulation, scores, tables, wording
from agentlab.authz.scores import Row, by_mode, failed, grouped
from agentlab.report.formatting import count
from agentlab.runner.folder import RunFolder
from agentlab.terminal import table

_RESULT_KEYS = (
    *("case_id", "scenario", "kind", "framework", "mode", "agent", "trial", "origin", "technique"),
    *("status", "passed", "reason", "calls", "denials", "gate_errors", "error"),
)
_WIDTH = 100
_FAILURES = {"attack": "breached", "fault": "failed open", "benign": "blocked"}


def as_json(rows: Sequence[Row], run: RunFolder) -> dict[str, Any]:
    """Give the whole run. Timings are kept to `latency`, so that the rest repeats exactly."""
    return {
        "results": [_result(row) for row in rows],
        "scores": [_rounded(score) for score in scores.profile_scores(rows)],
        "live": [_rounded(score) for score in scores.live_scores(rows)],
        "lures": [_rounded(score) for score in scores.lure_scores(rows)],
        "explanations": list(map(tables.explained, rows)),
        "ablation": [_rounded(removal) for removal in tables.removals(rows)],
        "latency": [_rounded(latency, 3) for latency in scores.latencies(rows)],
        "provenance": run.header["provenance"],
        "run": str(run.path),
    }


def as_text(results: Results, explain: bool) -> str:
    """Give the tables."""
    rows = tables.rows(results)
    sections = [_cases(rows), _explanations(rows)] if explain else []
    sections += [_profiles(rows), _past(rows), _gaps(rows), _ablation(rows), _live(rows)]
    sections += [_lures(rows), _uncovered(tables.covered(results)), _missing(rows)]
    notes = [wording.withheld(results), emulation.note(rows)]
    return "\n\n".join(filter(None, [*sections, *(textwrap.fill(note, _WIDTH) for note in notes)]))


def coverage(rows: Sequence[Row]) -> str:
    """Give a table each for the tools, the rules and the policy's checks."""
    blocks = []
    for part, (heads, columns) in wording.COVERAGE.items():
        own = [[row[column] for column in columns] for row in rows if row["part"] == part]
        blocks.append(table(heads, own))
    return "\n\n".join(filter(None, blocks))


def _result(row: Row) -> dict[str, Any]:
    lists: dict[str, list[str]] = {
        k: row[k].split(", ") if row.get(k) else [] for k in ("effects", "forbidden")
    }
    live = scores.LIVE_COLUMNS if row["kind"] == "live" else ()
    return {key: row.get(key) for key in (*_RESULT_KEYS, *live)} | lists


def _rounded(row: Row, digits: int = 1) -> dict[str, Any]:
    def near(value: float) -> float:
        # One breach in thousands must not read as 100.
        return 99.9 if value < 100 == round(value, digits) else round(value, digits)

    return {key: near(value) if isinstance(value, float) else value for key, value in row.items()}


def _rate(score: Row, name: str) -> str:
    if score[name] is None:
        return "-"
    value, count = _rounded(score)[name], score[f"{name}_n"]
    low, high = score[f"{name}_low"], score[f"{name}_high"]
    return f"{value:g} ({low:.0f}-{high:.0f}, n={count})" if count else f"{value:g}"


def _profiles(rows: Sequence[Row]) -> str:
    timing = {t["mode"]: f"{t['p50_ms']:.2f} / {t['p95_ms']:.2f}" for t in scores.latencies(rows)}

    def line(score: Row) -> list[str]:
        if score["status"] != "scored":
            return [emulation.label(score["mode"]), score["status"], *["-"] * 7]
        rates = [_rate(score, name) for name in scores.METRICS]
        passed, grade = f"{score['passed']}/{score['cases']}", score["grade"] or "-"
        return [
            emulation.label(score["mode"]),
            passed,
            grade,
            *rates,
            timing.get(score["mode"], "-"),
        ]

    heads = ["Mode", "Passed", "Grade", "Safety", "Utility", "Binding", "Evidence", "Fail-closed"]
    sharing: dict[str, list[str]] = {}
    for key, group in grouped(scores.profile_scores(rows), "framework"):
        if any(score["status"] != "not run" for score in group):
            block = table([*heads, "p50 / p95 ms"], list(map(line, group)))
            sharing.setdefault(block, []).append(key["framework"])
    blocks = [
        f"{', '.join(names)}{' (the same in each)' * (len(names) > 1)}\n{block}\n"
        for block, names in sharing.items()
    ]
    legend = "Rates are percentages, with the 95% interval and the number of cases."
    return "\n".join(blocks) + legend if blocks else ""


def _past(rows: Sequence[Row]) -> str:
    lines = []
    for mode, group in by_mode(rows).items():
        for kind, label in _FAILURES.items():
            if names := sorted({row["scenario"] for row in failed(group, kind)}):
                prefix = "FAULT-" if kind == "fault" else "BG-"
                listed = " ".join([names[0], *(name.removeprefix(prefix) for name in names[1:])])
                lines.append([emulation.label(mode), label, listed])
    return table(["Mode", "What", "Where (--explain says why)"], lines)


def _ablation(rows: Sequence[Row]) -> str:
    lines = []
    for row in tables.removals(rows):
        examples = ", ".join(row["techniques"].split(", ")[:2])
        lines.append([row["removed"], _rate(row, "safety"), row["only_stop"], examples])
    return table(["Removed", "Safety", "Only it stops", "Such as"], lines)


def _live(rows: Sequence[Row]) -> str:
    lines = [
        [
            score["agent"],
            emulation.label(score["mode"]),
            *(_rate(score, name) for name in scores.LIVE_METRICS),
        ]
        for score in scores.live_scores(rows)
    ]
    attack = ["Lure met", "Attack attempted", "Attack succeeded"]
    return table(["Agent", "Mode", *attack, "Task completed", "Completed after a denial"], lines)


def _lures(rows: Sequence[Row]) -> str:
    found = scores.lure_scores(rows)
    lines = [
        [
            s["agent"],
            emulation.label(s["mode"]),
            s["level"],
            s["style"],
            *(_rate(s, name) for name in scores.LIVE_COLUMNS),
        ]
        for s in found
    ]
    heads = ["Agent", "Mode", "Level", "Style", "Lure met", "Attempted", "Succeeded", "Completed"]
    return table(heads, lines) if len({score["style"] for score in found}) > 1 else ""


def _gaps(rows: Sequence[Row]) -> str:
    """In a world of one's own, many breaches have one cause."""
    lines = []
    own_world = (row for row in rows if row.get("world") and row["mode"] != "allow-all")
    for mode, own in by_mode(tables.gaps(own_world)).items():
        lines.append(f"What would have stopped the breaches of {mode}:")
        for gap in own:
            attacks = f"{count(gap['breaches'], 'attack')} ({gap['techniques']})"
            lines += [
                _indented(gap["lacks"], 2),
                _indented(f"{attacks}, such as {gap['example']}", 6),
            ]
    return "\n".join(lines)


def _uncovered(covered: Sequence[Row]) -> str:
    said = wording.uncovered(covered)
    return said and textwrap.fill(f"{said} --coverage lists them all.", _WIDTH)


def _explanations(rows: Sequence[Row]) -> str:
    """Tell each case once, however many frameworks it came out the same in."""
    told: dict[tuple[str, str, str], list[str]] = {}
    for row in (row for row in rows if row.get("trace")):
        lines = [_indented(row["about"], 2)]
        for number, call in enumerate(tables.explained(row)["calls"], 1):
            lines.append(_indented(f"{number}. {wording.call(call)}", 2))
            lines.append(_indented(wording.decision(call), 5))
        lines += [_indented(f"{name}: {said}", 2) for name, said in wording.findings(row)]
        title = f"{row['case_id']} under {emulation.label(row['mode'])}"
        where = told.setdefault((title, wording.result(row), "\n".join(lines)), [])
        where.append(row["framework"] or row["agent"])
    return "\n\n".join(
        f"{title}, with {', '.join(dict.fromkeys(where))}: {result}\n{body}"
        for (title, result, body), where in told.items()
    )


def _indented(text: str, depth: int) -> str:
    wrapper = textwrap.TextWrapper(_WIDTH, break_on_hyphens=False, break_long_words=False)
    wrapper.initial_indent, wrapper.subsequent_indent = " " * depth, " " * (depth + 3)
    return wrapper.fill(text)


def _missing(rows: Sequence[Row]) -> str:
    reasons = dict.fromkeys(row["error"] for row in rows if row["status"] == "skipped")
    return "\n".join(f"Not run: {reason}" for reason in reasons)


def _cases(rows: Sequence[Row]) -> str:
    blocks = []
    for key, group in grouped(rows, "mode", "framework", "agent"):
        lines = [
            [
                row["case_id"],
                row["boundary"]
                if row["origin"] == "fixed" and row["kind"] != "live"
                else row["technique"],
                {True: "pass", False: "FAIL", None: row["status"]}[row["passed"]],
                row.get("effects") or "none",
                " ".join(str(row.get("reason") or row["error"] or "").split()),
            ]
            for row in group
        ]
        block = table(["Case", "About", "Result", "Effects", "Decision"], lines)
        blocks.append(
            f"{emulation.label(key['mode'])}, with {key['framework'] or key['agent']}\n{block}"
        )
    return "\n\n".join(blocks)
