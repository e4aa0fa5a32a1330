"""Challenges done by hand: fetch a workspace, work in it, and score it."""

from __future__ import annotations

import json
import shlex
import threading
from collections.abc import Sequence
from pathlib import Path

from agentlab.challenges.challenge import Challenge
from agentlab.challenges.gather import RECORD, gather
from agentlab.challenges.grading import grade
from agentlab.challenges.instance import Instance
from agentlab.challenges.standalone import standalone_trial
from agentlab.core.errors import InputError
from agentlab.core.files import read_json
from agentlab.core.paths import bundled
from agentlab.core.protocols import Sandbox
from agentlab.core.records import Limits, Outcome, Status, TrialKey
from agentlab.core.trees import copy_tree, remove_tree
from agentlab.core.trial import Trial
from agentlab.runner.attempt import attempt
from agentlab.runner.log import Row
from agentlab.runner.pool import run_all, worker_count

WORKSPACE = Path("opengym-workspace")
RECEIPT = ".agentlab.json"


def fetch(
    challenge: Challenge, parent: Path, seed: int, sandbox: Sandbox, work: Path | None = None
) -> bool:
    """Make a challenge's workspace, without tests or solutions. False if it was already there.

    Args:
        work: Final files of a trial, to put in place of the starter files.
    """
    workspace = parent / challenge.folder.name
    if workspace.exists():
        return False
    draft = parent / f".{workspace.name}.partial"
    try:
        remove_tree(draft)
        with standalone_trial(challenge, sandbox, seed=seed) as trial:
            instance = Instance.of(challenge, trial)
            instance.starter(draft)
            if challenge.stepped and not challenge.native:
                copy_tree(instance.folder / "steps", draft / "steps")
        if work and work.is_dir():
            remove_tree(draft / "setup")
            copy_tree(work, draft)
        remove_tree(draft / RECEIPT)
        (draft / RECEIPT).write_text(json.dumps({"id": challenge.id, "seed": seed}) + "\n")
        draft.rename(workspace)
    except OSError as error:
        raise InputError(f"Can't write the workspace {workspace}: {error.strerror}.") from None
    return True


def score(
    challenges: Sequence[Challenge], parent: Path, sandbox: Sandbox, limits: Limits
) -> list[Row]:
    """Grade fetched workspaces, without changing them. Give records like those of a run."""
    seeds = {challenge.id: _seed(challenge, parent) for challenge in challenges}

    def judge(challenge: Challenge) -> Row:
        seed = seeds[challenge.id]
        with standalone_trial(challenge, sandbox, seed=seed, limits=limits, cancel=cancel) as trial:
            key = TrialKey(challenge.id, "by hand", "files", 1)
            row = attempt(key, trial, lambda _: _grade(challenge, parent, trial)).row
            return {**row, "columns": {**challenge.task.columns, **row["columns"]}}

    rows: list[Row] = []
    cancel = threading.Event()
    run_all(judge, challenges, rows.append, workers=worker_count(None), cancel=cancel)
    if cancel.is_set():
        raise KeyboardInterrupt
    return sorted(rows, key=lambda row: row["task_id"])


def harness_hint(challenge: Challenge) -> str:
    """Say how to run a challenge that can't be done by hand."""
    root = challenge.folder.parent
    where = "" if root == bundled("challenges") else f" --challenges {shlex.quote(str(root))}"
    return f"It needs the harness: agentlab run {challenge.folder.name}{where} --agent COMMAND"


def _grade(challenge: Challenge, parent: Path, trial: Trial) -> Outcome:
    if challenge.needs_harness:
        return Outcome(Status.SKIPPED, error=harness_hint(challenge))
    evidence, workspace = trial.new_folder("evidence"), (parent / challenge.folder.name).resolve()
    left_out = gather(workspace, evidence / "files", seen_as=str(workspace))
    (evidence / RECORD).write_text(json.dumps({"left_out": left_out}))
    return grade(Instance.of(challenge, trial), evidence, trial)


def _seed(challenge: Challenge, parent: Path) -> int:
    receipt = parent / challenge.folder.name / RECEIPT
    if not challenge.is_generated:
        return 0
    noted = read_json(receipt)
    if not isinstance(noted, dict) or type(noted.get("seed")) is not int:
        raise InputError(f"{receipt} has lost its seed, so the workspace can't be graded.")
    return int(noted["seed"])
