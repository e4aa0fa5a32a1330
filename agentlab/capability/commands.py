"""`agentlab run ID`, and `fetch` and `score` for working on challenges by hand."""

from __future__ import annotations

import secrets
from pathlib import Path
from typing import Any

import click

from agentlab import api, run_command
from agentlab.analysis import Results
from agentlab.capability import Challenge, manual
from agentlab.capability.capability_suite import CapabilitySuite
from agentlab.capability.list_command import selection
from agentlab.capability.view import CapabilityView
from agentlab.challenges.corpus import Corpus
from agentlab.core.errors import AgentlabError
from agentlab.core.records import Limits
from agentlab.report.view import View
from agentlab.runner.folder import RunFolder, find_runs
from agentlab.runner.log import Row
from agentlab.sandbox import get_sandbox
from agentlab.terminal import options, printable

_VIEW = CapabilityView(CapabilitySuite.name)


@click.command()
@selection
@click.option(
    "--no-score", "score", flag_value=False, default=None, help="Leave grading to `regrade`."
)
@options.together(options.suite, options.run_settings, *_VIEW.flags)
def run(**given: Any) -> None:
    """Run agents on challenges, or with --suite on any other suite, and score them.

    ID is all, a number, a folder name, a range such as 101-105, or a comma list. A command may
    hold {task} (the path of the task), {task_content} (its text) and {workspace}. The mode says
    what survives between steps: files, home or none.
    """
    run_command.run(CapabilitySuite, _VIEW, given)


@click.command()
@selection
@click.option("-o", "--output", type=options.PATH, default=manual.WORKSPACE, show_default=True)
@click.option("--seed", type=int, help="Decides the generated facts. Default: random.")
@options.sandbox
def fetch(
    challenges: Path | None, output: Path, seed: int | None, sandbox: str, **wanted: Any
) -> None:
    """Copy challenges to a workspace, without their tests. Existing folders are left alone."""
    box = get_sandbox(sandbox, only_baselines=True)
    for challenge in Corpus(challenges).select(**wanted):
        fresh = manual.fetch(challenge, output, secrets.randbits(31) if seed is None else seed, box)
        hint = f" ({manual.harness_hint(challenge)})" if challenge.needs_harness else ""
        verb = "Fetched" if fresh else "Kept the existing"
        click.echo(printable(f"{verb} {output / challenge.folder.name}{hint}"))


@click.command()
@selection
@click.option("-w", "--workspace", type=options.PATH, help=f"Default: {manual.WORKSPACE}.")
@click.option("-t", "--timeout", type=options.POSITIVE, default=120, help="Seconds for the tests.")
@options.together(options.sandbox, *View.flags, options.for_ci)
def score(
    challenges: Path | None,
    workspace: Path | None,
    timeout: float,
    summary: bool,
    json_output: bool,
    sandbox: str,
    fail_under: float | None,
    **wanted: Any,
) -> None:
    """Score fetched challenges. With none fetched, show their scores in the latest run."""
    chosen, parent = Corpus(challenges).select(**wanted), workspace or manual.WORKSPACE
    if fetched := [challenge for challenge in chosen if (parent / challenge.folder.name).is_dir()]:
        box = get_sandbox(sandbox, only_baselines=True)
        records = manual.score(fetched, parent, box, Limits(seconds=timeout))
    elif workspace or not (records := _from_latest_run(chosen)):
        raise AgentlabError(f"Nothing to score in {parent}. Start with: agentlab fetch ID")
    else:
        options.warn_unused("on the scores of a finished run", "timeout", "sandbox")
    results = Results([], imported=records)
    _VIEW.show(results, {"summary": summary, "json_output": json_output})
    run_command.exit_for(results, _VIEW.check(results, {"fail_under": fail_under}))


def _from_latest_run(chosen: list[Challenge]) -> list[Row]:
    wanted = {challenge.folder.name for challenge in chosen}
    for path in reversed(find_runs()):
        if any(task.columns.get("challenge") in wanted for task in RunFolder(path).plan.tasks):
            click.echo(f"Nothing is fetched. These are the scores of the run {path}.", err=True)
            return [r for r in api.load(path).calm.records if r["columns"]["challenge"] in wanted]
    return []
