"""Streams what an agent is told, says and prints to its trial's folder."""

from __future__ import annotations

import contextlib
import json
import os
import threading
import time
from pathlib import Path
from typing import Any

from agentlab.core.records import Reply
from agentlab.core.secrets import Secrets

EVENTS_FILE = "transcript.jsonl"
OUTPUT_FILE = "output.log"
OUTPUT_HEAD = 2 << 20
OUTPUT_HELD = 256 << 10
OUTPUT_TAIL = 64 << 10
EVENTS_CAP = 16 << 20
TEXT_CAP = 256 << 10
START_LEFT_OUT = "[start left out]\n"
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND
_encode = json.JSONEncoder(default=str, skipkeys=True).encode


class Transcript:
    """Two capped files: events as JSON lines, and raw output.

    Prompts wait in memory until the agent does something, so an idle agent leaves no folder.

    Attributes:
        events: Those so far, as they are written.
        printed: The start of the output.
        is_written: Whether either file exists.
    """

    def __init__(self, folder: Path, secrets: Secrets) -> None:
        self._folder = folder
        self._secrets = secrets
        self._lock = threading.RLock()
        self._started = time.monotonic()
        self._files: dict[str, int] = {}
        self._waiting: list[bytes] = []
        self._event_bytes = 0
        self._output_bytes = 0
        self._unmasked: dict[str, bytes] = {}
        self._tail = b""
        self._closed = False
        self.events: list[dict[str, Any]] = []
        self.printed, self.is_written = b"", False

    def event(self, kind: str, **fields: Any) -> None:
        """Write an event now, such as a model's message or a tool call."""
        with self._lock:
            self._queue(kind, fields)
            self.flush()

    def prompt(self, text: str, **fields: Any) -> None:
        """Note a prompt."""
        with self._lock:
            self._queue("prompt", {**fields, "text": text})
            if self._files:
                self.flush()

    def reply(self, reply: Reply, **fields: Any) -> None:
        """Note how a call of the agent ended."""
        ending = {"text": reply.text, "exit_code": reply.exit_code, "limit_hit": reply.limit_hit}
        with self._lock:
            self._queue("reply", {**fields, **ending})
            if self._files or reply != Reply():
                self.flush()

    def output(self, stream: str, data: bytes) -> None:
        """Write raw output. Past the cap, only the end is kept."""
        with self._lock:
            data = self._unmasked.get(stream, b"") + data
            safe, self._unmasked[stream] = self._secrets.mask_stream(data)
            self.flush()
            self._keep(safe)

    @property
    def is_full(self) -> bool:
        """Whether events have been left out for want of room."""
        return self._event_bytes > EVENTS_CAP

    def flush(self) -> None:
        """Write the events that wait in memory."""
        with self._lock:
            waiting, self._waiting = self._waiting, []
            self._write(EVENTS_FILE, b"".join(waiting))

    def close(self) -> None:
        """Write the end of the output, and close the files."""
        with self._lock:
            try:
                self._keep(b"".join(self._unmasked.values()))
                if (left_out := self._output_bytes - OUTPUT_HEAD - len(self._tail)) > 0:
                    self._write(OUTPUT_FILE, f"\n[{left_out:,} bytes left out]\n".encode())
                self._write(OUTPUT_FILE, self._tail)
                if self._waiting and self._folder.exists():
                    self.flush()
            finally:
                self._closed = True
                while self._files:
                    os.close(self._files.popitem()[1])

    def _queue(self, kind: str, fields: dict[str, Any]) -> None:
        if self.is_full:
            return
        event = {"kind": kind, "seconds": round(time.monotonic() - self._started, 3)}
        for name, value in self._secrets.mask(fields).items():
            too_long = isinstance(value, str) and len(value) > TEXT_CAP
            event[name] = START_LEFT_OUT + value[-TEXT_CAP:] if too_long else value
        line = self._secrets.mask_bytes(_encode(event).encode()) + b"\n"
        self._event_bytes += len(line)
        self.events.append(event)
        self._waiting.append(b'{"kind": "cut"}\n' if self.is_full else line)

    def _keep(self, data: bytes) -> None:
        room = max(0, OUTPUT_HEAD - self._output_bytes)
        self._output_bytes += len(data)
        self.printed += data[: OUTPUT_HELD - len(self.printed)]
        self._write(OUTPUT_FILE, data[:room])
        self._tail = (self._tail + data[room:])[-OUTPUT_TAIL:]

    def _write(self, name: str, data: bytes) -> None:
        if not data or self._closed:
            return
        if name not in self._files:
            path = f"{self._folder}/{name}"
            try:
                self._files[name] = os.open(path, _APPEND, 0o666)
            except FileNotFoundError:
                os.makedirs(self._folder, exist_ok=True)
                self._files[name] = os.open(path, _APPEND, 0o666)
        self.is_written = True
        # A disk that fills up takes part of a write, and refuses only the next.
        while data:
            data = data[os.write(self._files[name], data) :]


def read_events(folder: Path) -> list[dict[str, Any]]:
    """Read a trial's events, without a last line that a crash cut short."""
    path = folder / EVENTS_FILE
    lines = path.read_bytes().split(b"\n")[:-1] if path.is_file() else []
    return list(map(_event, lines))


def _event(line: bytes) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        event = json.loads(line)
        if isinstance(event, dict) and isinstance(event.get("kind"), str):
            return event
    return {"kind": "damaged"}


def read_output(folder: Path) -> str:
    """Read what a trial's agent printed."""
    path = folder / OUTPUT_FILE
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""
