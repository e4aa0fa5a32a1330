"""Searches transcripts. Files are sifted as bytes, and only a line that may match is parsed."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from agentlab.analysis.formats.logs import Log
from agentlab.core.errors import InputError
from agentlab.core.transcript import EVENTS_FILE, OUTPUT_FILE
from agentlab.runner.folder import RunFolder
from agentlab.runner.log import Row

MATCH_COLUMNS = {"where": "object", "excerpt": "object"}
_BEFORE, _AFTER, _CHUNK = 60, 100, 1 << 16
_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
# What agentlab wrote about an event, and the tools on offer, which every trial would match.
_NOT_SAID = {"kind", "id", "role", "api", "ending", "finish_reason", "model", "asked_for", "tools"}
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
        self._pattern = re.compile(re.escape(text), re.IGNORECASE)
        self._in_events, self._in_output = _sieve(text, _in_json), _sieve(text, _in_bytes)

    def __call__(self, folder: str) -> tuple[str, str] | None:
        """Say where the text first stands in a trial, and give it with the words around it."""
        data = _read(f"{folder}/{EVENTS_FILE}")
        lowered, end = data.lower(), 0
        while (at := self._in_events(lowered, end)) >= 0:
            end = data.find(b"\n", at) + 1 or len(data)
            event = _parsed(data[data.rfind(b"\n", 0, at) + 1 : end])
            kind = str(event.get("kind"))
            for place, text in _texts(event, _KINDS.get(kind) or kind.replace("_", " ")):
                if excerpt := self._excerpt(text):
                    return place, excerpt
        data = _read(f"{folder}/{OUTPUT_FILE}")
        may_match = data and self._in_output(data.lower(), 0) >= 0
        excerpt = self._excerpt(data.decode(errors="replace")) if may_match else None
        return ("output", excerpt) if excerpt else None

    def _excerpt(self, text: str) -> str | None:
        if not (found := self._pattern.search(text)):
            return None
        start, end = max(0, found.start() - _BEFORE), found.end() + _AFTER
        words = " ".join(text[start:end].split()).encode(errors="replace").decode()
        return "…" * (start > 0) + words + "…" * (end < len(text))


def _sieve(text: str, spell: Callable[[str], set[bytes]]) -> Callable[[bytes, int], int]:
    """Make a function that finds any spelling of a text in bytes whose ASCII is in lower case."""
    cases = ({letter, letter.lower(), letter.upper()} for letter in text)
    letters = [{form.lower() for case in each for form in spell(case)} for each in cases]
    if all(len(forms) == 1 for forms in letters):
        needle = b"".join(forms.pop() for forms in letters)
        return lambda data, start: data.find(needle, start)
    pattern = re.compile(b"".join(b"(?:%b)" % b"|".join(map(re.escape, f)) for f in letters))
    return lambda data, start: found.start() if (found := pattern.search(data, start)) else -1


def _in_json(letter: str) -> set[bytes]:
    """A run's transcript escapes all but ASCII, and that of an imported log does not."""
    forms = (json.dumps(letter, ensure_ascii=escaped)[1:-1] for escaped in (True, False))
    return {form.encode(errors="replace") for form in forms}


def _in_bytes(letter: str) -> set[bytes]:
    return {letter.encode(errors="replace")}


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


def _texts(value: Any, place: str, is_given: bool = False) -> Iterator[tuple[str, str]]:
    """Walk what was said in an event. In a tool's arguments, a key may have any name."""
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, place, is_given)
    elif isinstance(value, dict):
        if place == "answer" and value.get("role") in ("user", "system") and "kind" not in value:
            place = "prompt"
        for name, item in value.items():
            if is_given:
                yield from _texts(item, place, is_given)
            elif name not in _NOT_SAID:
                yield from _texts(item, _PLACES.get(name, place), name == "arguments")
