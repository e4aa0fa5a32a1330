"""A player's terminal, while a shell in the sandbox has the use of it."""

from __future__ import annotations

import contextlib
import os
import termios
import tty
from collections.abc import Iterator

# Leaves a full-screen program's page, shows the cursor, and turns off marked pastes and the mouse.
RESET = b"\x1b[?1049l\x1b[?25h\x1b[?2004l\x1b[?1000l\x1b[0m\r\n"


@contextlib.contextmanager
def restoring(descriptor: int) -> Iterator[None]:
    """Give a terminal its settings back afterwards. Anything else is left alone."""
    settings = termios.tcgetattr(descriptor) if os.isatty(descriptor) else None
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            if settings:
                termios.tcsetattr(descriptor, termios.TCSANOW, settings)


def pass_keys(descriptor: int) -> None:
    """Let every key through as it is typed, Ctrl-C too."""
    with contextlib.suppress(termios.error):
        tty.setraw(descriptor, termios.TCSANOW)


def size_of(descriptor: int) -> str:
    """Give a terminal's rows and columns, as `stty size` does."""
    columns = rows = 0
    with contextlib.suppress(OSError):
        columns, rows = os.get_terminal_size(descriptor)
    return f"{rows or 24} {columns or 80}"
