"""Takes out of records whatever quotes an agent or a hidden check, for a page to be published."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence

from agentlab.analysis.causes import CAUSES, Diagnoser, Diagnosis
from agentlab.analysis.design import Design
from agentlab.core.records import SCORE_FROM
from agentlab.runner.folder import RunFolder
from agentlab.runner.log import Row
from agentlab.runner.plan import Plan

# Set in a kernel whose page is to be redacted. Whatever it loads or runs is then redacted at once,
# so that no section of any suite, and no cell of a user's own, can show what is to be left out.
REDACT_VARIABLE = "AGENTLAB_REDACT"
LEFT_OUT = "[left out]"
# The labels that an imported log or table keeps. Its other texts may hold anything.
_LABELS = ("name", "challenge", "dimension", "category", "difficulty", "dataset")
Labels = Collection[tuple[str, str]]


def is_redacting() -> bool:
    """Tell whether this process makes a redacted page."""
    return bool(os.environ.get(REDACT_VARIABLE))


def redacted(
    records: Sequence[Row],
    diagnosis: Diagnoser,
    runs: Sequence[RunFolder],
    designs: Mapping[str, Design],
) -> list[Row]:
    """Give records with their figures, causes and flags, and with no other text than labels."""
    planned = {run.run_id: _labels_of(run.plan) for run in runs}
    return [
        _without_text(r, diagnosis(r), planned.get(r["run_id"]), designs[r["suite"]])
        for r in records
    ]


def _labels_of(plan: Plan) -> Labels:
    """Give the cells that were settled before any agent ran. An outcome may replace one."""
    owners = [*(task.columns for task in plan.tasks), *(a.get("labels", {}) for a in plan.agents)]
    return {(name, str(value)) for own in owners for name, value in own.items()}


def _without_text(record: Row, found: Diagnosis, planned: Labels | None, design: Design) -> Row:
    public = {SCORE_FROM, *design.public_columns, *(_LABELS if planned is None else ())}
    columns = {
        name: value
        if _is_plain(value) or name in public or (name, str(value)) in (planned or ())
        else LEFT_OUT
        for name, value in record["columns"].items()
    }
    checks = [
        check | {"name": f"check {number}", "message": ""}
        for number, check in enumerate(record["checks"], 1)
    ]
    signs = None if found.signs is None else dict.fromkeys(found.signs, LEFT_OUT)
    # A skipped trial never met its agent or its checks, and its reason says what to install.
    error = record["error"] and (record["error"] if record["status"] == "skipped" else LEFT_OUT)
    kept = {"columns": columns, "checks": checks, "signs": signs, "error": error}
    return record | kept | {"redacted": {"cause": found.cause}}


def _is_plain(value: object) -> bool:
    return value is None or isinstance(value, int | float) or value in ("", *CAUSES)
