"""Sums up trial records under OpenGym's JSON keys, with a diagnosis drawn from failed checks."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from agentlab.challenges.categories import DIMENSIONS
from agentlab.core.records import Status
from agentlab.report.formatting import check_name
from agentlab.runner.log import Row

_DESCRIBED = ("challenge", "name", "difficulty", "category", "dimension")


def grouped(records: Sequence[Row], key: Callable[[Row], Any]) -> dict[Any, list[Row]]:
    """Group records, in the order in which each group first appears."""
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return dict(groups)


def by_dimension(records: Sequence[Row]) -> dict[str, list[Row]]:
    """Group records by dimension, in the usual order."""
    groups = grouped(records, lambda record: record["columns"]["dimension"])
    return {name: groups[name] for name in DIMENSIONS if name in groups}


def task_means(records: Sequence[Row]) -> list[float]:
    """Average the scored repeats of each task."""
    tasks = grouped(_scored(records), lambda record: record["task_id"])
    return [fmean(record["score"] for record in repeats) for repeats in tasks.values()]


def scorecard(records: Sequence[Row]) -> dict[str, Any]:
    """Give the JSON of `score` and `run`. Several agents or modes are pooled, and also listed."""
    entrants = grouped(records, lambda record: (record["agent"], record["mode"]))
    apart = [{"agent": a, "mode": m, **_totals(rows)} for (a, m), rows in entrants.items()]
    return {**_totals(records), "agents": apart, "details": [_detail(r) for r in records]}


def diagnosis(records: Sequence[Row]) -> list[str]:
    """Say, for each dimension that lost points, what its checks show."""
    findings = []
    for dimension, rows in by_dimension(_scored(records)).items():
        if failed := [row for row in rows if not row["passed"]]:
            headline = f"{dimension}: {len(failed)} of {len(rows)} trials failed."
            findings.append(" ".join([headline, *_causes(failed)]))
    return findings


def _causes(failed: Sequence[Row]) -> list[str]:
    def some(rows: Sequence[Row]) -> str:
        ids = list(dict.fromkeys(row["task_id"] for row in rows))
        return ", ".join(ids[:5]) + (f" and {len(ids) - 5} more" if len(ids) > 5 else "")

    causes = []
    for limit, rows in grouped(failed, lambda row: row["limit_hit"]).items():
        if limit:
            causes.append(f"The agent reached the {limit} limit in {some(rows)}.")
    if crashed := [row for row in failed if row["agent_exit"] and not row["limit_hit"]]:
        causes.append(f"It exited with an error in {some(crashed)}.")
    if idle := [row for row in failed if not any(c["passed"] for c in _checks(row, guard=False))]:
        causes.append(f"It met no goal in {some(idle)}.")
    for guard, opening in ((True, "Guards broken"), (False, "Goals missed")):
        missed = Counter(
            f"{check_name(check)} ({row['task_id']})"
            for row in failed
            for check in [c for c in _checks(row, guard) if not c["passed"]][:1]
        )
        if missed:
            causes.append(f"{opening} include: {'; '.join(n for n, _ in missed.most_common(3))}.")
    return causes


def _checks(row: Row, guard: bool) -> list[dict[str, Any]]:
    return [check for check in row["checks"] if check["guard"] == guard]


def _scored(records: Sequence[Row]) -> list[Row]:
    return [record for record in records if record["status"] == Status.SCORED]


def _mean(records: Sequence[Row]) -> int | None:
    return round(fmean(means)) if (means := task_means(records)) else None


def _totals(records: Sequence[Row]) -> dict[str, Any]:
    scored = _scored(records)
    failed = [record for record in scored if not record["passed"]]
    categories = grouped(scored, lambda record: record["columns"]["category"])
    statuses = Counter(record["status"] for record in records)
    return {
        "total_score": _mean(scored),
        "challenges_attempted": len(scored),
        "passed": len(scored) - len(failed),
        "failed": len(failed),
        "planned": len(records),
        "errors": statuses[Status.ERROR],
        "skipped": statuses[Status.SKIPPED],
        "isolated": all(record["isolated"] for record in records),
        "by_dimension": {name: _mean(rows) for name, rows in by_dimension(scored).items()},
        "by_category": {name: _mean(rows) for name, rows in sorted(categories.items())},
        "failures": {
            dimension: [
                {key: _detail(row)[key] for key in ("challenge", "name", "failed_tests")}
                for row in rows
            ]
            for dimension, rows in by_dimension(failed).items()
        },
        "suggestions": diagnosis(scored),
    }


def _detail(record: Row) -> dict[str, Any]:
    checks = record["checks"]
    detail = {
        **{key: record["columns"][key] for key in _DESCRIBED},
        "passed": bool(record["passed"]),
        "tests_passed": sum(check["passed"] for check in checks),
        "tests_total": len(checks),
        "score": record["score"],
        "id": record["task_id"],
        **{key: record[key] for key in ("agent", "mode", "trial", "seed", "status", "limit_hit")},
        "duration_seconds": record["duration_s"],
    }
    if record["status"] != Status.SCORED:
        detail["error"] = record["error"] or f"The trial is {record['status']}."
    elif not record["passed"]:
        detail["failed_tests"] = failed = [check for check in checks if not check["passed"]]
        detail["output"] = "\n".join(f"{c['name']}: {c['message']}" for c in failed)[-500:]
    return detail
