"""Exports trials with their transcripts, in another tool's format."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from agentlab.analysis.formats import atif, chat, digest, inspect_writer
from agentlab.analysis.formats.dialogue import Dialogue, read_dialogue
from agentlab.analysis.formats.exported import Exported
from agentlab.analysis.formats.logs import MISSHAPEN
from agentlab.analysis.pooling import given_name
from agentlab.core.errors import InputError
from agentlab.core.files import write_atomic
from agentlab.runner.folder import RunFolder
from agentlab.runner.log import Row

WRITERS = {"atif": atif.files, "inspect": inspect_writer.files, "chat": chat.files}
FORMATS = (*WRITERS, *digest.FORMATS)


def write_logs(
    records: Sequence[Row],
    path: Path,
    name: str,
    folder_of: Callable[[Row], Path | None],
    runs: Sequence[RunFolder],
    check_target: Callable[[Path], None],
) -> Path:
    """Do the work of `Results.export` for one of `WRITERS`."""
    calm = [record for record in records if not record.get("stress")]
    # Only a log of Inspect says how many trials were planned.
    chosen = [r for r in calm if name == "inspect" or r["status"] not in ("pending", "skipped")]
    if not chosen:
        raise InputError("There is no trial to export. Those under stress, or not run, stay out.")
    if stressed := len(records) - len(calm):
        warnings.warn(f"The trials under stress ({stressed:,}) are left out.", stacklevel=3)
    partial_ones = list[Row]()

    def read(record: Row) -> Dialogue:
        try:
            dialogue = read_dialogue(folder_of(record))
        except MISSHAPEN:
            dialogue = Dialogue(is_whole=False)
        partial_ones.extend([] if dialogue.is_whole else [record])
        return dialogue

    by_id, seen, trials = {run.run_id: run for run in runs}, Counter[object](), []
    for record in chosen:
        seen[key := (record["suite"], record["task_id"], record["agent"], record["mode"])] += 1
        trials.append(
            _described(record, seen[key], partial(read, record), by_id.get(record["run_id"]))
        )
    for target, content in WRITERS[name](trials, path):
        check_target(target)
        write_atomic(target, content)
    if partial_ones:
        first = f"the first is of {partial_ones[0]['agent']} on {partial_ones[0]['task_id']}"
        message = f"Some transcripts ({len(partial_ones):,}) are cut or damaged: {first}."
        warnings.warn(message, stacklevel=3)
    return path


def _described(
    record: Row, number: int, read: Callable[[], Dialogue], run: RunFolder | None
) -> Exported:
    if not run:
        return Exported(record, number, read)
    from agentlab.agents.identity import public_digest

    name = given_name(record, "agent")
    agent = next(agent for agent in run.plan.agents if agent["name"] == name)
    model = agent["options"]["model"] if agent.get("kind") == "llm" else None
    record = record | {"agent_digest": public_digest(agent)}
    return Exported(record, number, read, run.header.get("created"), model)
