"""What a CI job shows of a run or a comparison: a list of tests, and a summary in Markdown."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from agentlab.analysis.causes import Diagnoser, Diagnosis, has_failed
from agentlab.analysis.export import markdown_table, markdown_text
from agentlab.analysis.formats.junit import Case, Ending, junit_xml
from agentlab.analysis.formatting import cut, readable_summary, rounded
from agentlab.core.files import write_atomic
from agentlab.runner.log import Row

if TYPE_CHECKING:
    import pandas as pd

# GitHub drops a step's summary that is over 1 MiB.
_MOST_ROWS, _LONGEST_CELL, _LONGEST_LINE = 50, 160, 600
_WHY_SKIPPED = {"pending": "It has not run.", "unscored": "It has not been graded."}
Table = Sequence[Mapping[Any, Any]]


@dataclass
class Digest:
    """A result in brief. All of its text is shown as it is, and none is read as markup.

    Attributes:
        lines: Each is a label of ours, which may be empty, and a sentence.
        tables: Their rows, by their titles.
    """

    title: str
    lines: list[tuple[str, str]] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)

    def fail(self, problem: str) -> None:
        """Add a reason for which the command exits with 1."""
        number = sum(case.group == "agentlab" for case in self.cases)
        self.lines.insert(number, ("Failed", problem))
        self.cases.append(Case("agentlab", f"gate {number + 1}", "failure", problem, problem))

    def junit(self) -> bytes:
        """Give the cases as JUnit XML."""
        return junit_xml(self.cases)

    def markdown(self) -> bytes:
        """Give the rest as GitHub's Markdown."""
        parts = [f"## agentlab: {markdown_text(cut(self.title, _LONGEST_CELL))}"]
        for label, text in self.lines[:_MOST_ROWS]:
            parts.append(f"**{label or 'Note'}:** {markdown_text(cut(text, _LONGEST_LINE))}")
        parts += _left_out(self.lines)
        for title, rows in self.tables.items():
            if rows:
                parts += [f"### {title}", _table(rows[:_MOST_ROWS]), *_left_out(rows)]
        return ("\n\n".join(parts) + "\n").encode(errors="replace")


FORMATS: dict[str, Callable[[Digest], bytes]] = {"junit": Digest.junit, "markdown": Digest.markdown}


class Trials(Protocol):
    """What a digest needs of `Results`."""

    records: list[Row]
    notices: list[str]

    @property
    def diagnosis(self) -> Diagnoser: ...

    def summary(self) -> pd.DataFrame: ...

    def doubts(self) -> list[str]: ...

    def footnotes(self) -> list[str]: ...


def write(results: Trials, path: Path, name: str) -> Path:
    """Do the work of `Results.export` for one of `FORMATS`."""
    write_atomic(path, FORMATS[name](of_run(results)))
    return path


def of_run(results: Trials) -> Digest:
    """Give a case for each trial, the mean of each agent, and the trials that did not pass."""
    records = results.records
    # A server takes cases of one name for one, so a pass could hide a failure.
    is_pooled = len({record["run_id"] for record in records}) > 1
    cases = [_case(record, results.diagnosis(record), is_pooled) for record in records]
    suites, runs = (", ".join(dict.fromkeys(r[k] for r in records)) for k in ("suite", "run_id"))
    words = {"failure": "failed", "error": "in error", "skipped": "without a verdict"}
    endings = [words.get(case.ending, case.ending) for case in cases]
    counts = ", ".join(f"{endings.count(e):,} {e}" for e in dict.fromkeys(endings))
    lines = [("Trials", f"{counts}. Run: {runs}."), *(("", text) for text in results.notices)]
    lines += [("", text) for text in (*results.doubts(), *results.footnotes())]
    wrong = (
        {"agent": _who(record), "task": case.name, "why": case.message}
        for record, case in zip(records, cases, strict=True)
        if case.ending in ("failure", "error")
    )
    tables: dict[str, Table] = {
        "Scores": readable_summary(results.summary()).to_dict("records"),
        "Trials that did not pass": list(wrong),
    }
    return Digest(suites, lines, tables, cases)


def _who(record: Row) -> str:
    return f"{record['agent']} ({record['mode']})"


def _case(record: Row, found: Diagnosis, is_pooled: bool) -> Case:
    name = f"{record['task_id']} {record['columns'].get('name') or ''}".strip()
    name += f", trial {record['trial']}" * (record["trial"] > 1)
    name += f", under {record['stress']}" if record.get("stress") else ""
    name += f", in {record['run_id']}" * is_pooled
    group = f"{record['suite']}.{_who(record)}"
    return Case(group, name, *_ending(record, found), record["duration_s"] or 0)


def _ending(record: Row, found: Diagnosis) -> tuple[Ending, str, str]:
    error = str(record["error"] or "").strip()
    if record["status"] == "error":
        return "error", error.rpartition("\n")[2], error
    if record["status"] != "scored":
        return "skipped", error or _WHY_SKIPPED.get(record["status"], ""), ""
    score = f"Scored {rounded(record['score'])}"
    if not has_failed(record):
        return "passed", "", f"{score}." * (record["score"] < 100)
    missed = sorted((c for c in record["checks"] if not c["passed"]), key=lambda c: not c["guard"])
    said = [f"{c['name']}{' (guard)' * c['guard']}: {c['message']}".strip(": ") for c in missed]
    lines = list(filter(None, [f"{score}: {found.cause}.", found.evidence, *said]))
    return "failure", " ".join(line.partition("\n")[0] for line in lines[:2]), "\n".join(lines)


def of_comparison(
    differences: Table, flips: Table, regression: Table, means: Sequence[Table]
) -> Digest:
    """Give a case for each pair's gate and for each of its tasks.

    Args:
        differences: The rows of that table as JSON holds them, like `flips` and `regression`.
        means: For each pair, its tasks: `task_id`, `before_mean` and `after_mean`.
    """
    digest = Digest("comparison")
    for gate, tasks in zip(regression, means, strict=True):
        label = "Regression" if gate["regressed"] else "No regression"
        digest.lines.append((label, f"{_pair(gate)}. {gate['reason']}"))
        digest.cases += _compared(gate, tasks)
    digest.lines.sort(key=lambda line: line[0] != "Regression")
    digest.tables["Differences"] = [_difference(row) for row in differences if row["tasks"]]
    digest.tables["Tasks that flipped"] = [
        {"pair": _pair(row), "task": row["task_id"], "was": row["from"], "is": row["to"]}
        for row in flips
    ]
    return digest


def _compared(gate: Mapping[str, Any], tasks: Table) -> Iterator[Case]:
    """A task that scored lower fails only if the gate trips, since the drop may be noise."""
    group, trips, reason = f"{gate['suite']}.{_pair(gate)}", gate["regressed"], gate["reason"]
    yield Case(group, "regression gate", "failure" if trips else "passed", reason, reason)
    for task in tasks:
        before, after = task["before_mean"], task["after_mean"]
        said = f"The mean went from {rounded(before)} to {rounded(after)}."
        fails = trips and after < before
        yield Case(group, str(task["task_id"]), "failure" if fails else "passed", said, said)


def _pair(row: Mapping[str, Any]) -> str:
    sides = (f"{row[f'{side}_agent']} ({row[f'{side}_mode']})" for side in ("before", "after"))
    return " → ".join(dict.fromkeys(sides))


def _difference(row: Mapping[str, Any]) -> dict[str, Any]:
    is_sampled = row["p_value"] is not None
    return {
        "pair": _pair(row),
        "group": row["dimension"],
        "tasks": row["tasks"],
        **{side: rounded(row[side]) for side in ("before", "after")},
        "change": f"{row['difference']:+.1f}",
        "95% interval": "{ci_low:+.0f} to {ci_high:+.0f}".format(**row) if is_sampled else "census",
        "adjusted p": f"{row['p_adjusted']:.2g}" if is_sampled else "",
        "finding": "significant" * row["significant"],
    }


def _table(rows: Table) -> str:
    filled = [name for name in rows[0] if any(row[name] != "" for row in rows)]
    cells = [[cut(str(row[name]), _LONGEST_CELL) for name in filled] for row in rows]
    return markdown_table([[name[:1].upper() + name[1:] for name in filled], *cells], []).rstrip()


def _left_out(items: Sequence[object]) -> list[str]:
    return [f"And {len(items) - _MOST_ROWS:,} more."] * (len(items) > _MOST_ROWS)
