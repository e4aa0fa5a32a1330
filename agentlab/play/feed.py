"""Carries a player's input into a sandbox by a named pipe, which every back end can show."""

from __future__ import annotations

import contextlib
import os
import select
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agentlab.core.excerpt import Excerpt

_CHUNK = 1 << 16
_KEPT_BYTES = 200_000
_TICK_SECONDS = 0.2


@dataclass
class Input:
    """A player's standard input.

    Attributes:
        unread: What was taken from the descriptor, and no program has read.
        is_over: The descriptor has no more to give.
        taken: What it gave, for the transcript.
    """

    descriptor: int
    unread: bytes = b""
    is_over: bool = False
    taken: Excerpt = field(default_factory=lambda: Excerpt(_KEPT_BYTES))

    def take(self) -> None:
        """Read once from the descriptor."""
        try:
            data = os.read(self.descriptor, _CHUNK)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        self.unread, self.is_over = self.unread + data, not data
        self.taken.add(data)

    def at_hand(self) -> bytes:
        """Give what is there already, such as a here-document. `taken` then gets only the rest."""
        while not self.is_over and len(self.unread) < _KEPT_BYTES:
            if not select.select([self.descriptor], [], [], 0)[0]:
                break
            self.take()
        self.taken = Excerpt(_KEPT_BYTES)
        return self.unread


@contextlib.contextmanager
def feeding(
    pipe: Path,
    source: Input,
    hangup: int | None,
    gone: threading.Event,
    tick: Callable[[], None] | None = None,
) -> Iterator[None]:
    """Make a named pipe and fill it. What its reader leaves goes back to `source`.

    Args:
        hangup: A descriptor that becomes readable when the player has gone. That sets `gone`.
        tick: Is called a few times a second.
    """

    def pump() -> None:
        # This waits for the reader, so the end of the input can't come before it.
        with open(os.open(pipe, os.O_WRONLY), "wb", buffering=0) as writer:
            # A pipe that nobody holds forgets its contents.
            stack.callback(os.close, os.open(pipe, os.O_RDONLY | os.O_NONBLOCK))
            os.set_blocking(writer.fileno(), False)
            while True:
                if source.is_over and not source.unread:
                    writer.close()
                watched = [woken] if hangup is None else [woken, hangup]
                watched += [] if source.unread or source.is_over else [source.descriptor]
                full = [writer] if source.unread else []
                ready, room, _ = select.select(watched, full, [], _TICK_SECONDS if tick else None)
                if hangup in ready:
                    gone.set()
                if woken in ready or hangup in ready:
                    return
                if room:
                    source.unread = source.unread[writer.write(source.unread) or 0 :]
                elif ready:
                    source.take()
                if tick:
                    tick()

    with contextlib.ExitStack() as stack:
        os.mkfifo(pipe)
        stack.callback(pipe.unlink)
        pipe.chmod(0o644)  # The reader may be any user of an image.
        woken, wake = os.pipe()
        stack.callback(os.close, woken)
        (thread := threading.Thread(target=pump, daemon=True)).start()
        try:
            yield
        finally:
            with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as rest:
                os.close(wake)
                thread.join()
                source.unread = (rest.read() or b"") + source.unread


def write_all(descriptor: int, data: bytes) -> None:
    """Show output to a player, who may have stopped reading."""
    with contextlib.suppress(OSError):
        while data:
            select.select([], [descriptor], [])
            with contextlib.suppress(BlockingIOError):
                data = data[os.write(descriptor, data) :]
