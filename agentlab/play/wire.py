"""One question and one answer over a Unix socket. The asker lends its standard streams."""

from __future__ import annotations

import contextlib
import json
import os
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

Message = dict[str, Any]
# In a run folder, while its trial is being played: a link to the trial's own socket.
POINTER = ".playing"
_LONGEST_ADDRESS = 100


class Streams(NamedTuple):
    """A player's descriptors. `hangup` becomes readable when the player has gone."""

    input: int
    output: int
    error: int
    hangup: int | None = None


def ask(path: Path, question: Message, streams: Sequence[int] = (0, 1, 2)) -> Message | None:
    """Give the answer, or None if nobody is there any more."""
    gone = (FileNotFoundError, NotADirectoryError, ConnectionError)
    with socket.socket(socket.AF_UNIX) as line, contextlib.suppress(*gone):
        with _address(path) as address:
            line.connect(address)
        socket.send_fds(line, [b"?"], streams)
        _send(line, question)
        return _receive(line)
    return None


@contextlib.contextmanager
def answering(path: Path, answer: Callable[[Message, Streams], Message]) -> Iterator[None]:
    """Listen at a path, and answer each question on a thread of its own."""
    closing, talks = threading.Event(), list[threading.Thread]()

    def talk(line: socket.socket) -> None:
        with line, contextlib.ExitStack() as stack, contextlib.suppress(OSError, ValueError):
            _, lent, _, _ = socket.recv_fds(line, 1, 3)
            for descriptor in lent:
                stack.callback(os.close, descriptor)
            if question := _receive(line):
                given, output, error = lent
                _send(line, answer(question, Streams(given, output, error, line.fileno())))

    def accept() -> None:
        while (line := listener.accept()[0]) and not closing.is_set():
            thread = threading.Thread(target=talk, args=(line,), daemon=True)
            thread.start()
            talks[:] = [*filter(threading.Thread.is_alive, talks), thread]
        line.close()

    with socket.socket(socket.AF_UNIX) as listener, _address(path) as address:
        listener.bind(address)
        path.chmod(0o600)
        listener.listen()
        (acceptor := threading.Thread(target=accept, daemon=True)).start()
        try:
            yield
        finally:
            closing.set()
            # Closing a socket does not wake the thread that waits on it. A caller does.
            with socket.socket(socket.AF_UNIX) as knock, contextlib.suppress(OSError):
                knock.connect(address)
                acceptor.join()
            path.unlink(missing_ok=True)
            for thread in talks:
                thread.join(timeout=1)


@contextlib.contextmanager
def _address(path: Path) -> Iterator[str]:
    """Name a socket briefly enough for the kernel, however long TMPDIR is."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        yield str(path)
        return
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def _send(line: socket.socket, message: Message) -> None:
    line.sendall(json.dumps(message).encode() + b"\n")


def _receive(line: socket.socket) -> Message | None:
    with line.makefile("rb") as file:
        text = file.readline()
    return dict(json.loads(text)) if text.endswith(b"\n") else None
