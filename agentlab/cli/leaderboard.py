"""`agentlab leaderboard`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from agentlab import plots
from agentlab.analysis import Results, export, load
from agentlab.analysis.formats import digest
from agentlab.analysis.formatting import readable_leaderboard
from agentlab.analysis.ranking import Ranking
from agentlab.analysis.scopes import SCOPES
from agentlab.core.errors import choose
from agentlab.terminal import ci, echo, options, table


@click.command()
@click.argument("runs", nargs=-1, required=True, type=options.PATH, metavar="RUN...")
@click.option("-a", "--agent", "agents", multiple=True, help="Rank only these agents.")
@click.option("--suite", help="The suite to rank, if the runs are of several.")
@click.option(
    "--scope",
    type=click.Choice(SCOPES, case_sensitive=False),
    default="benchmark",
    help="Answer for these tasks, which is the default, or for tasks like them.",
)
@click.option("--over", metavar="COLUMN", help="Count each dimension, or other group, equally.")
@click.option("-k", type=click.IntRange(1), help="That of pass^k. Default: the trials of a task.")
@options.scoring
@click.option("--out", type=options.PATH, help="Also write the table: .md, .tex, .csv and others.")
@click.option(
    "--plot",
    "figures",
    type=(click.Choice(["ranking", "pairs", "frontier"]), options.PATH),
    multiple=True,
    metavar="KIND FILE",
    help="Draw the ranking, pairs or frontier, as .svg, .pdf or .png.",
)
@options.json_output
@options.for_ci
def leaderboard(
    runs: tuple[Path, ...],
    agents: tuple[str, ...],
    suite: str | None,
    scope: str,
    over: str | None,
    k: int | None,
    scorer: tuple[str, ...],
    metric: str | None,
    max_score: float | None,
    out: Path | None,
    figures: tuple[tuple[str, Path], ...],
    json_output: bool,
) -> None:
    """Rank the agents of some runs. A RUN may be a table of scores, or another tool's log."""
    if out:
        choose("file type", out.suffix, export.SUFFIXES, out)
    wanted = {name: value for name, value in (("suite", suite), ("agent", agents)) if value}
    results = load(*runs, scorer=scorer, metric=metric, max_score=max_score).select(**wanted)
    if out:
        results.check_target(out)
    ranking = Ranking(results.counted(), scope, over).warned()
    board = ranking.table(k)
    for ax, path in [(getattr(plots, kind)(ranking), path) for kind, path in figures]:
        plots.save(ax, path)
    if out:
        export.write_table(board, out)
    ci.report(lambda: _digest(results, ranking, board))
    if json_output:
        return echo(board.to_json(orient="records", indent=2))
    worded = readable_leaderboard(board)
    echo(table(list(worded.columns), worded.to_numpy().tolist()))
    if len(board) > 1:
        echo(ranking.verdict(), err=True)
    for footnote in results.footnotes():
        echo(footnote, err=True)


def _digest(results: Results, ranking: Ranking, board: Any) -> digest.Digest:
    made = digest.of_run(results)
    made.tables["Scores"] = readable_leaderboard(board).to_dict("records")
    said = [*([ranking.verdict()] if len(board) > 1 else []), *board.attrs.get("notes", ())]
    made.lines += [("", sentence) for sentence in said]
    return made
