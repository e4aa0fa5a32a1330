"""`agentlab demo`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from agentlab import run_command
from agentlab.cli.report import publish
from agentlab.core.paths import RUNS
from agentlab.report.view import View
from agentlab.terminal import options


@click.command()
@click.option("--out", type=options.PATH, metavar="DIR", help="Default: a new folder under runs.")
@click.option("--quick", is_flag=True, help="Run only a few tasks of each suite.")
@options.workers
@options.for_ci
def demo(out: Path | None, quick: bool, workers: int | None) -> None:
    """Run scripted baselines on all four suites, and build a site of reports. Needs no key.

    The last line is the path of the site's index.
    """
    from agentlab.demo import demo_batch, run_demo

    folder = out or RUNS / f"demo-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    with run_command.undisturbed(View("demo"), {}):
        results = run_demo(folder, quick=quick, workers=workers)
    publish(demo_batch(results), folder / "site", workers)
    run_command.exit_for(results)
