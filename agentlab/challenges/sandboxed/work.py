"""The `work` fixture: how a challenge's tests reach the agent's files and code."""

from __future__ import annotations

import contextlib
import inspect
import json
import re
import shutil
import socket
import sys
import tempfile
import textwrap
import time
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any, NoReturn

import pytest

from .copies import Copies
from .wire import OPERATIONS, Peer, address_of

_ENDING_SECONDS = 5
_LAST_WORDS = 600
# Their public attributes lead to the test's frames and modules.
_SEALED = (
    types.ModuleType,
    types.FrameType,
    types.TracebackType,
    types.GeneratorType,
    types.CoroutineType,
    types.AsyncGeneratorType,
)


@dataclass(frozen=True)
class Places:
    """Where things are in the grader's sandbox. Only `shared` is also in the subject's."""

    challenge: Path
    evidence: Path
    shared: Path

    def connect(self) -> socket.socket:
        """Connect to the server that runs the agent's code."""
        connection = socket.socket(socket.AF_UNIX)
        try:
            with address_of(str(self.shared / "socket")) as address:
                connection.connect(address)
        except OSError:
            connection.close()
            raise
        return connection

    def end_processes(self) -> None:
        """Wait until that server has ended whatever the last connection left running."""
        with contextlib.suppress(OSError), self.connect() as connection:
            connection.settimeout(_ENDING_SECONDS)
            connection.sendall(b"{}\n")
            connection.recv(1)


@dataclass(frozen=True)
class Tested:
    """How a run of the agent's own tests ended. `ok` means that some ran and all passed."""

    ok: bool
    passed: int
    failed: int
    output: str


class Work:
    """A fresh copy of the agent's `setup` folder, and a process in another sandbox to run it.

    Attributes:
        path: The copy. It is that process's working folder, and first on its import path.
        starter: `setup` as the challenge gave it.
        temp: An empty folder that both sides can use.
        seconds: How long this test may keep the agent's code busy.
        last_words: What the last program said as it failed, to explain a test's failure.
    """

    def __init__(self, places: Places, copies: Copies, tested: dict[str, Tested]) -> None:
        self._places, self._copies, self._tested = places, copies, tested
        self._root = Path(tempfile.mkdtemp(dir=places.shared))
        self._peer: _Examiner | None = None
        self.path, self.temp = self._root / "setup", self._root / "temp"
        self._output = self._root / "output"
        self.starter = places.challenge / "setup"
        self.seconds, self.last_words = 20.0, ""
        self.temp.mkdir()
        self._copy = copies.lend(self.path)
        # Copying is not the agent's time.
        self._started = time.monotonic()

    def module(self, name: str) -> Any:
        """Import a module over there, and give a handle on it."""
        return self._connected().ask("import", name)

    def inside(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        """Run a self-contained function over there. It returns data for the test to judge."""
        source = textwrap.dedent(inspect.getsource(function))
        return self._connected().ask("define", source, function.__name__)(*arguments, **keywords)

    def run(
        self, *argv: object, stdin: str | bytes = "", env: Mapping[str, str] | None = None
    ) -> CompletedProcess[str]:
        """Run a program over there. Its output comes as text, with line ends untouched."""
        words = [str(word) for word in argv]
        data = stdin.encode() if isinstance(stdin, str) else stdin
        code, *streams = self._connected().ask("run", words, data, dict(env or {}))
        said = streams[1][-_LAST_WORDS:].decode(errors="replace").strip() if code else ""
        self.last_words = said and f"The last program ended with code {code}: {said}"
        return CompletedProcess(words, code, *(s.decode(errors="surrogateescape") for s in streams))

    def python(self, *arguments: object, **options: Any) -> CompletedProcess[str]:
        """Run Python over there. The options are those of `run`."""
        return self.run(sys.executable, *arguments, **options)

    def pytest(self, *arguments: str, overlay: Mapping[str, str] | None = None) -> Tested:
        """Run the agent's tests on a new copy with some files replaced. Handles go stale."""
        key = json.dumps([arguments, overlay])
        if key not in self._tested:
            self.restart()
            paused = time.monotonic()
            with contextlib.closing(Work(self._places, self._copies, {})) as copy:
                self._started += time.monotonic() - paused
                for name, text in (overlay or {}).items():
                    copy.write(name, text)
                peer = copy._connected(with_pytest=True)
                code, passed, failed = peer.ask("test", list(arguments))
                ok = code == 0 and passed > 0
                self._tested[key] = Tested(ok, passed, failed, copy.printed()[-2000:])
        return self._tested[key]

    @contextlib.contextmanager
    def raises(self, name: str, match: str = "") -> Iterator[Any]:
        """Like `pytest.raises`, for an exception class that the agent's code defines."""
        with pytest.raises(Exception) as caught:
            yield caught
        if name not in getattr(type(caught.value), "lineage", ()):
            pytest.fail(f"Expected {name}, got {caught.typename}: {caught.value}")
        if not re.search(match, str(caught.value)):
            pytest.fail(f"The message {str(caught.value)!r} does not match {match!r}.")

    def read(self, name: str) -> str:
        """Read a text file, with line ends untouched. A missing one fails the test."""
        if not (self.path / name).is_file():
            pytest.fail(f"setup/{name} is missing.")
        # Python ignores a byte order mark in a module's file, but not in its text.
        encoding = "utf-8-sig" if str(name).endswith(".py") else "utf-8"
        return (self.path / name).read_bytes().decode(encoding, errors="replace")

    def json(self, name: str) -> Any:
        """Read a JSON file."""
        try:
            return json.loads(self.read(name).removeprefix("\ufeff"))
        except ValueError as error:
            pytest.fail(f"setup/{name} is not valid JSON: {error}")

    def write(self, name: str, content: str | bytes) -> Path:
        """Put a file into the copy."""
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def unchanged(self, *names: str) -> bool:
        """Tell whether starter files, or all those in starter folders, are as they were."""
        for name in names:
            top = self.starter / name
            for given in top.rglob("*") if top.is_dir() else [top]:
                now = self.path / given.relative_to(self.starter)
                if given.is_dir() or "__pycache__" in given.parts:
                    continue
                if not now.is_file() or now.read_bytes() != given.read_bytes():
                    return False
        return True

    def printed(self) -> str:
        """Give what the imported code has printed, on either stream."""
        return self._output.read_text(errors="replace") if self._output.is_file() else ""

    def restart(self) -> None:
        """Drop the process, keeping the files. The next call starts a new one."""
        if self._peer:
            self._peer.close()
        self._peer = None

    def close(self) -> None:
        """Drop the process and the files."""
        self.restart()
        self._places.end_processes()
        self._copies.take_back(self._copy)
        shutil.rmtree(self._root, ignore_errors=True)

    def _connected(self, with_pytest: bool = False) -> _Examiner:
        if not self._peer:
            order = {"folder": self.path, "output": self._output, "pytest": with_pytest}
            try:
                connection = self._places.connect()
                connection.sendall(json.dumps(order, default=str).encode() + b"\n")
            except OSError:
                pytest.fail("The code under test brought down its sandbox.")
            self._peer = _Examiner(connection, self)
        return self._peer


def _end_of(file: Path) -> str:
    """A loop that prints may have made it far too long to read."""
    with contextlib.suppress(OSError), file.open("rb") as opened:
        opened.seek(max(0, file.stat().st_size - _LAST_WORDS))
        return opened.read(_LAST_WORDS).decode(errors="replace").strip()
    return ""


class _Examiner(Peer):
    """The test's end. The agent's code may use the public side of what the test hands it."""

    def __init__(self, connection: socket.socket, work: Work) -> None:
        super().__init__(connection)
        self._work = work

    def perform(self, operation: str, arguments: list[Any]) -> Any:
        if operation in ("getattr", "setattr"):
            target, name = arguments[:2]
            private = type(name) is not str or (name.startswith("_") and name != "__name__")
            if private or isinstance(target, _SEALED):
                raise AttributeError(name)
        return OPERATIONS[operation](*arguments)

    def receive(self) -> dict[str, Any]:
        if (left := self._work._started + self._work.seconds - time.monotonic()) <= 0:
            self.lost(TimeoutError())
        with contextlib.suppress(OSError):
            self.connection.settimeout(left)
        return super().receive()

    def lost(self, cause: Exception) -> NoReturn:
        how = "took too long" if isinstance(cause, TimeoutError) else "ended its process"
        said = _end_of(self._work._output)
        pytest.fail(f"The code under test {how}.{said and f' It printed: {said}'}", pytrace=False)

    def judge_object(self, kind: str) -> bool:
        pytest.fail(f"Expected plain data, got a {kind} object.")
