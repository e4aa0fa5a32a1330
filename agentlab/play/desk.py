"""A step's sandbox as a player uses it: one command at a time, or a whole shell."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from agentlab.agents.command import REPLY_BYTES, job_for
from agentlab.agents.mounts import Reach
from agentlab.agents.tool_server import ALL_TOOLS, run_with_tools
from agentlab.agents.tools import Toolset
from agentlab.core.errors import Cancelled
from agentlab.core.jobs import Exit, Mount
from agentlab.core.trees import copy_tree, read_plain_file
from agentlab.core.trial import Request
from agentlab.play import screen, scripts
from agentlab.play.feed import Input, feeding, write_all
from agentlab.play.recorder import Call, Recorder
from agentlab.play.wire import Streams
from agentlab.sandbox.view import is_below

UNFINISHED = "unfinished"
_KEPT_BYTES = 256 << 20
_FED = 'exec <"$AGENTLAB_PLAY/input"; '


class Desk:
    """Runs a player's jobs, with the request's mounts and tools, and records them.

    Its methods take `seconds`, and `stop`, which ends the job. A stopped job gives None.

    Attributes:
        task: The prompt, and a line on the step's tools.
    """

    def __init__(self, request: Request, reach: Reach, label: str) -> None:
        self._request, self._reach, self._label = request, reach, label
        self._trial, self.tools = request.trial, Toolset(request)
        self.task = request.prompt.rstrip("\n") + "\n"
        if names := ", ".join(self.tools.tools):
            self.task += f"\nTools, as programs on PATH: {names}. `{ALL_TOOLS}` describes them.\n"
        self._given = Mount(self._trial.new_folder("play"), "/trial/play")
        self._outbox = Mount(self._trial.new_folder("reply"), "/trial/reply", writable=True)
        folder = self._given.source
        (folder / "bin").mkdir()
        for name, text in {**scripts.FILES, "task.md": self.task}.items():
            (folder / name).write_bytes(text.encode(errors="replace"))
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755)

    @property
    def reply(self) -> str:
        """What the player last gave to `agentlab-reply`."""
        return read_plain_file(self._outbox.source / "text", REPLY_BYTES).decode(errors="replace")

    def run(
        self, command: str, streams: Streams, seconds: float, stop: threading.Event
    ) -> Exit | None:
        """Run one command on a player's streams."""
        source = Input(streams.input)
        call = Call(self.tools, command, source.at_hand())

        def show(stream: str, data: bytes) -> None:
            call.output.add(data)
            self._trial.transcript.output(stream, data)
            write_all(streams.output if stream == "stdout" else streams.error, data)

        script = f'{_FED}exec {scripts.ANY_SHELL} -c "$1"'
        with feeding(self._given.source / "input", source, streams.hangup, stop):
            ended = self._job([script, "sh", command], {}, seconds, stop, show)
        call.end(_code(ended), bytes(source.taken))
        return ended

    def shell(
        self, source: Input, streams: Streams, term: str, seconds: float, stop: threading.Event
    ) -> Exit | None:
        """Run a shell until the player leaves it. At a terminal it is an interactive one."""

        def show(data: bytes) -> None:
            self._trial.transcript.output("stdout", data)
            write_all(streams.output, data)

        keys, is_terminal = source.descriptor, os.isatty(source.descriptor)
        signals = {"T": lambda: screen.pass_keys(keys), "A": self._trial.cancel.set}
        recorder = Recorder(self.tools, show, signals)
        env = {"AGENTLAB_MARK": recorder.mark}
        program, tick = f'{scripts.ANY_SHELL} "$AGENTLAB_PLAY/lines"', None
        with contextlib.ExitStack() as stack:
            if is_terminal:
                env |= {"TERM": term, "AGENTLAB_PROMPT": self._label}
                env["AGENTLAB_SIZE"] = screen.size_of(keys)
                program = '/bin/sh "$AGENTLAB_PLAY/terminal"'
                tick = stack.enter_context(self._resizing(keys, env["AGENTLAB_SIZE"]))
                stack.enter_context(screen.restoring(keys))
            pipe, script = self._given.source / "input", f"{_FED}exec {program} 2>&1"
            stack.enter_context(feeding(pipe, source, streams.hangup, stop, tick))
            ended = self._job([script], env, seconds, stop, lambda _, data: recorder.add(data))
        recorder.close(_code(ended), is_terminal=is_terminal)
        if is_terminal and _code(ended) is None:
            write_all(streams.output, screen.RESET)
        return ended

    def keep_unfinished(self) -> None:
        """Copy the workspace of an abandoned step to the trial's folder."""
        workspace, kept = self._request.workspace, self._trial.folder / UNFINISHED / self._label
        for mount in (workspace, *self._request.mounts):
            if mount.writable and is_below(mount.target or "", str(workspace.target)):
                target = kept / os.path.relpath(str(mount.target), workspace.target)
                copy_tree(
                    mount.source, target, copy=self._trial.evidence.copy, max_bytes=_KEPT_BYTES
                )

    @contextlib.contextmanager
    def _resizing(self, terminal: int, size: str) -> Iterator[Callable[[], None]]:
        """Give a function that tells the shell's terminal when the player's has a new size."""

        def tell() -> None:
            nonlocal size
            if (now := screen.size_of(terminal)) != size:
                size = now
                sizes.write(f"{now}\n".encode())

        os.mkfifo(pipe := self._given.source / "size")
        pipe.chmod(0o666)
        try:
            with open(os.open(pipe, os.O_RDWR | os.O_NONBLOCK), "wb", buffering=0) as sizes:
                yield tell
        finally:
            pipe.unlink()

    def _job(
        self,
        script: Sequence[str],
        env: Mapping[str, str],
        seconds: float,
        stop: threading.Event,
        on_output: Callable[[str, bytes], None],
    ) -> Exit | None:
        request, given = self._request, self._given.inside(self._trial.sandbox)
        env = {
            **env,
            "AGENTLAB_PLAY": given,
            "AGENTLAB_TASK": f"{given}/task.md",
            "AGENTLAB_REPLY": f"{self._outbox.inside(self._trial.sandbox)}/text",
            "PATH": f"{given}/bin:{self._reach.env['PATH']}",
        }
        options = {"limits": replace(request.limits, seconds=seconds), "on_output": on_output}
        job = job_for(request, self._reach, ["/bin/sh", "-c", *script], self._given, env, **options)
        job = replace(job, mounts=[*job.mounts, self._outbox], cancel=stop)
        try:
            return run_with_tools(job, self.tools, as_programs=False)
        except Cancelled:
            return None


def _code(ended: Exit | None) -> int | None:
    return ended.code if ended and not ended.limit_hit else None
