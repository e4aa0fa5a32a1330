"""What an agent itself did to a challenge's files, over all its steps."""

import functools
from collections.abc import Iterator
from pathlib import Path

from agentlab.challenges.challenge import Challenge
from agentlab.challenges.corpus import Corpus
from agentlab.challenges.instance import Instance
from agentlab.challenges.standalone import standalone_trial
from agentlab.core.changes import Change
from agentlab.core.errors import AgentlabError
from agentlab.core.records import FINISHED
from agentlab.report.diffs import Files, between, compare, read, recorded, shown
from agentlab.report.markup import Html, join, note
from agentlab.runner.folder import RunFolder
from agentlab.runner.log import Row
from agentlab.sandbox import get_sandbox

_NOTHING = "The agent changed no file."


def changed_files(run: RunFolder, record: Row) -> Html | None:
    """Show the changes that a trial recorded. For an earlier release's, work them out again."""
    folder = run.folder_of(record)
    if changes := recorded(folder):
        return changes
    if record["status"] not in FINISHED:
        return None
    if folder and not folder.is_dir():
        return note("The trial's folder is missing.")
    if (
        not folder
        or "signs" in record
        or not any((folder / n).is_dir() for n in ("files", "steps"))
    ):
        return note(_NOTHING)
    try:
        source = run.plan.suite["options"].get("challenges")
        (challenge,) = Corpus(source).select(record["columns"]["challenge"])
        if challenge.task.digest != record["task_digest"]:
            raise AgentlabError("the challenge has changed since this run")
        given = _given(challenge.folder, challenge.task.digest, record["seed"], not source)
    except AgentlabError as error:
        reason = f"These are the final files. There is no diff: {str(error).rstrip('.')}."
        return join([note(reason), compare({}, read(folder / "files"), "final")])
    return shown(list(_rebuilt(challenge, given, folder, record["mode"]))) or note(_NOTHING)


def _rebuilt(challenge: Challenge, given: list[Files], folder: Path, mode: str) -> Iterator[Change]:
    """Set each step's last files against what it was handed and given, as an episode does it."""
    last = read(folder / "files") if (folder / "files").is_dir() else given[0]
    if not challenge.native:
        # Only the last step's files are kept, and those that end with a step were not deleted.
        start = {name: data for name, data in given[0].items() if name in last or not given[1:]}
        yield from between(start, last)
        return
    handed: Files = {}
    for step, arrived in enumerate(given, 1):
        before = {**handed, **arrived}
        after = last if step == len(given) else _in_setup(folder / f"steps/{step}")
        yield from between(before, after, step)
        source = before if mode == "none" else after
        handed, room = {}, challenge.persist_limit
        for name in filter(challenge.persists, sorted(source)):
            handed[name] = source[name][:room]
            room = room and room - len(handed[name])


@functools.lru_cache(maxsize=16)
def _given(folder: Path, digest: str, seed: int, is_shipped: bool) -> list[Files]:
    """Give the files that arrive with each step."""
    challenge = Challenge.load(folder)
    # Starter files may be generated, and only our own generators run without isolation.
    sandbox = get_sandbox(only_baselines=is_shipped or not challenge.is_generated)
    with standalone_trial(challenge, sandbox, seed=seed) as trial:
        instance = Instance.of(challenge, trial)
        starter = instance.starter(trial.new_folder("starter"))
        later = [instance.folder / f"steps/step_{n}" for n in range(2, challenge.steps + 1)]
        first = _in_setup(starter / "setup") if challenge.native else read(starter)
        return [first, *map(_in_setup, later)]


def _in_setup(folder: Path) -> Files:
    return {f"setup/{name}": data for name, data in read(folder).items()}
