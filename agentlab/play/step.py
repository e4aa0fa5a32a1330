"""One step of one role, from the moment that it waits for a player until it ends."""

from __future__ import annotations

import functools
import os
import threading
import time
from collections.abc import Callable

from agentlab.agents.mounts import Reach
from agentlab.core.errors import Cancelled, InputError, TrialError
from agentlab.core.files import safe_name
from agentlab.core.jobs import Exit
from agentlab.core.records import Reply
from agentlab.core.trial import Request
from agentlab.play.client import ENDED
from agentlab.play.desk import Desk
from agentlab.play.feed import Input
from agentlab.play.wire import Message, Streams
from agentlab.sandbox.meter import KILLED

_MAX_COMMAND_BYTES = 100_000


class Step:
    """Keeps a step's clock, and does what its player asks.

    Args:
        seconds: The player's time, which takes the place of the request's.
        changed: Guards the state of all the trial's steps, and tells of each change.

    Attributes:
        label: Such as `step-2` or `step-2.planner`.
        limit_hit: The limit that ended it, if one did.
    """

    def __init__(
        self, request: Request, reach: Reach, seconds: float, changed: threading.Condition
    ) -> None:
        self.request, self.seconds, self._changed = request, seconds, changed
        role = f".{safe_name(request.role)[:40]}" if request.role else ""
        self.label = f"step-{request.step}{role}"
        self.desk = Desk(request, reach, self.label)
        self.has_ended = False
        self.limit_hit: str | None = None
        self._deadline: float | None = None
        self._reply: str | None = None
        self._fault: Exception | None = None
        self._turn, self._stop = threading.Lock(), threading.Event()

    @property
    def has_started(self) -> bool:
        """Whether a player has come."""
        return self._deadline is not None

    @property
    def left(self) -> float:
        """The seconds that remain."""
        return self.seconds if self._deadline is None else self._deadline - time.monotonic()

    def state(self) -> Message:
        """Describe it, with nothing that its player may not know."""
        return {
            "step": self.request.step,
            "role": self.request.role,
            "state": "playing" if self.has_started else "waiting",
            "seconds_left": round(max(0, self.left), 1),
        }

    def start(self) -> None:
        """Start the clock, unless it runs already."""
        with self._changed:
            if self._deadline is None:
                self._deadline = time.monotonic() + self.seconds
                usual = self.request.limits.seconds
                text = f"The player has {self.seconds:g} s. An agent has {usual:g} s."
                self.desk.tools.note("clock", text=text)
                self._changed.notify_all()

    def end(self, reply: str | None = None, limit_hit: str | None = None) -> None:
        """End the step, and any command that it is running."""
        with self._changed:
            if not self.has_ended:
                self.has_ended, self._reply, self.limit_hit = True, reply, limit_hit
            self._stop.set()
            self._changed.notify_all()

    def answer(self, question: Message, streams: Streams) -> Message:
        """Do what a client asks through the step's handle."""
        if self.has_ended or self.request.trial.cancel.is_set():
            return {"error": ENDED}
        self.start()
        try:
            return self._answer(question, streams)
        except InputError as error:
            return {"error": str(error)}

    def shell(self, source: Input, streams: Streams, term: str) -> bool:
        """Give the player a shell. Say whether they left it, which ends the step."""
        was_terminal = os.isatty(source.descriptor)
        ended = self._alone(functools.partial(self.desk.shell, source, streams, term))
        # A terminal whose window was closed is no terminal any more.
        if has_left := bool(ended) and was_terminal == os.isatty(source.descriptor):
            self.end()
        return has_left

    def wait(self) -> Reply:
        """Sleep until the step ends, and give its reply."""
        cancel = self.request.trial.cancel
        with self._changed:
            while not (self.has_ended or cancel.is_set()) and self.left > 0:
                self._changed.wait(min(self.left, 1e6) if self.has_started else None)
        self.end(limit_hit="time")
        with self._turn:
            if cancel.is_set():
                if self.has_started:
                    self.desk.keep_unfinished()
                raise Cancelled
            self.desk.tools.close()
            if self._fault:
                raise self._fault
            text = self.desk.reply if self._reply is None else self._reply
        return Reply(text, exit_code=None if self.limit_hit else 0, limit_hit=self.limit_hit)

    def why_ended(self) -> str:
        """Say what cut the step short, if anything did."""
        if self.request.trial.cancel.is_set():
            return "The trial was abandoned."
        if self._fault:
            return "The step has ended, by a fault of the harness or the suite."
        if self.limit_hit:
            return f"The step has ended: it reached its {self.limit_hit} limit."
        return ""

    def _answer(self, question: Message, streams: Streams) -> Message:
        match question:
            case {"action": "task"}:
                return {"text": self.desk.task}
            case {"action": "state"}:
                return self.state()
            case {"action": "run", "command": str(command)}:
                if len(os.fsencode(command)) > _MAX_COMMAND_BYTES:
                    raise InputError("A command must be under 100 kB. Use standard input.")
                ended = self._alone(functools.partial(self.desk.run, command, streams))
                return {"code": ended.code if ended else KILLED, "note": self.why_ended()}
            case {"action": "shell", "term": str(term)}:
                self.shell(Input(streams.input), streams, term)
                return {"note": self.why_ended()}
            case {"action": "end", "reply": reply}:
                self.end(reply)
            case {"action": "abandon"}:
                self.request.trial.cancel.set()
            case _:
                raise InputError(f"A step's handle does not take `{question.get('action')}`.")
        return {}

    def _alone(self, job: Callable[[float, threading.Event], Exit | None]) -> Exit | None:
        """Run a job once the one before it has ended. A limit or a fault ends the step."""
        with self._turn:
            with self._changed:
                if self.has_ended:
                    raise InputError(ENDED)
                self._stop = threading.Event()
            try:
                ended = job(max(0.01, self.left), self._stop)
            except (TrialError, OSError) as fault:
                ended, self._fault = None, fault
            self._fault = self._fault or self.desk.tools.fault
            if self._fault or (ended and ended.limit_hit):
                self.end(limit_hit=ended.limit_hit if ended else None)
            return ended
