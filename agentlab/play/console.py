"""Plays each step on the standard streams of `agentlab play`: at a terminal, or from a pipe."""

from __future__ import annotations

import contextlib
import os
import re
import threading

from agentlab.core.errors import InputError
from agentlab.play.board import Board
from agentlab.play.feed import Input, write_all
from agentlab.play.step import Step
from agentlab.play.wire import Streams
from agentlab.terminal import echo, printable

_HELP = """agentlab-task        shows the task again
agentlab-reply TEXT  gives your reply, if the task asks for one. Without TEXT it reads its input.
agentlab-abandon     stops the trial, with no score
exit                 ends the step
"""
_THROUGH_EXIT = re.compile(rb".*?(^[ \t]*exit\b[^\n]*\n?|\Z)", re.DOTALL | re.MULTILINE)


class Console:
    """One player, who takes the steps in turn.

    Args:
        output: The descriptor for the tasks and the shells' output.
    """

    def __init__(self, board: Board, output: int) -> None:
        self._board, self._streams, self._input = board, Streams(0, output, output), Input(0)
        self._is_terminal = os.isatty(0)

    def take(self, step: Step) -> None:
        """Play a step once the roles before it have ended, unless somebody took its handle."""
        board, company = self._board, list(self._board.beside(step))
        earlier = company[: company.index(step)]
        with board.changed:
            board.changed.wait_for(
                lambda: (
                    all(other.has_ended for other in earlier)
                    or step.has_started
                    or board.cancel.is_set()
                )
            )
        if step.has_started or board.cancel.is_set():
            return
        if self._input.is_over and not self._input.unread and not self._is_terminal:
            step.end()
            return
        self._introduce(step)
        step.start()
        self._input.is_over &= not self._is_terminal
        # The step may end from elsewhere at any moment.
        with contextlib.suppress(InputError):
            self._play(step)

    def _play(self, step: Step) -> None:
        board = self._board

        def end_on_cancel() -> None:
            with board.changed:
                board.changed.wait_for(lambda: step.has_ended or board.cancel.is_set())
            step.end()

        threading.Thread(target=end_on_cancel, daemon=True).start()
        step.shell(self._input, self._streams, os.environ.get("TERM", "xterm"))
        if not step.has_ended:
            board.cancel.set()
        if step.limit_hit:
            echo(step.why_ended(), err=True)
            # The rest of this step's lines must not run in the next.
            self._input.unread = _THROUGH_EXIT.sub(b"", self._input.unread, count=1)

    def _introduce(self, step: Step) -> None:
        request, task = step.request, step.desk.task
        role = f", as {request.role}" if request.role else ""
        text = f"\n=== Step {request.step}{role} ({step.seconds:g} s) ===\n\n{task}\n"
        if self._is_terminal:
            text += _HELP
            for other, handle in self._board.beside(step).items():
                if other is not step and not (other.has_started or other.has_ended):
                    text += f"\n{other.request.role} acts in this step too. You play that role "
                    text += f"next, or now from another terminal:\nagentlab step {handle} shell\n"
            text += "\n"
        write_all(self._streams.output, printable(text).encode())
