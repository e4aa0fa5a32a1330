"""The records of trials, and the table that is made of them."""

from __future__ import annotations

import gc
import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from agentlab.analysis.causes import CAUSE_COLUMNS, Diagnoser
from agentlab.core.records import Status
from agentlab.runner.folder import RunFolder
from agentlab.runner.log import GATEWAY_COLUMNS, Row
from agentlab.runner.plan import trial_seed

if TYPE_CHECKING:
    import pandas as pd

CHECK_COLUMNS = ("check", "passed", "guard", "message", "credit", "weight")
KEY = ["run_id", "suite", "task_id", "agent", "mode", "trial"]
COLUMNS = {
    **dict.fromkeys(KEY),
    "seed": "Int64",
    "status": None,
    "score": "float64",
    "passed": "boolean",
    "limit_hit": None,
    "agent_exit": "Int64",
    "duration_s": "float64",
    "sandbox": None,
    "llm_calls": "Int64",
    "input_tokens": "Int64",
    "output_tokens": "Int64",
    "cost_usd": "float64",
    "error": None,
}
_LAST_COLUMNS = ("isolated", "baseline", "task_digest")


def frame_of(records: Sequence[Row]) -> pd.DataFrame:
    """Give a row for each record. The suite's own columns follow the common ones."""
    import pandas as pd

    owned = [record["columns"] for record in records]
    own = dict.fromkeys(itertools.chain.from_iterable(owned))
    present = set[str]().union(*records) - (own.keys() - {"stress"})
    metered = [name for name in GATEWAY_COLUMNS if name in present]
    cells = _by_column(owned, list(own))
    cells |= _by_column(records, [*COLUMNS, *_LAST_COLUMNS, *metered])
    types = COLUMNS | dict.fromkeys(metered, "object")
    names = dict.fromkeys([*COLUMNS, *own, *_LAST_COLUMNS, *metered])
    return pd.DataFrame({n: pd.Series(cells[n], dtype=types.get(n)) for n in names})


def with_causes(table: pd.DataFrame, cells: Mapping[str, list[Any]]) -> pd.DataFrame:
    """Add the cause and its flags. A column of the suite's or the table's own keeps its values."""
    import pandas as pd

    table = table.copy(deep=False)
    for name, kind in CAUSE_COLUMNS.items():
        ours = pd.Series(cells[name], dtype=kind)
        if name not in table:
            table[name] = ours
            continue
        own = table[name].astype(object)
        table[name] = own.where(own.notna(), ours.astype(object))
        # So that an exported table reads back as it was.
        if kind == "boolean" and all(cell is True or cell is False for cell in own.dropna()):
            table[name] = table[name].astype("boolean")
    return table


def beside(
    records: Sequence[Row],
    key: Sequence[str],
    diagnosis: Diagnoser,
    rows: Mapping[int, Row],
    types: Mapping[str, Any],
) -> pd.DataFrame:
    """Give each record's key, score and cause, and then its row of further columns."""
    import pandas as pd

    cells = _by_column(records, [*key, "score", "passed"])
    cells["cause"] = [diagnosis(record).cause for record in records]
    cells |= _by_column(list(rows.values()), list(types))
    index, kinds = pd.Index(list(rows), dtype="int64"), {**COLUMNS, **CAUSE_COLUMNS, **types}
    return pd.DataFrame({n: pd.Series(own, index, kinds.get(n)) for n, own in cells.items()})


def cell_of(record: Row, name: str) -> Any:
    """Give a record's value in a column. A suite may have a column `gateway` of its own."""
    own = record["columns"]
    return (
        own[name]
        if name in ("gateway", "bypass") and name in own
        else record.get(name, own.get(name))
    )


def _by_column(rows: Sequence[Mapping[str, Any]], names: list[str]) -> dict[str, list[Any]]:
    """Visit each row once, which for a large run is much faster than a pass for each column."""
    cells = [cell for row in rows for cell in map(row.get, names)]
    return {name: cells[place :: len(names)] for place, name in enumerate(names)}


def imported_suite(record: Row) -> dict[str, Any]:
    """Describe a suite that has no plan. A table turns off a shipped view, whose data it lacks."""
    return {"name": record["suite"]} | ({"view": record["view"]} if "view" in record else {})


def completed(imported: Sequence[Row]) -> list[Row]:
    """Give imported records every common column."""
    return [dict.fromkeys(COLUMNS) | record for record in imported]


def records_of(run: RunFolder) -> list[Row]:
    """Give a record for each planned trial of a run."""
    plan, rows = run.plan, run.rows()
    tasks = {task.id: task for task in plan.tasks}
    baselines = {agent["name"] for agent in plan.agents if agent["baseline"]}
    labels = {agent["name"]: agent.get("labels", {}) for agent in plan.agents}
    isolated = run.header.get("provenance", {}).get("isolated", False)
    records = []
    for key in plan:
        row = rows.get(key) or {
            **dict.fromkeys(COLUMNS),
            **key._asdict(),
            "seed": trial_seed(plan.seed, key.task_id, key.trial),
            "status": Status.PENDING.value,
            "sandbox": plan.sandbox,
            "isolated": isolated,
            "task_digest": tasks[key.task_id].digest,
        }
        row.update(run_id=run.run_id, suite=plan.suite["name"], baseline=key.agent in baselines)
        row["columns"] = {
            **labels[key.agent],
            **tasks[key.task_id].columns,
            **row.get("columns", {}),
        }
        for role, usage in row.get("aside", {}).items():
            row["columns"] |= {f"{role}_{name}": value for name, value in usage.items()}
        row.setdefault("checks", [])
        records.append(row)
    return records


@contextmanager
def no_collection() -> Iterator[None]:
    """Pause the cycle collector, which would walk a growing table again and again for nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def cells_of_check(check: Row) -> list[Any]:
    """Give a check's CHECK_COLUMNS."""
    credit = check["passed"] if check.get("credit") is None else check["credit"]
    verdict = [check[name] for name in ("name", "passed", "guard", "message")]
    return [*verdict, float(credit), check.get("weight", 1.0)]
