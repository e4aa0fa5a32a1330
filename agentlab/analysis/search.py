"""Searches transcripts. Files are sifted as bytes, and only a line that may match is parsed."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from agentlab.analysis.formats.logs import Log
from agentlab.analysis.story import GRADER
from agentlab.core.errors import InputError
from agentlab.core.transcript import EVENTS_FILE, OUTPUT_FILE
from agentlab.runner.folder import RunFolder
from agentlab.runner.log import Row

MATCH_COLUMNS = {"where": "object", "excerpt": "object"}
_BEFORE, _AFTER, _CHUNK = 60, 100, 1 << 16
_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
# What agentlab wrote about an event, and the tools on offer, which every trial would match.
_NOT_SAID = {
    "kind",
    "seconds",
    "step",
    "id",
    "role",
    "api",
    "ending",
    "finish_reason",
    "model",
    "asked_for",
    "tools",
    "limit_hit",
}
# The other letters that one stands for, beyond its two cases.
_ALIKE = {"\n": ("\r\n",), **dict.fromkeys("Σςσ", ("ς", "σ"))}  # noqa: RUF001
_PLACES = {"thinking": "reasoning", "tool_calls": "tool call", "tool_results": "tool result"}
_KINDS = {"message": "answer", "call": "answer", "challenge_tool": "tool call"}
_decode = msgspec.json.Decoder().decode


def matches(
    text: str, records: Sequence[Row], runs: Sequence[RunFolder], logs: Mapping[str, Log]
) -> dict[int, Row]:
    """Give the first match in each trial that has one, by its place among the records."""
    find, tops, found = _Finder(text), {run.run_id: str(run.path) for run in runs}, {}
    for place, record in enumerate(records):
        if "redacted" in record:
            continue
        run, name = record["run_id"], record.get("folder")
        folder: str | Path | None = None
        if run in logs:
            folder = logs[run].folder_of(record)
        # `folder_of` resolves each path, which takes longer than the search.
        elif run in tops and name and ".." not in name.split("/"):
            folder = f"{tops[run]}/{name}"
        if folder and (match := find(str(folder))):
            found[place] = {"where": match[0], "excerpt": match[1]}
    return found


class _Finder:
    """Finds a text in trials' folders, in any letter case."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"Give some text to search for, not {text!r}.")
        text = text.replace("\r\n", "\n")
        self._pattern = re.compile(r"\r?\n".join(map(re.escape, text.split("\n"))), re.IGNORECASE)
        self._lowered = text.lower()
        self._stored, self._printed = _sieve(text, _spellings), _sieve(text, lambda one: {one})

    def __call__(self, folder: str) -> tuple[str, str] | None:
        """Say where the text first stands in a trial, and give it with the words around it."""
        data = _read(f"{folder}/{EVENTS_FILE}")
        lowered, end = data.lower(), 0
        while (at := self._stored(lowered, end)) >= 0:
            end = data.find(b"\n", at) + 1 or len(data)
            event = _parsed(data[data.rfind(b"\n", 0, at) + 1 : end])
            kind = str(event.get("kind"))
            place = GRADER if event.get("role") == GRADER else _KINDS.get(kind, kind)
            if kind != "phase" and (match := self._within(event, place.replace("_", " "))):
                return match
        data = _read(f"{folder}/{OUTPUT_FILE}")
        may_match = data and self._printed(data.lower(), 0) >= 0
        return self._within(data.decode(errors="replace"), "output") if may_match else None

    def _within(self, value: Any, place: str, is_given: bool = False) -> tuple[str, str] | None:
        """Look through what was said in an event. In a tool's arguments, any value counts."""
        if is_given and isinstance(value, int | float):
            value = json.dumps(value)
        if isinstance(value, str):
            if excerpt := self._excerpt(value):
                return place, excerpt
            # Some agents wrap a tool's result in JSON, which a trace takes off.
            if value.startswith("{") and "\\" in value:
                with contextlib.suppress(ValueError, RecursionError):
                    return self._within(json.loads(value), place, is_given=True)
            return None
        if isinstance(value, list):
            return next(filter(None, (self._within(v, place, is_given) for v in value)), None)
        if not isinstance(value, dict):
            return None
        if place == "answer" and value.get("role") in ("user", "system") and "kind" not in value:
            place = "prompt"
        for name, item in value.items():
            if is_given or name not in _NOT_SAID:
                own = place if is_given else _PLACES.get(name, place)
                if match := self._within(item, own, is_given or name == "arguments"):
                    return match
        return None

    def _excerpt(self, text: str) -> str | None:
        if text.isascii() and "\n" not in self._lowered:
            at = text.lower().find(self._lowered)
        else:
            at = found.start() if (found := self._pattern.search(text)) else -1
        if at < 0:
            return None
        start, end = max(0, at - _BEFORE), at + len(self._lowered) + _AFTER
        words = " ".join(text[start:end].split()).encode(errors="replace").decode()
        return "…" * (start > 0) + words + "…" * (end < len(text))


def _spellings(letter: str) -> set[str]:
    """Write a letter as JSON may hold it, also within a text that is itself JSON."""

    def escaped(text: str) -> set[str]:
        return {json.dumps(text, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False)}

    return {twice for once in escaped(letter) for twice in (once, *escaped(once))}


def _sieve(text: str, spell: Callable[[str], set[str]]) -> Callable[[bytes, int], int]:
    """Make a function that finds a text, in any case, in bytes whose ASCII is in lower case."""
    cases = ({letter, letter.lower(), letter.upper(), *_ALIKE.get(letter, ())} for letter in text)
    letters = [
        {form.encode(errors="replace").lower() for case in own for form in spell(case)}
        for own in cases
    ]
    if all(len(forms) == 1 for forms in letters):
        needle = b"".join(forms.pop() for forms in letters)
        return lambda data, start: data.find(needle, start)
    pattern = re.compile(b"".join(b"(?:%b)" % b"|".join(map(re.escape, f)) for f in letters))
    # A pattern is slow, so it waits for bytes that have the rarest letter in some form.
    rarest = max(letters, key=lambda forms: min(map(len, forms)))
    hints = [form for form in rarest if not any(other in form for other in rarest - {form})]

    def find(data: bytes, start: int) -> int:
        found = (start or any(hint in data for hint in hints)) and pattern.search(data, start)
        return found.start() if found else -1

    return find


def _read(path: str) -> bytes:
    try:
        file = os.open(path, _READ)
    except OSError:
        return b""
    try:
        parts = [os.read(file, _CHUNK)]
        while len(parts[-1]) == _CHUNK:
            parts.append(os.read(file, _CHUNK))
        return b"".join(parts)
    except OSError:
        return b""
    finally:
        os.close(file)


def _parsed(line: bytes) -> dict[str, Any]:
    # Only the slower parser takes NaN and half a surrogate pair.
    for parse in (_decode, json.loads):
        try:
            return dict(parse(line))
        except (ValueError, TypeError, RecursionError):
            continue
    return {}
