"""Tells a transcript in order, in one form for every kind of agent, for a reader or a model."""

from __future__ import annotations

import contextlib
import json
import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agentlab.analysis.calls import Event
from agentlab.analysis.formats.logs import MISSHAPEN
from agentlab.core.transcript import read_events, read_output
from agentlab.gateway.history import conversations

_SPEAKERS = {"prompt": "Prompt", "system": "System prompt", "reminder": "Reminder"}
_SPEAKERS |= {"observation": "Observation"}
_WARNINGS = {
    "cut": "The transcript was full, so its end is missing.",
    "damaged": "This part of the transcript is damaged.",
}
_PLACE: dict[str, Any] = {"seconds": int | float, "step": int, "role": str}
_SHARED_START = 256
GRADER = "grader"


@dataclass
class Use:
    """A call of a tool. It has no `result` if none was recorded."""

    name: str
    arguments: Any
    id: object = None
    result: str | None = None
    seconds: float | None = None

    @property
    def given(self) -> str:
        """The arguments, with a long text on lines of its own."""
        if not isinstance(self.arguments, dict):
            return _written(self.arguments)
        texts = {name: _written(value) for name, value in self.arguments.items()}
        if len(texts) == 1 and texts.keys() & {"command", "cmd"}:
            return next(iter(texts.values()))
        return "\n".join(f"{k}:\n{v}" if "\n" in v else f"{k}: {v}" for k, v in texts.items())

    @property
    def returned(self) -> str:
        """The result. JSON that hides lines in its texts is laid out as arguments are."""
        if (text := self.result or "").startswith("{") and "\\n" in text:
            with contextlib.suppress(ValueError, RecursionError):
                return Use("", json.loads(text)).given
        return text


@dataclass
class Entry:
    """One thing that happened.

    Attributes:
        kind: "input", "model", "tool", "reply" or "note".
        call: Of a model's call: its model, tokens, cost and latency, as far as they are known.
        fault: The fault that the gateway injected into it.
        problem: What went wrong.
    """

    kind: str
    title: str
    text: str = ""
    thinking: str = ""
    uses: list[Use] = field(default_factory=list)
    call: Event = field(default_factory=dict)
    fault: str = ""
    problem: str = ""
    step: int | None = None
    role: str | None = None
    seconds: float | None = None


def read_story(folder: Path | None) -> list[Entry]:
    """Read a trial's folder. What its agent printed comes last, unless that was its reply."""
    if not folder:
        return []
    events, story = read_events(folder), list[Entry]()
    calls = [event for event in events if event["kind"] == "call"]
    try:
        histories = dict(zip(map(id, calls), conversations(calls), strict=True))
    except MISSHAPEN:
        histories = {}
    turns: dict[object, _Turn] = defaultdict(lambda: _Turn(story))
    for event in events:
        # The built-in agent tells its own conversation, so the gateway adds only the faults.
        if event["kind"] == "message" and "latency_s" in event:
            turns[_whose(event)].tells_itself = True
    for event in events:
        try:
            turns[_whose(event)].read(event, histories.get(id(event)))
        except MISSHAPEN:
            story.append(Entry("note", "Warning", problem=_WARNINGS["damaged"]))
    printed = read_output(folder).strip()
    if printed and printed not in (str(event.get("text")).strip() for event in events):
        story.append(Entry("note", "All that it printed", printed))
    return story


def as_text(story: list[Entry]) -> str:
    """Write a story with nothing left out."""
    parts = []
    for entry in story:
        parts += [f"[{entry.title}]", entry.fault and f"Injected fault: {entry.fault}"]
        parts += [entry.thinking and f"Reasoning: {entry.thinking}", entry.text, entry.problem]
        for use in entry.uses:
            parts += [f"[Tool call: {use.name}]", use.given]
            parts += [] if use.result is None else ["[Tool result]", use.result]
    return "\n".join(filter(None, parts))


def _whose(event: Event) -> str:
    return f"{event.get('step')} {event.get('role')}"


class _Turn:
    """Reads the events of one role in one step. Several roles may take their turns at once."""

    def __init__(self, story: list[Entry]) -> None:
        self.tells_itself = False
        self._story, self._event, self._prompt = story, Event(), ""
        self._speaker: Entry | None = None
        self._waiting: list[Use] = []
        # A player's shell command may itself call tools.
        self._running: list[tuple[Use, float | None]] = []
        self._history: list[Event] = []

    def read(self, event: Event, history: list[Event] | None) -> None:
        kind, text, self._event = event["kind"], str(event.get("text") or ""), event
        if kind in _SPEAKERS:
            self._add("input", _SPEAKERS[kind], text)
            self._prompt, self._speaker = text if kind == "prompt" else self._prompt, None
        elif kind == "call":
            self._relayed(event, history or [event["reply"]])
        elif kind == "aside":
            self._add("input", "Sent to another model", str(event.get("asked") or ""))
            call, problem = event | (event.get("usage") or {}), str(event.get("error") or "")
            self._add("note", "Its answer", text, call=call, problem=problem)
        elif kind == "message" and event.get("role") == GRADER and "step" not in event:
            # Another tool's log has a grader's answers among those of its agent.
            call = event | (event.get("usage") or {})
            self._add("note", "The grader's answer", text, call=call)
        elif kind == "message":
            self._offered(event)
            self._speaker = self._answer(event, event | (event.get("usage") or {}))
        elif kind == "tool_call":
            self._called(Use(str(event["name"]), event["arguments"]))
        elif kind == "tool_result":
            self._returned(text)
        elif kind == "challenge_tool":
            said = event["stdout"] + event["stderr"]
            said += f"\n[exit code {event['code']}]" if event["code"] else ""
            given = "\n".join(filter(None, [" ".join(event["args"]), event["stdin"]]))
            self._add("tool", "Task's tool", uses=[Use(event["tool"], given, result=said)])
        elif {"name", "arguments", "text"} <= event.keys():
            self._add("tool", "Tool", uses=[Use(event["name"], event["arguments"], result=text)])
        elif kind == "reply":
            self._replied(event, text)
        elif kind == "retry":
            call = event | (event.get("usage") or {})
            self._add("note", "Failed call", problem=text, call=call)
        elif kind in _WARNINGS:
            self._add("note", "Warning", problem=_WARNINGS[kind])
        elif kind != "phase":
            rest = {
                k: v for k, v in event.items() if k not in ("kind", *_PLACE) and v not in (None, "")
            }
            said = text if rest.keys() == {"text"} else Use("", rest).given
            self._add("note", kind.replace("_", " ").capitalize(), said)

    def _add(self, kind: str, title: str, text: str = "", **more: Any) -> Entry:
        place: Event = {
            n: v for n, types in _PLACE.items() if isinstance(v := self._event.get(n), types)
        }
        self._story.append(entry := Entry(kind, title, text, **more, **place))
        return entry

    def _answer(self, message: Event, call: Event, **more: Any) -> Entry:
        text, thinking = (str(message.get(name) or "") for name in ("text", "thinking"))
        if message.get("from_input"):
            return self._add("input", "Earlier answer", text)
        return self._add("model", "Model", text, thinking=thinking, call=call, **more)

    def _offered(self, event: Event) -> None:
        if tools := event.get("tools"):
            self._add("input", "Tools offered", ", ".join(str(tool.get("name")) for tool in tools))

    def _relayed(self, call: Event, conversation: list[Event]) -> None:
        fault, problem = str(call.get("fault") or ""), str(call.get("error") or "")
        if self.tells_itself:
            if fault:
                self._add("note", "Gateway", fault=fault, problem=problem)
            return
        self._sent(conversation[:-1])
        self._offered(call)
        self._history, reply = conversation, call["reply"]
        uses = [Use(str(c["name"]), c["arguments"], c["id"]) for c in reply.get("tool_calls", ())]
        self._speaker = self._answer(reply, call, uses=uses, fault=fault, problem=problem)
        self._waiting += uses

    def _sent(self, history: list[Event]) -> None:
        """Add what a call's history has that is new: each result goes beside its tool's call."""
        same = [a == b for a, b in zip(history, self._history, strict=False)]
        spoken = [n for n, message in enumerate(history, 1) if message["role"] == "assistant"]
        start = max([[*same, False].index(False), *spoken])
        for place, message in enumerate(history[start:], start):
            for result in message.get("tool_results", ()):
                # Gemini's calls may have no id, and then a result names its tool.
                own = [use for use in self._waiting if result["id"] in (use.id, use.name)]
                if use := next(iter(own or self._waiting[-1:]), None):
                    self._waiting = [other for other in self._waiting if other is not use]
                    use.result = result["text"]
            text = message["text"]
            # Some agents keep their whole history in one prompt that grows.
            earlier = "".join(m["text"] for m in self._history[place : place + 1])
            if (shared := len(os.path.commonprefix([earlier, text]))) >= _SHARED_START:  # noqa: RUF071
                text = text[shared:] and f"…{text[shared:]}"
            if text.strip() and text.strip() != self._prompt.strip():
                is_system = message["role"] == "system"
                self._add("input", "System prompt" if is_system else "Sent to the model", text)

    def _called(self, use: Use) -> None:
        asked = (one for one in self._waiting if one.arguments == use.arguments and not one.result)
        if same := next(asked, None):
            use = same
        elif self._speaker and not self._history:
            self._speaker.uses.append(use)
        else:
            self._add("tool", "Tool", uses=[use])
        self._running.append((use, self._event.get("seconds")))

    def _returned(self, text: str) -> None:
        if not self._running:
            self._add("input", "Tool result", text)
            return
        use, started = self._running.pop()
        use.result = text
        if started is not None and "seconds" in self._event:
            use.seconds = self._event["seconds"] - started

    def _replied(self, event: Event, text: str) -> None:
        code, limit = event.get("exit_code"), event.get("limit_hit")
        problem = f"Stopped at the {limit} limit." if limit else code and f"Exit code {code}."
        is_repeat = self._speaker and self._speaker.text.strip() == text.strip()
        if problem or not is_repeat:
            self._add("reply", "Reply", "" if is_repeat else text, problem=problem or "")
        self._speaker = None


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
