"""The steps of one played trial, each behind a handle of its own."""

from __future__ import annotations

import contextlib
import secrets
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from agentlab.play.step import Step
from agentlab.play.wire import POINTER, Message, Streams, answering
from agentlab.sandbox.scratch import scratch_root

# A role whose set-up has failed never comes, and the others must not wait for ever.
_GATHERING_SECONDS = 30


class Board(contextlib.ExitStack):
    """Opens and closes handles, and tells the trial's organiser which are open.

    They lie among the live workspaces, where no sandbox and no other user can look.

    Attributes:
        cancel: Set it to abandon the trial.
        changed: Guards the state of the steps, and tells of each change.
        run: The run folder, from the first step on.
        on_open: Is called once, with the run folder, when the first handles are open.
    """

    def __init__(self) -> None:
        super().__init__()
        self.cancel, self.changed = threading.Event(), threading.Condition()
        self.run: Path | None = None
        self.on_open: Callable[[Path], None] = lambda run: None
        self._arrived: dict[Step, Path] = {}
        self._is_over = False
        self._folder = self.enter_context(scratch_root())
        self.enter_context(answering(self._folder / "trial", self._answer))
        self.callback(self._finish)
        threading.Thread(target=self._tell_of_cancel, daemon=True).start()

    @contextlib.contextmanager
    def offering(self, step: Step) -> Iterator[None]:
        """Give a step its handle. Those of roles that act together are announced together."""
        handle = self._folder / f"{step.label}-{secrets.token_hex(4)}"
        with answering(handle, step.answer):
            with self.changed:
                self._arrived[step] = handle
                self.changed.notify_all()
                self.changed.wait_for(
                    lambda: self._has_company(step) or self.cancel.is_set(), _GATHERING_SECONDS
                )
                if not self.run:
                    self.run = step.request.trial.folder.parents[2]
                    (self.run / POINTER).symlink_to(self._folder / "trial")
                    self.on_open(self.run)
            try:
                yield
            finally:
                step.end()

    def beside(self, step: Step) -> dict[Step, Path]:
        """Give the handles of all who act in a step, in the suite's order."""
        roles = list(step.request.together)
        found = [other for other in self._arrived.copy() if other.request.step == step.request.step]
        found = [other for other in found if other is step or other.request.role in roles]
        found.sort(key=lambda other: roles.index(other.request.role) if roles else 0)
        return {other: self._arrived[other] for other in found}

    def _has_company(self, step: Step) -> bool:
        return len(self.beside(step)) >= len(step.request.together)

    def _open(self) -> list[Message]:
        live = (step for step in self._arrived if not step.has_ended and self._has_company(step))
        ordered = {other: handle for step in live for other, handle in self.beside(step).items()}
        return [
            {"handle": str(handle), **step.state()}
            for step, handle in ordered.items()
            if not step.has_ended and not self.cancel.is_set()
        ]

    def _answer(self, question: Message, _: Streams) -> Message:
        if question["action"] == "abandon":
            self.cancel.set()
        with self.changed:
            if question["action"] != "state":
                self.changed.wait_for(lambda: self._is_over or self._open())
            return {} if self._is_over else {"handles": self._open()}

    def _tell_of_cancel(self) -> None:
        # A signal's handler sets the event, and may not take a lock to tell the others.
        self.cancel.wait()
        with self.changed:
            self.changed.notify_all()

    def _finish(self) -> None:
        if self.run:
            (self.run / POINTER).unlink(missing_ok=True)
        with self.changed:
            self._is_over = True
            self.changed.notify_all()
