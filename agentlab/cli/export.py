"""`agentlab export`."""

from __future__ import annotations

from pathlib import Path

import click

from agentlab.analysis import load
from agentlab.analysis.formats.writing import FORMATS
from agentlab.terminal import echo, options


@click.command()
@click.argument("runs", nargs=-1, required=True, type=options.PATH, metavar="RUN...")
@click.option("--out", type=options.PATH, required=True, help="A file, or a folder for several.")
@click.option(
    "--format",
    "name",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Write transcripts, or a file for CI. Default: the table of trials, as --out ends.",
)
@click.option("-a", "--agent", "agents", multiple=True, help="Export only these agents.")
@options.scoring
def export(
    runs: tuple[Path, ...],
    out: Path,
    name: str | None,
    agents: tuple[str, ...],
    scorer: tuple[str, ...],
    metric: str | None,
    max_score: float | None,
) -> None:
    """Write runs as ATIF, logs of Inspect, chat JSON Lines, JUnit XML, a summary or a table."""
    results = load(*runs, scorer=scorer, metric=metric, max_score=max_score)
    chosen = results.select(agent=agents) if agents else results
    echo(str(chosen.export(out, format=name)))
