"""What an agent did to a challenge's files."""

import functools
import tempfile
from pathlib import Path

from agentlab.capability import manual
from agentlab.challenges.challenge import Challenge
from agentlab.challenges.corpus import Corpus
from agentlab.core.errors import AgentlabError
from agentlab.report.diffs import Files, compare, read
from agentlab.report.markup import Html, join, note
from agentlab.runner.folder import RunFolder
from agentlab.runner.log import Row
from agentlab.sandbox import get_sandbox


def changed_files(run: RunFolder, record: Row) -> Html | None:
    """Set a challenge's final files against its starter files."""
    folder = run.folder_of(record)
    if not folder or not (folder / "files").is_dir():
        return note("The agent changed no file.") if record["status"] == "scored" else None
    after = read(folder / "files")
    try:
        source = run.plan.suite["options"].get("challenges")
        (challenge,) = Corpus(source).select(record["columns"]["challenge"])
        if challenge.task.digest != record["task_digest"]:
            raise AgentlabError("the challenge has changed since this run")
        before = _starter(challenge.folder, challenge.task.digest, record["seed"], not source)
    except AgentlabError as error:
        reason = f"These are the final files. There is no diff: {str(error).rstrip('.')}."
        return join([note(reason), compare({}, after, "final")])
    if challenge.native:
        before = {name: data for name, data in before.items() if name.startswith("setup/")}
    if challenge.steps == 1:
        return compare(before, after)
    # Files that end with a step were not deleted by the agent.
    before = {name: data for name, data in before.items() if name in after}
    return join([note("The last step's files, against the first's."), compare(before, after)])


@functools.lru_cache(maxsize=16)
def _starter(folder: Path, digest: str, seed: int, is_shipped: bool) -> Files:
    challenge = Challenge.load(folder)
    # Starter files may be generated, and only our own generators run without isolation.
    harmless = is_shipped or not (folder / "generate.py").exists()
    with tempfile.TemporaryDirectory() as parent:
        manual.fetch(challenge, Path(parent), seed, get_sandbox(only_baselines=harmless))
        files = read(Path(parent, folder.name))
    return {name: data for name, data in files.items() if name != manual.RECEIPT}
