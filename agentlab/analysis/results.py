"""The results of one or more runs."""

from __future__ import annotations

import copy
import html
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentlab.analysis.calls import CALL_COLUMNS, calls_in
from agentlab.analysis.causes import CAUSE_COLUMNS, Diagnoser
from agentlab.analysis.design import Design, design_of
from agentlab.analysis.export import write_table
from agentlab.analysis.formats.harbor_job import JOB_FILES
from agentlab.analysis.formats.logs import Log
from agentlab.analysis.frames import (
    CHECK_COLUMNS,
    KEY,
    beside,
    cell_of,
    cells_of_check,
    completed,
    frame_of,
    imported_suite,
    no_collection,
    records_of,
    with_causes,
)
from agentlab.analysis.imported import read_report
from agentlab.analysis.metrics import MIXED, mixtures, rescored
from agentlab.analysis.pooling import Source, combine, given_name
from agentlab.analysis.ranking import Ranking
from agentlab.analysis.redaction import redacted
from agentlab.analysis.search import MATCH_COLUMNS, matches
from agentlab.analysis.summary import summarise, with_design
from agentlab.core import registry
from agentlab.core.errors import InputError, choose, unknown
from agentlab.core.records import FINISHED, Status
from agentlab.runner.folder import HEADER, LOG, RunFolder
from agentlab.runner.log import Row

if TYPE_CHECKING:
    import pandas as pd


class Results:
    """Tables over run folders, as they stood when they were opened.

    Attributes:
        runs: The run folders.
        logs: The other tools' logs, by `run_id`.
        records: A dictionary for each planned trial, with its checks. It needs no pandas.
        interrupted: The call that returned these results was stopped before its end.
        notices: What a reader must know about how several runs were put together.
        metric: The metric that `scored_by` has put in the place of the score, if any.
    """

    def __init__(
        self,
        runs: Sequence[RunFolder],
        *,
        interrupted: bool = False,
        imported: Sequence[Row] = (),
        reports: Sequence[Path] = (),
        tables: Sequence[Source] = (),
    ) -> None:
        with no_collection():
            sources = [Source(run.path, records_of(run), run) for run in runs]
            sources += [Source(path, completed(read_report(path))) for path in reports]
            sources, notices = combine([*sources, *tables])
        self.notices = [*(notice for table in tables for notice in table.notices), *notices]
        self.runs = [source.run for source in sources if source.run]
        self.logs = {source.run_id: source for source in sources if isinstance(source, Log)}
        self.records = [record for source in sources for record in source.records]
        self.records += completed(imported)
        self.notices += mixtures(self.records)
        self.interrupted = interrupted
        self.metric: str | None = None
        self._rescoring: list[str] = []
        self._signs: dict[tuple[str, str], Any] = {}
        self._originals = {
            p.resolve() for p in (*reports, *(log.path for log in self.logs.values()))
        }
        for notice in self.notices:
            warnings.warn(notice, stacklevel=3)

    @property
    def path(self) -> Path:
        """The folder of the first run."""
        if not self.runs:
            raise InputError(
                "These results were read from a report or a table, and have no run folder."
            )
        return self.runs[0].path

    @cached_property
    def trials(self) -> pd.DataFrame:
        """One row for each planned trial: common columns, the suite's own, and its `cause`."""
        with no_collection():
            return with_causes(self._figures, self.diagnosis.columns(self.records))

    @cached_property
    def diagnosis(self) -> Diagnoser:
        """Gives the cause and flags of one of `records`, with the words that show them."""
        return Diagnoser(self.designs(), self.folder_of, self._signs)

    @cached_property
    def is_stressed(self) -> bool:
        """Whether there are calm trials, and repeats of them under faults."""
        return len({not record.get("stress") for record in self.records}) > 1

    @property
    def calm(self) -> Results:
        """The trials without their repeats under faults, which no mean may mix with them."""
        return self._unstressed if self.is_stressed else self

    @cached_property
    def calls(self) -> pd.DataFrame:
        """One row for each model call, with its model, tokens, cost and latency.

        `input_tokens` include `cached_tokens`, and `output_tokens` include `reasoning_tokens`. A
        count that the provider did not give is missing, not 0.
        """
        import pandas as pd

        key = self._key
        rows = [
            call | {name: record.get(name) for name in key}
            for record in self.records
            if (folder := self.folder_of(record))
            for call in calls_in(folder, is_redacted="redacted" in record)
        ]
        types = {name: kind for name, kind in CALL_COLUMNS.items() if kind}
        return pd.DataFrame(rows, columns=[*key, *CALL_COLUMNS]).astype(types)

    @cached_property
    def checks(self) -> pd.DataFrame:
        """One row for each check of each graded trial."""
        import pandas as pd

        key = self._key
        rows = [
            [*map(record.get, key), *cells_of_check(check)]
            for record in self.records
            for check in record["checks"]
        ]
        return pd.DataFrame(rows, columns=[*key, *CHECK_COLUMNS])

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """One row for each named metric of each finished trial: `metric` and `value`."""
        import pandas as pd

        key = self._key
        rows = [
            [*map(record.get, key), *metric]
            for record in self.records
            if record["status"] in FINISHED
            for metric in record.get("metrics", {}).items()
        ]
        return pd.DataFrame(rows, columns=[*key, "metric", "value"]).astype({"value": "float64"})

    def counted(self, by: Sequence[str] = ()) -> pd.DataFrame:
        """Give the trials that statistics count when they group `by` some columns.

        Every summary, comparison and ranking starts here. `_unit` and `_fixed` are of the design.
        """
        own = self if "stress" in by else self.calm
        # Causes may take the reading of transcripts, so only a grouping by them waits for it.
        table = own._figures if CAUSE_COLUMNS.keys().isdisjoint(by) else own.trials
        for doubt in own.doubts():
            warnings.warn(doubt, stacklevel=1)
        return with_design(table, own.records, own.designs())

    def summary(
        self,
        by: str | Sequence[str] | None = None,
        *,
        scope: str = "population",
        metric: str | None = None,
    ) -> pd.DataFrame:
        """Give the mean score of each agent and mode, with its 95% interval.

        Repeats are averaged within a task first, so the task is the unit. `scored`, `planned`,
        `passed` and `errors` count trials. `worst` and `best` are the mean if every trial that is
        in error or pending had scored 0, or 100. A `census` has no interval.

        Args:
            scope: "population" answers for tasks like these. "benchmark" answers for these tasks,
                and takes repeats.
            metric: A named metric to take for the score, as `scored_by` does.
        """
        columns = [by] if isinstance(by, str) else list(by or [])
        own = self.scored_by(metric) if metric else self
        with no_collection():
            return summarise(own.counted(columns), columns, scope)

    def select(self, **wanted: Any) -> Results:
        """Keep the trials whose columns have a value, or one of a list: `select(agent="noop")`.

        An agent or a mode that is kept apart answers to its plain name too.
        """
        chosen = self.where(bool)
        for name, value in wanted.items():
            is_list = isinstance(value, Iterable) and not isinstance(value, str | dict)
            values = list(value) if is_list else [value]
            cells = [cell_of(record, name) for record in chosen.records]
            if name in CAUSE_COLUMNS:
                found = self.diagnosis.columns(chosen.records)[name]
                cells = [
                    ours if own is None else own for own, ours in zip(cells, found, strict=True)
                ]
            plain = [given_name(r, name) for r in chosen.records] if name in KEY else cells
            for missing in (v for v in values if v not in cells and v not in plain):
                if name not in self.trials:
                    raise unknown("column", name, self.trials.columns)
                raise unknown(name, missing, dict.fromkeys(map(str, cells)))
            rows = zip(chosen.records, cells, plain, strict=True)
            chosen.records = [r for r, cell, given in rows if cell in values or given in values]
        return chosen

    def scored_by(
        self, metric: str, *, max_score: float | None = None, missing: float | None = None
    ) -> Results:
        """Take a metric for the score, in every summary, comparison, ranking, plot and report.

        A trial then passes with full marks. A value outside the scale is refused.

        Args:
            max_score: Its full marks. The default is 100, or 1 in another tool's log.
            missing: Its value in a finished trial that lacks it. By default such a trial has no
                score, and a warning says how many there are.
        """
        chosen = self.where(bool)
        chosen.records, name, doubts = rescored(self.records, metric, max_score, missing, self.logs)
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        chosen.metric, chosen._rescoring = name, [f"Every score is the metric {name}.", *doubts]
        own = (n for n in self.notices if n not in self._rescoring and not n.startswith(MIXED))
        chosen.notices = [*chosen._rescoring, *own]
        return chosen

    def where(self, wanted: Callable[[Row], object]) -> Results:
        """Keep the trials whose records pass a test. That may be none."""
        chosen = copy.copy(self)
        chosen.records = list(filter(wanted, self.records))
        for name, member in vars(Results).items():
            if isinstance(member, cached_property):
                vars(chosen).pop(name, None)
        return chosen

    def search(self, text: str) -> pd.DataFrame:
        """Find a text, in any letter case, in all transcripts and in all that agents printed.

        Returns:
            A row for each trial that has it, with `where` it first stands and an `excerpt`. The
            index is the trial's place in `records` and `trials`.
        """
        with no_collection():
            return self._beside(matches(text, self.records, self.runs, self.logs), MATCH_COLUMNS)

    def scan(
        self,
        question: str,
        *,
        model: Any,
        labels: Sequence[str] = ("yes", "no"),
        workers: int | None = None,
    ) -> pd.DataFrame:
        """Have a model answer a question about each transcript. A run keeps the answers.

        Args:
            model: PROVIDER:MODEL, a model's name in `agents.yaml`, or an LLMAgent.
            labels: The answers that it may give.

        Returns:
            A row for each finished trial, with the model's `label`, its `quote`, whether that is
            `quote_found` in the transcript, and the `cost_usd` of asking.
        """
        from agentlab.analysis.scanning import SCAN_COLUMNS, Scan

        ended = {n: r for n, r in enumerate(self.records) if r["status"] in (*FINISHED, "error")}
        rows = Scan(question, model, labels).over(list(ended.values()), self.evidence_of, workers)
        return self._beside(dict(zip(ended, rows, strict=True)), SCAN_COLUMNS)

    def redacted(self) -> Results:
        """Leave out transcripts, files, and the names and messages of checks. Causes stay."""
        chosen = self.where(bool)
        chosen.records = redacted(self.records, self.diagnosis, self.runs, self.designs())
        return chosen

    def suites(self) -> dict[str, Mapping[str, Any]]:
        """Give each suite as its run's plan describes it. An imported one has only a `name`."""
        plans = {run.run_id: run.plan.suite for run in self.runs}
        found = {record["suite"]: record for record in self.records}
        suites = {name: plans.get(r["run_id"]) or imported_suite(r) for name, r in found.items()}
        # A suite's own view explains its own score, and would misread any other.
        plain = ({**s, "view": None, "design": registry.design_name(s)} for s in suites.values())
        return dict(zip(suites, plain, strict=True)) if self.metric else suites

    def designs(self) -> dict[str, Design]:
        """Give what each suite says of its trials."""
        return {name: design_of(described) for name, described in self.suites().items()}

    def doubts(self) -> list[str]:
        """Give the suites' reasons for which the mean scores of these trials would mislead."""
        designs = self.designs()
        plans = (run.plan for run in self.runs if run.plan.suite["name"] in designs)
        said = (designs[plan.suite["name"]].doubt(plan) for plan in plans)
        return list(dict.fromkeys(filter(None, said)))

    def footnotes(self) -> list[str]:
        """Give what the suites want said under any table of these trials."""
        designs = self.designs()
        said = (designs[record["suite"]].footnote(record) for record in self.records)
        return list(dict.fromkeys(filter(None, said)))

    def run_of(self, record: Row) -> RunFolder | None:
        """Give the run that one of `records` is from, unless it was imported."""
        return next((run for run in self.runs if run.run_id == record["run_id"]), None)

    def folder_of(self, record: Row) -> Path | None:
        """Locate the transcript and files of one of `records`, if any were kept."""
        if log := self.logs.get(record["run_id"]):
            return log.folder_of(record)
        return run.folder_of(record) if (run := self.run_of(record)) else None

    def evidence_of(self, record: Row) -> Path | None:
        """Give `folder_of` a record, unless it is redacted and so may not be quoted."""
        return None if "redacted" in record else self.folder_of(record)

    def export(self, path: str | Path, table: str = "trials", *, format: str | None = None) -> Path:
        """Write `trials`, `checks`, `calls`, `metrics`, `summary` or `leaderboard` to a file.

        Args:
            format: Write the trials with their transcripts instead. "atif" and "inspect" fill a
                folder, and "chat" is one file of JSON Lines. A `path` in .eval implies "inspect".
                "junit" and "markdown" are a list of tests and a summary, for a CI server.
        """
        if format is not None or Path(path).suffix.lower() == ".eval":
            from agentlab.analysis.formats import digest, writing

            if table != "trials":
                raise InputError(f"A format holds trials, so it can't hold the table {table!r}.")
            name = choose("format", "inspect" if format is None else format, writing.FORMATS)
            path, check = Path(path).expanduser(), self.check_target
            if name not in digest.FORMATS:
                return writing.write_logs(
                    self.records, path, name, self.evidence_of, self.runs, check
                )
            check(path)
            return digest.write(self, path, name)
        self.check_target(path)
        tables = ("trials", "checks", "calls", "metrics", "summary", "leaderboard")
        name = choose("table", table, tables)
        if name == "leaderboard":
            return write_table(Ranking(self.counted()).warned().table(), path)
        return write_table(self.summary() if name == "summary" else getattr(self, name), path)

    def check_target(self, path: str | Path) -> None:
        """Refuse to write over the files of a run, or of a log or report that was read."""
        file = Path(os.path.realpath(Path(path).expanduser()))
        if file.name in (HEADER, LOG) and os.path.isfile(file.with_name(HEADER)):
            raise InputError(f"{path} is the record of a run. Write to another place.")
        is_of_a_job = file.name in JOB_FILES and not self._originals.isdisjoint(file.parents)
        if is_of_a_job or file in self._originals:
            raise InputError(f"These results were read from {path}. Write to another place.")

    def __repr__(self) -> str:
        return f"<Results: {self._headline()}>"

    def _repr_html_(self) -> str:
        from agentlab.analysis.formatting import readable_summary

        table = readable_summary(self.summary()).to_html(index=False, border=0)
        # These classes stop a notebook from reading dollar signs as mathematics.
        plain = "tex2jax_ignore mathjax_ignore"
        said = "".join(f"<p>{html.escape(line)}</p>" for line in (self._headline(), *self.notices))
        return f'<div class="{plain}">{said}{table}</div>'

    @cached_property
    def _figures(self) -> pd.DataFrame:
        with no_collection():
            return frame_of(self.records)

    def _beside(self, rows: Mapping[int, Row], types: Mapping[str, Any]) -> pd.DataFrame:
        """Set rows about some trials, by their places, beside those trials' names and verdicts."""
        records = [self.records[place] for place in rows]
        return beside(records, self._key, self.diagnosis, rows, types)

    @cached_property
    def _unstressed(self) -> Results:
        return self.where(lambda record: not record.get("stress"))

    @property
    def _key(self) -> list[str]:
        return [*KEY, "stress"] if any(r.get("stress") for r in self.records) else KEY

    def _headline(self) -> str:
        scored = sum(record["status"] == Status.SCORED for record in self.records)
        runs = ", ".join(dict.fromkeys(record["run_id"] for record in self.records))
        stopped = ", interrupted" if self.interrupted else ""
        return f"{scored} of {len(self.records)} trials scored{stopped}, in run {runs}"
