"""The table of model calls, read from the trials' transcripts."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentlab.analysis.redaction import LEFT_OUT
from agentlab.core.transcript import read_events
from agentlab.gateway.history import conversations

Event = dict[str, Any]
CALL_COLUMNS = {
    "call": "Int64",
    "step": "Int64",
    "role": None,
    "api": None,
    "model": None,
    "ending": None,
    "status": "Int64",
    "input_tokens": "Int64",
    "cached_tokens": "Int64",
    "output_tokens": "Int64",
    "reasoning_tokens": "Int64",
    "cost_usd": "float64",
    "latency_s": "float64",
    "seconds": "float64",
    "finish_reason": None,
    "tool_calls": "Int64",
    "fault": None,
    "error": None,
}


def calls_in(folder: Path, *, is_redacted: bool = False) -> Iterator[Event]:
    """Give the columns of each call in a trial's folder, in the order in which they ended."""
    events = read_events(folder)
    if any(event["kind"] == "cut" for event in events):
        warnings.warn(
            f"The transcript in {folder} is full, so it lacks the last calls.", stacklevel=1
        )
    # The built-in agent writes its own events too, when it calls through the gateway.
    relayed = {(e.get("step"), e.get("role")) for e in events if e["kind"] == "call"}
    number = 0
    for event in events:
        is_own = (event.get("step"), event.get("role")) not in relayed and event.get("usage")
        if event["kind"] == "call":
            row = {**event, "tool_calls": len(event["reply"].get("tool_calls", ()))}
        elif (
            event["kind"] in ("message", "aside", "retry")
            and is_own
            and event["usage"].get("llm_calls")
        ):
            failed = {"ending": "failed", "error": event.get("text")}
            ending = failed if event["kind"] == "retry" else {"ending": "answered"}
            row = {**event, **event["usage"], **ending}
        else:
            continue
        error = LEFT_OUT if is_redacted and row.get("error") else row.get("error")
        yield row | {"call": (number := number + 1), "error": error}


def whole_calls(folder: Path) -> list[Event]:
    """Give the calls that the gateway relayed for a trial, with nothing stored by reference.

    Each has all its `messages` and `tools`, and its `reply`.
    """
    calls = [event for event in read_events(folder) if event["kind"] == "call"]
    tools = {call["call"]: call.get("tools", []) for call in calls}
    return [
        {**call, "messages": said[:-1], "tools": tools.get(call.get("tools_of_call", call["call"]))}
        for call, said in zip(calls, conversations(calls), strict=True)
    ]
