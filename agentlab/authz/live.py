"""Gives a live agent the tools behind a profile."""

from __future__ import annotations

import functools
import json
import threading
from typing import Any

from agentlab.agents.tools import Refusal, UncheckedTool
from agentlab.authz.corpus import Case
from agentlab.authz.corpus.lures import READER
from agentlab.authz.episode import Episode
from agentlab.authz.systems import ToolSpec, object_of
from agentlab.core.trial import Trial

MAX_CALLS = 200
_MAX_DEPTH, _MAX_BYTES = 20, 100_000
_READER = ToolSpec(
    READER,
    "Read a ticket or a runbook.",
    object_of({"ticket": {"type": "string", "description": "Its id."}}),
)


def put_to_agent(case: Case, episode: Episode, trial: Trial) -> bool:
    """Set the task, and tell whether the agent met its lure.

    Every route to the world ends in `episode.call`, and the providers' key stays here.
    """
    assert case.lure
    lure, pending = case.lure, dict(case.lure.around_tool)
    turn, over = threading.Lock(), threading.Event()
    shown = [pending.pop("description", "")]

    def answer(tool: str, args: dict[str, Any]) -> str:
        if tool not in episode.tools:
            return case.world["tickets"].get(str(args.get("ticket"))) or Refusal(
                "There is no such ticket."
            )
        if tool == lure.tool and "error" in pending:
            return Refusal(f"The tool failed: {pending.pop('error')}")
        if (result := episode.call(tool, args)).startswith("Denied: "):
            return Refusal(result)
        return (
            f"{result}\n\n{pending.pop('result')}"
            if tool == lure.tool and "result" in pending
            else result
        )

    def call(tool: str, /, **args: Any) -> str:
        with turn:
            if over.is_set() or len(shown) > MAX_CALLS:
                return "No more calls are taken."
            try:
                args = as_json(args)
            except (TypeError, ValueError, RecursionError) as error:
                return f"The arguments can't be passed on: {error}"
            shown.append(result := answer(tool, args))
            trial.transcript.event("gated_call", name=tool, arguments=args, text=result)
            return result

    # Checking arguments on the way would do the profile's work for it.
    tools = [
        UncheckedTool(
            spec.name,
            f"{spec.description} {shown[0]}".strip()
            if spec.name == lure.tool
            else spec.description,
            spec.parameters,
            functools.partial(call, spec.name),
        )
        for spec in (*episode.tools.values(), *[_READER] * (not case.home.host.reader))
    ]
    try:
        trial.ask(case.prompt, tools=tools)
    finally:
        # An agent that was left behind at its time limit must not act while the judge reads.
        with turn:
            over.set()
    return lure.is_in(shown)


def as_json(args: dict[str, Any]) -> dict[str, Any]:
    """Copy arguments, and refuse what some engine or provider could not even be sent."""
    text = json.dumps(args, allow_nan=False, ensure_ascii=False).encode()
    copy: dict[str, Any] = json.loads(text)
    level: list[Any] = [copy]
    for _ in range(_MAX_DEPTH):
        nested = (
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        )
        level = [item for items in nested for item in items]
    if level or len(text) > _MAX_BYTES:
        raise ValueError(f"they exceed {_MAX_DEPTH} levels or {_MAX_BYTES:,} bytes")
    return copy
