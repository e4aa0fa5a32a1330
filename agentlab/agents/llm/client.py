"""Calls a model from any thread, and retries what is worth retrying."""

from __future__ import annotations

import asyncio
import math
import random
import threading
import time
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace

from pydantic_ai.messages import ModelMessage
from pydantic_ai.tools import ToolDefinition

from agentlab.agents.llm.answers import Answer, attempt_call
from agentlab.agents.llm.endpoint import Endpoint
from agentlab.agents.llm.faults import Fault, Kind, classify
from agentlab.agents.llm.providers import connect
from agentlab.agents.llm.settings import ModelSettings, settings_for
from agentlab.agents.llm.wire import Manner
from agentlab.agents.thoughts import is_opened_by_template, split_thought
from agentlab.core.errors import Cancelled, FatalTrialError, TrialError
from agentlab.core.loop import background_loop
from agentlab.core.records import Usage
from agentlab.gateway.apis import Json

FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 300
_TICK_SECONDS = 0.1


class LimitReached(Exception):
    """Ends a step that has used up something. Its work is graded."""


class ModelLost(TrialError):
    """The agent has stopped trying to get an answer from its model."""


class Clock:
    """The time that a step has left."""

    def __init__(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    @property
    def left(self) -> float:
        """Seconds, which may be negative."""
        return self.deadline - time.monotonic()

    def stop(self) -> None:
        """End the step from any thread."""
        self.deadline = -math.inf


class Client:
    """One agent's connection to its model, shared by its trials."""

    def __init__(self, endpoint: Endpoint, settings: ModelSettings) -> None:
        self.endpoint, self.settings = endpoint, settings
        self._model = connect(endpoint, settings.request_timeout)
        self._sent = settings_for(endpoint, self._model.profile, settings)
        self._manner = Manner.STREAM if settings.stream else Manner.WHOLE
        self._loop = background_loop()
        self._has_answered = self._starts_in_thought = False
        self._must_not_think = settings.thinking in ("off", False)

    def ask(
        self,
        messages: Sequence[ModelMessage],
        tools: list[ToolDefinition],
        clock: Clock,
        cancel: threading.Event,
        count: Callable[[Answer], Json],
        on_retry: Callable[..., None],
    ) -> Answer:
        """Get the model's next message. Time lost to the provider's faults is given back.

        Args:
            count: Is given each attempt that reached the server and failed, and describes it.
            on_retry: Is given that description, with `text` and `wait_s`, before each new try.
        """
        retry = 0
        while True:
            started, manner = time.monotonic(), self._manner
            attempt = attempt_call(self._model, messages, self._sent, tools, manner, clock.left)
            answer = self._wait_for(attempt, cancel, clock)
            if answer.error is None:
                self._has_answered = True
                return answer
            fault = classify(answer.error, self.endpoint, manner, has_answered=self._has_answered)
            if fault.kind is Kind.BAD_CALL:
                return replace(answer, error=None, mistake=fault.message)
            if fault.kind is Kind.FILTERED:
                response = replace(answer.response, finish_reason="content_filter")
                return replace(answer, error=None, response=response)
            call = {"usage": vars(Usage())} if fault.kind is Kind.UNREACHABLE else count(answer)
            if clock.left <= 0 and isinstance(answer.error, TimeoutError):
                if retry and not answer.writing:
                    raise ModelLost(f"{self.endpoint} was still failing when the time ran out.")
                raise LimitReached("time")
            if fault.manner:
                self._manner, seconds = max(self._manner, fault.manner), 0.0
            else:
                seconds = self._pause_after(fault, retry)
                retry += 1
            on_retry(text=fault.message, wait_s=round(seconds, 3), **call)
            if cancel.wait(seconds):
                raise Cancelled
            clock.deadline += time.monotonic() - started

    def without_thought(self, answer: Answer, prompt: str) -> Answer:
        """Move any reasoning out of an answer's text."""
        thought, text = split_thought(answer.text, prompt)
        if is_opened_by_template(answer.text):
            self._starts_in_thought = True
        elif self._starts_in_thought and not thought and answer.response.finish_reason == "length":
            thought, text = text, ""
        thinking = "\n\n".join(filter(str.strip, (answer.thinking, thought)))
        return replace(answer, text=text, thinking=thinking)

    def check_thinking(self, answer: Answer) -> None:
        """Stop the run if the first answer shows that the server ignores `thinking: off`."""
        if self._must_not_think and (answer.thinking or answer.reasoned):
            advice = "Turn it off at the server, or leave the setting out."
            raise FatalTrialError(f"{self.endpoint} thinks despite `thinking: off`. {advice}")
        self._must_not_think = False

    def _wait_for(
        self, attempt: Coroutine[None, None, Answer], cancel: threading.Event, clock: Clock
    ) -> Answer:
        call = asyncio.run_coroutine_threadsafe(attempt, self._loop)
        # A bare lock is the cheapest thing to wait on, and every waiting trial wakes at each tick.
        running = threading.Lock()
        running.acquire()
        call.add_done_callback(lambda _: running.release())
        try:
            while not running.acquire(timeout=_TICK_SECONDS):
                if cancel.is_set():
                    raise Cancelled
                if clock.left == -math.inf:
                    raise LimitReached("time")
            return call.result()
        finally:
            call.cancel()

    def _pause_after(self, fault: Fault, retry: int) -> float:
        """Say how long to wait before the next try, or raise if there should be none."""
        if fault.kind is Kind.CONTEXT_FULL:
            raise LimitReached("context", fault.message)
        if fault.kind is Kind.SET_UP:
            raise FatalTrialError(fault.message)
        if fault.kind is Kind.REJECTED:
            raise ModelLost(fault.message)
        if fault.kind is Kind.UNREACHABLE and not self._has_answered:
            if retry >= min(2, self.settings.retries):
                raise FatalTrialError(fault.message)
        elif retry >= self.settings.retries:
            raise ModelLost(f"{fault.message} Tries: {retry + 1}.")
        if (fault.wait or 0) > LONGEST_WAIT_SECONDS:
            raise ModelLost(f"{fault.message} It asks for a wait of {fault.wait:,.0f} s.")
        # The spread keeps trials that failed together from coming back together.
        back_off = min(60, FIRST_WAIT_SECONDS * 2.0 ** min(retry, 10)) * random.uniform(1, 1.5)
        return max(back_off, fault.wait or 0)


def sendable(text: str) -> str:
    """Replace half a surrogate pair, which no request can hold."""
    return text.encode(errors="replace").decode()
