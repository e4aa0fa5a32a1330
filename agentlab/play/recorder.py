"""Writes a player's commands and their output to the transcript, as calls of a `shell` tool."""

from __future__ import annotations

import re
import secrets
from collections.abc import Callable, Mapping

from agentlab.agents.tools import Toolset
from agentlab.core.excerpt import Excerpt

TOOL = "shell"
_KEPT_BYTES = 100_000
_LONGEST_MARK = 16 << 20
_FULL_SCREEN = re.compile(r"\x1b\[\?1049h.*?(\x1b\[\?1049l|\Z)", re.DOTALL)
_ESCAPE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|[ -/]*[0-~])")


class Call:
    """One command, from its start to its end. `given` is its standard input so far."""

    def __init__(self, tools: Toolset, command: str, given: bytes = b"") -> None:
        self._tools, self.output = tools, Excerpt(_KEPT_BYTES)
        tools.note("tool_call", name=TOOL, arguments={"command": command, **_stdin(given)})

    def end(self, code: int | None, given: bytes = b"") -> None:
        """Note the result. No code means that it was stopped. `given` is its later input."""
        text = as_shown(bytes(self.output))
        if code != 0:
            text += "\n" if text and not text.endswith("\n") else ""
            text += "[stopped]" if code is None else f"[exit code {code}]"
        self._tools.note("tool_result", name=TOOL, text=text or "[no output]", **_stdin(given))


class Recorder:
    """Splits a shell's output into commands, by the marks that `scripts` put into it.

    Args:
        show: Gets the output without the marks.
        signals: What to do on the marks that are not about a command, by their letter.

    Attributes:
        mark: How each mark starts. No file that the player prints can hold it by chance.
    """

    def __init__(
        self,
        tools: Toolset,
        show: Callable[[bytes], None],
        signals: Mapping[str, Callable[[], None]],
    ) -> None:
        self._tools, self._show, self._signals = tools, show, signals
        self.mark = f"\x1b]{secrets.token_hex(6)};"
        self._call: Call | None = None
        self._held, self._has_marks = b"", False
        self._whole = Excerpt(_KEPT_BYTES)

    def add(self, data: bytes) -> None:
        """Take a piece of output, which may end in the middle of a mark."""
        mark, data = self.mark.encode(), self._held + data
        while (start := data.find(mark)) >= 0 and (end := data.find(b"\a", start)) >= 0:
            self._plain(data[:start])
            self._marked(data[start + len(mark) : end].decode(errors="replace"))
            data = data[end + 1 :]
        if start < 0:
            start = data.rfind(mark[:1], -len(mark))
            start = start if mark.startswith(data[start:]) else -1
        if start < 0 or len(data) > _LONGEST_MARK:
            start = len(data)
        self._plain(data[:start])
        self._held = data[start:]

    def close(self, code: int | None, *, is_terminal: bool) -> None:
        """End the last command. Of a shell that set no marks, note the whole screen as one."""
        if is_terminal and not self._has_marks:
            self._call = Call(self._tools, "sh -i")
            self._call.output = self._whole
        self._end_call(code)

    def _plain(self, data: bytes) -> None:
        if data:
            self._show(data)
            (self._call.output if self._call else self._whole).add(data)

    def _marked(self, text: str) -> None:
        letter, rest = text[:1], text[1:]
        if letter == "C":
            self._end_call(0)
            self._call, self._has_marks = Call(self._tools, rest.replace("\r\n", "\n")), True
        elif letter == "D":
            self._end_call(int(rest) if rest.isdecimal() else 0)
        elif letter in self._signals:
            self._signals[letter]()

    def _end_call(self, code: int | None) -> None:
        if self._call:
            self._call.end(code)
        self._call = None


def as_shown(output: bytes) -> str:
    r"""Give a terminal's output as plain text.

    >>> as_shown(b"\x1b[1mbold\x1b[0m\r\n\x1b[?1049h~ ~ ~\x1b[?1049l")
    'bold\n[a full-screen program]\n'
    """
    text = _FULL_SCREEN.sub("[a full-screen program]\n", output.decode(errors="replace"))
    return _ESCAPE.sub("", text).replace("\r\n", "\n").lstrip("\r")


def _stdin(given: bytes) -> dict[str, str]:
    return {"stdin": given.decode(errors="replace")} if given else {}
