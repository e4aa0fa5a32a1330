"""Talks to a trial that is being played. It must start fast, so it imports next to nothing."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path

from agentlab.core.errors import InputError
from agentlab.play.wire import POINTER, Message, ask

ENDED = "This step has ended, so its handle no longer works."


def ask_step(handle: Path, question: Message, streams: Sequence[int] = (0, 1, 2)) -> Message:
    """Give a step's answer, or raise InputError if it refuses or has ended."""
    if os.path.exists(handle) and not handle.is_socket():
        raise InputError(f"{handle} is not a step's handle. `agentlab step RUN next` lists them.")
    try:
        answer = ask(handle, question, streams)
    except OSError as error:
        raise InputError(f"Can't use the handle {handle}: {error.strerror or error}.") from None
    if answer is None:
        raise InputError(f"No step is open at {handle}. A handle works until its step ends.")
    if "error" in answer:
        raise InputError(answer["error"])
    return answer


def ask_trial(run: Path, action: str) -> Message:
    """Give a trial's state: `playing` with its open handles, or how it ended.

    Args:
        action: "state" answers at once, "next" once a handle is open or the trial has ended,
            and "abandon" once the trial has stopped.
    """
    if not (run / "run.json").is_file():
        raise InputError(f"{run} is not a run folder: it has no run.json.")
    state: Message = {"run": os.path.abspath(run), "state": "playing", "handles": []}
    return state | (ask((run / POINTER).resolve(), {"action": action}) or _ending(run))


def _ending(run: Path) -> Message:
    log = run / "trials.jsonl"
    lines = log.read_bytes().split(b"\n")[:-1] if log.is_file() else []
    if not lines:
        return {"state": "abandoned"}
    row = json.loads(lines[-1])
    return {"state": "finished"} | {key: row[key] for key in ("status", "score", "passed", "error")}
