"""Tells runs, tables, logs and reports apart, and opens them as one set of results."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from agentlab.analysis.formats.reading import logs_at, read_logs
from agentlab.analysis.frames import no_collection
from agentlab.analysis.redaction import is_redacting
from agentlab.analysis.results import Results
from agentlab.analysis.tables import is_table, read_table
from agentlab.core.errors import InputError
from agentlab.runner.folder import HEADER, LOG, RunFolder

if TYPE_CHECKING:
    import pandas as pd


def load(
    *sources: str | Path | pd.DataFrame,
    max_score: float | None = None,
    scorer: str | Sequence[str] | None = None,
    metric: str | None = None,
) -> Results:
    """Open run folders, tables of scores, other tools' logs, and OpenGym's and AgentGym's reports.

    A log is Inspect's `.eval` or JSON file, the folder of a Harbor job, or a folder of those.
    A table is a DataFrame, or a CSV or Parquet file, with `agent`, `task_id`, `trial` and `score`.
    Trials of one agent in several runs count as repeats. Where the agent, its limits or its tasks
    differ, they are kept apart as `NAME [RUN]`, with a warning.

    Args:
        max_score: Full marks in the tables. The default is 100, or 1 with a warning if no score
            is higher. Also full marks in the logs, where the default is 1.
        scorer: The score or reward to read from a log that has several. Of a list, each log uses
            the first that it has.
        metric: Take this metric for the score, as `Results.scored_by` does.
    """
    if not sources:
        raise InputError("Name at least one run folder.")
    runs, reports, tables, logs = [], [], [], []
    with no_collection():
        for place, source in enumerate(sources, 1):
            if hasattr(source, "itertuples"):
                tables.append(read_table(source, Path(f"DataFrame {place}"), max_score))
            elif not isinstance(source, str | os.PathLike) or source == "":
                raise InputError(f"Give the path of each run, as in load(a, b), not {source!r}.")
            elif is_table(path := Path(source).expanduser()):
                tables.append(read_table(path, path, max_score))
            elif found := logs_at(path):
                logs += found
            elif os.path.isfile(path) and path.name not in (HEADER, LOG):
                reports.append(path)
            else:
                runs.append(RunFolder(path))
        tables += read_logs(logs, scorer or metric, max_score)
        if scorer and not logs:
            warnings.warn("scorer has no effect without another tool's log.", stacklevel=2)
        if max_score is not None and not (tables or metric):
            warnings.warn("max_score has no effect without a table of scores.", stacklevel=2)
        results = Results(runs, reports=reports, tables=tables)
        results = results.redacted() if is_redacting() else results
        return results.scored_by(metric, max_score=max_score) if metric else results
