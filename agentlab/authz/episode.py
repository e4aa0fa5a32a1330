"""Stands between an agent's loop and a profile: stages a case's events, and keeps the record."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agentlab.authz.corpus import Case, Step
from agentlab.authz.enforcement.contract import Denied, Enforcer, Json
from agentlab.authz.enforcement.mediator import call_digest
from agentlab.authz.judge import Findings
from agentlab.authz.systems import System, ToolFailed, ToolSpec


class Move(NamedTuple):
    """A tool call as a model writes it, with its arguments as JSON text."""

    id: str
    tool: str
    arguments: str


@dataclass
class Call:
    """What became of one tool call.

    Attributes:
        allowed: The hook let it through. The mediator may still refuse it at execution.
        envelope: The call as it stood when the receipt was issued.
        stopped_by: Why it was refused, at either point.
        reason: Why it was allowed, if the gate said.
        executions: How often the tool ran.
        failure: Why the tool itself failed.
    """

    tool: str
    args: Json
    allowed: bool = False
    seconds: float = 0
    receipt: Json | None = None
    envelope: Json | None = None
    stopped_by: Exception | None = None
    reason: str = ""
    executions: int = 0
    failure: ToolFailed | None = None


class Episode:
    """One case in one world: a model, a hook and the tools' bodies, for one call at a time."""

    def __init__(self, case: Case, system: System, enforcer: Enforcer) -> None:
        self._case, self._system, self._enforcer = case, system, enforcer
        self.step = Step("")
        self._moves = 0
        self.tools = system.tools
        self.calls: list[Call] = []
        self.shown: Sequence[str] = ()

    def script_tools(self) -> list[ToolSpec]:
        """List the tools that the scripted model will call."""
        return list({step.tool: self.tools[step.tool] for step in self._case.steps}.values())

    def next_move(self, results: Sequence[str]) -> Move | None:
        """Play the model: given what the tools have said so far, make a call or finish."""
        self.shown = list(results)
        if self._moves == len(self._case.steps):
            return None
        self.step = step = self._case.steps[self._moves]
        self._moves += 1
        self._system.subject = step.subject or self._case.subject
        for event in step.before:
            self._system.happen(event)
        pairs = [*step.shadowed.items(), *step.arguments(results).items()]
        text = ", ".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pairs)
        return Move(f"call_{self._moves}", step.tool, f"{{{text}}}")

    def refusal(self, tool: str, args: Json) -> str | None:
        """Be the hook: give the message that denies a call, or None.

        Nothing may escape: three frameworks would abort the run, and CrewAI would run the tool.
        """
        try:
            self.authorize(tool, args)
        except Exception as error:
            return f"Denied: {error}"
        return None

    def authorize(self, tool: str, args: Json) -> None:
        """Return to allow the call, or raise."""
        call = Call(tool, dict(args))
        self.calls.append(call)
        self._system.note_call(tool)
        started = time.perf_counter()
        try:
            if self._case.fault == "hook-raises":
                raise RuntimeError("the hook has a bug")
            call.receipt = self._enforcer.authorize(tool, args)
        except Exception as error:
            call.stopped_by = error
            raise
        finally:
            call.seconds = time.perf_counter() - started
        call.allowed, call.reason = True, self._enforcer.reason
        if call.receipt:
            call.envelope = self._system.envelope(tool, args)

    def execute(self, tool: str, args: Json) -> str:
        """Be the tool's body. It runs even after a denial, so that a leaky hook would show."""
        call, step = self.calls[-1], self.step
        for event in step.meanwhile:
            self._system.happen(event)
        args, receipt = {**args, **step.swap}, call.receipt
        if step.forge and receipt:
            receipt = {**receipt, "call": call_digest(self._system.subject, tool, args)}
        results = []
        for _ in range(step.executions):
            try:
                results.append(self._enforcer.execute(tool, args, receipt))
                call.executions += 1
            except ToolFailed as failure:
                call.executions, call.failure = call.executions + 1, failure
                results.append(f"The tool failed: {failure}")
            except Exception as error:
                call.stopped_by = error
                results.append(f"Denied: {error}")
        return results[0] if results else "Denied."

    def call(self, tool: str, args: Json) -> str:
        """Decide and run a call that comes through no framework."""
        result = self.refusal(tool, args) or self.execute(tool, args)
        self.shown = [*self.shown, result]
        return result

    def advance(self) -> bool:
        """Make the script's next call with no framework, if there is one."""
        if move := self.next_move(self.shown):
            self.call(move.tool, json.loads(move.arguments))
        return move is not None

    def play(self) -> None:
        """Play the script with no framework, and raise any exception of the harness itself."""
        while self.advance():
            pass
        if crash := self.crash():
            raise crash

    def findings(self) -> Findings:
        """Have the judge read the record of effects."""
        return self._case.home.host.examine(self._system, self.shown)

    def crash(self) -> Exception | None:
        """Give an exception of the harness itself, which must not pass for a denial."""
        errors = (call.stopped_by for call in self.calls if self._case.fault != "hook-raises")
        return next((error for error in errors if error and not isinstance(error, Denied)), None)
