"""Puts a named metric in the place of the score, so that every statistic and report takes it."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from agentlab.core.errors import InputError, choose
from agentlab.core.records import FINISHED, SCORE_FROM, Status
from agentlab.runner.log import Row

MIXED = "The scores are not all of one metric"


def names_in(records: Iterable[Row]) -> list[str]:
    """List the metrics of the finished trials."""
    finished = (record for record in records if record["status"] in FINISHED)
    return list(dict.fromkeys(name for record in finished for name in record.get("metrics", ())))


def rescored(
    records: Sequence[Row],
    metric: str,
    max_score: float | None,
    missing: float | None,
    logs: Container[str],
) -> tuple[list[Row], str, list[str]]:
    """Do the work of `Results.scored_by`. Give the records, the metric's name and the doubts."""
    if not (names := names_in(records)):
        raise InputError(f"These results have no metrics, so none is called {metric!r}.")
    name = metric if metric in names else choose("metric", metric, names)
    if max_score is not None and not 0 < max_score < math.inf:
        raise InputError(f"max_score must be a positive number, not {max_score!r}.")
    changed, highest = [], defaultdict[str, float](float)
    for record in records:
        full = max_score or (1 if record["run_id"] in logs else 100)
        verdict: Row = {"columns": {**record["columns"], SCORE_FROM: name}}
        if record["status"] in FINISHED:
            value = record.get("metrics", {}).get(name, missing)
            verdict |= _verdict(record, name, value, full)
            if value and full > 1:
                highest[record["run_id"]] = max(highest[record["run_id"]], value)
        changed.append(record | verdict)
    doubts = [
        f"In {run}, {name} is read as out of {max_score or 100:g}, but no value is above 1. "
        "For a share, set max_score (--max-score) to 1."
        for run, value in highest.items()
        if value <= 1
    ]
    return changed, name, [*doubts, *_gaps(changed, name)]


def mixtures(records: Iterable[Row]) -> Iterator[str]:
    """Say where the scores of one suite come from different metrics, so that no mean is of any."""
    scored = (r for r in records if SCORE_FROM in r["columns"] and r["score"] is not None)
    counts = Counter((record["suite"], record["columns"][SCORE_FROM]) for record in scored)
    for suite in dict.fromkeys(suite for suite, _ in counts):
        own = [f"{name} ({n:,})" for (of, name), n in counts.items() if of == suite]
        if own[1:]:
            yield (
                f"{MIXED}: the trials of {suite} begin with {' or '.join(own)}. Choose one, with "
                "results.scored_by(...) or --metric."
            )


def _verdict(record: Row, name: str, value: float | None, full: float) -> Row:
    if value is None:
        return {"status": Status.UNSCORED.value, "score": None, "passed": None}
    if not 0 <= value <= full:
        mend = "Set max_score (--max-score) to its full marks." if value > 0 else ""
        raise InputError(
            f"{name} is {value:g} for {record['agent']} on {record['task_id']}, outside 0 to "
            f"{full:g}. {mend or 'results.metrics has it on its own scale.'}"
        )
    score = value if full == 100 else round(value / full * 100, 12)
    return {"status": Status.SCORED.value, "score": score, "passed": value == full}


def _gaps(records: Sequence[Row], name: str) -> Iterator[str]:
    finished = Counter(record["agent"] for record in records if record["status"] in FINISHED)
    lacking = Counter(record["agent"] for record in records if record["status"] == Status.UNSCORED)
    if lacking:
        who = ", ".join(f"{agent} ({n:,} of {finished[agent]:,})" for agent, n in lacking.items())
        yield (
            f"Some finished trials have no {name}, and its means leave them out: {who}. "
            f"To count them as 0, use results.scored_by({name!r}, missing=0)."
        )
