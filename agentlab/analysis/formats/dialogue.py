"""Gives a transcript as conversations, in one form for every kind of agent.

The gateway's calls say best what a model saw. Without them, the events of the built-in agent or of
an imported log do. A command that calls no model has only its prompt, its tools and its reply.
"""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from agentlab.analysis.calls import Event, whole_calls
from agentlab.core.transcript import read_events

_COUNTS = ("input_tokens", "cached_tokens", "output_tokens", "cost_usd")
_SPEAKERS = {"prompt": "user", "reminder": "user", "observation": "user", "system": "system"}


@dataclass
class ToolUse:
    """A call of a tool. It has no `result` if the trial ended first."""

    id: str
    name: str
    arguments: Any
    result: str | None = None

    @property
    def as_object(self) -> dict[str, Any]:
        """The arguments, for a format that can't hold what a model garbled."""
        is_object = isinstance(self.arguments, dict)
        return self.arguments if is_object else {"INVALID_JSON": self.arguments}


@dataclass
class Turn:
    """What the `system`, the `user` or the `assistant` said.

    Attributes:
        usage: The known counts of the model's call. None if no call made this turn.
        is_context: The assistant did not say it here. It was put in the history that it read.
    """

    role: str
    text: str
    thinking: str = ""
    uses: list[ToolUse] = field(default_factory=list)
    usage: dict[str, Any] | None = None
    model: str | None = None
    seconds: float | None = None
    is_context: bool = False


@dataclass
class Conversation:
    """One context of a model: each turn was given all the turns before it."""

    step: int | None = None
    role: str | None = None
    turns: list[Turn] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Dialogue:
    """The conversations of a trial.

    Attributes:
        prompt: The first that the agent was given, before it made its own of it.
        answer: The agent's last reply.
        is_whole: False if the transcript was cut or damaged.
    """

    conversations: list[Conversation] = field(default_factory=list)
    prompt: str = ""
    answer: str = ""
    is_whole: bool = True

    def timeline(self) -> Iterator[tuple[Conversation, Turn]]:
        """Give each turn once, without the history that a later conversation was given again."""
        said = set()
        for conversation in self.conversations:
            turns = conversation.turns
            again = [n for n, turn in enumerate(turns, 1) if turn.is_context and _key(turn) in said]
            yield from ((conversation, turn) for turn in turns[max(again, default=0) :])
            said |= {_key(turn) for turn in turns if turn.role == "assistant"}


def read_dialogue(folder: Path | None) -> Dialogue:
    """Read a trial's folder."""
    events = read_events(folder) if folder else []
    whole = {call["call"]: call for call in whole_calls(folder)} if folder else {}
    dialogue = Dialogue(is_whole=not any(e["kind"] in ("cut", "damaged") for e in events))
    ids = map("call_{}".format, itertools.count(1))
    for own in _requests(events):
        calls = [whole[e["call"]] for e in own if e["kind"] == "call" and e["ending"] == "answered"]
        found = _relayed(calls, ids) if calls else [_written(own, ids)]
        step, role = own[0].get("step"), own[0].get("role")
        dialogue.conversations += (
            replace(conversation, step=step, role=role)
            for conversation in found
            # A grader's reply in an imported log comes without its question.
            if conversation.turns and (not role or conversation.turns[0].role != "assistant")
        )
    dialogue.prompt = next((e["text"] for e in events if e["kind"] == "prompt"), "")
    replies = [e["text"] for e in events if e["kind"] == "reply"]
    said = [turn.text for _, turn in dialogue.timeline() if turn.role == "assistant"]
    dialogue.answer = (replies or said or [""])[-1]
    return dialogue


def _requests(events: Sequence[Event]) -> list[list[Event]]:
    """Group the events from each prompt to its reply. Roles may work at the same time."""
    found, under_way = [], dict[tuple[Any, Any], list[Event]]()
    ended: dict[Any, list[Event]] = {}
    for event in events:
        key = event.get("step"), event.get("role")
        if event.get("continues") and key[1] in ended:
            under_way[key] = ended[key[1]]
        if key not in under_way:
            found.append(under_way.setdefault(key, []))
        under_way[key].append(event)
        if event["kind"] == "reply":
            ended[key[1]] = under_way.pop(key)
    return found


def _written(events: Sequence[Event], ids: Iterator[str]) -> Conversation:
    conversation = Conversation()
    turns, has_model = conversation.turns, any(event["kind"] == "message" for event in events)
    for event in events:
        kind, text, seconds = event["kind"], str(event.get("text") or ""), event.get("seconds")
        # A player's shell command may itself call tools, and gets its result after theirs.
        recent = turns[-1:] if has_model or kind != "tool_result" else turns
        waiting = [use for turn in recent for use in turn.uses if use.result is None]
        if kind == "system" and [turn.role for turn in turns] == ["user"]:
            # The built-in agent notes its system prompt after the suite's prompt.
            turns.insert(0, Turn("system", text))
        elif kind in _SPEAKERS:
            turns.append(Turn(_SPEAKERS[kind], text, seconds=seconds))
        elif kind == "message":
            # Here `tool_calls` is a count, and the calls follow as events of their own.
            usage = event.get("usage") and event | event["usage"]
            turn = _spoken(event | {"tool_calls": ()}, usage, seconds)
            turns.append(replace(turn, is_context=bool(event.get("from_input"))))
            conversation.tools = event.get("tools") or conversation.tools
        elif kind == "tool_call":
            if not (has_model and turns and turns[-1].role == "assistant"):
                turns.append(Turn("assistant", "", seconds=seconds))
            turns[-1].uses.append(ToolUse(next(ids), str(event["name"]), event["arguments"]))
        elif kind == "tool_result" and waiting:
            waiting[-1].result = text
        elif kind == "tool_result":
            turns.append(Turn("user", text, seconds=seconds))
        elif kind == "reply" and not has_model:
            turns.append(Turn("assistant", text, seconds=seconds))
    return conversation


def _relayed(calls: Sequence[Event], ids: Iterator[str]) -> list[Conversation]:
    """Let a call continue the conversation with which its history begins, or start another."""
    found = list[tuple[Conversation, list[str]]]()
    for call in calls:
        turns = _turns(call["messages"])
        keys = list(map(_key, turns))
        continued = (pair for pair in reversed(found) if _continues(*pair, turns, keys))
        if not (pair := next(continued, None)):
            found.append(pair := (Conversation(), []))
        conversation, known = pair
        if known:
            for use, answered in zip(
                conversation.turns[-1].uses, turns[len(known) - 1].uses, strict=True
            ):
                use.result = answered.result
        reply = _spoken(call["reply"], call, call.get("seconds"))
        for turn in (*turns[len(known) :], reply):
            turn.uses = [replace(use, id=next(ids)) for use in turn.uses]
            conversation.turns.append(turn)
            known.append(_key(turn))
        conversation.tools = call["tools"] or conversation.tools
    return [conversation for conversation, _ in found]


def _continues(before: Conversation, known: list[str], turns: list[Turn], keys: list[str]) -> bool:
    """Tell whether a history holds a conversation unchanged, with the results that it has."""
    if keys[: len(known)] != known:
        return False
    pairs = zip(before.turns[:-1], turns, strict=False)
    return all([u.result for u in a.uses] == [u.result for u in b.uses] for a, b in pairs)


def _turns(messages: Sequence[Event]) -> list[Turn]:
    """Read a call's history, with each result beside the use of the tool that gave it."""
    turns = list[Turn]()
    for message in messages:
        if message["role"] == "assistant":
            turns.append(replace(_spoken(message, None, None), is_context=True))
            continue
        uses = next((turn.uses for turn in reversed(turns) if turn.role == "assistant"), [])
        texts = []
        for result in message.get("tool_results", ()):
            waiting = [use for use in uses if use.result is None]
            # Gemini's calls may have no id, and then a result names its tool.
            if own := [use for use in waiting if result["id"] in (use.id, use.name)] or waiting:
                own[0].result = result["text"]
            else:
                texts.append(result["text"])
        if text := "\n".join(filter(None, [*texts, message["text"]])):
            turns.append(Turn("system" if message["role"] == "system" else "user", text))
    return turns


def _spoken(message: Event, usage: Event | None, seconds: float | None) -> Turn:
    uses = [ToolUse(c["id"], str(c["name"]), c["arguments"]) for c in message.get("tool_calls", ())]
    counts = usage and {name: usage[name] for name in _COUNTS if usage.get(name) is not None}
    text, thinking = (str(message.get(name) or "") for name in ("text", "thinking"))
    return Turn(
        "assistant", text, thinking, uses, counts, usage.get("model") if usage else None, seconds
    )


def _key(turn: Turn) -> str:
    """Tell turns apart. Agents send a reply back trimmed, and with new ids and no reasoning."""
    uses = [(use.name, use.arguments) for use in turn.uses]
    return json.dumps([turn.role, turn.text.strip(), uses], sort_keys=True)
