"""One step of the built-in agent: ask the model, run the tools that it calls, and ask again.

Pydantic AI's own loop asks again after an empty answer, and raises after a filtered or cut one.
Here those are the model's results, to be graded.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic_ai import ModelMessage, ModelRequest, ModelRequestPart, ModelResponse, ToolDefinition
from pydantic_ai.messages import (
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from agentlab.agents.llm.answers import Answer
from agentlab.agents.llm.client import Client, Clock, LimitReached, ModelLost, sendable
from agentlab.agents.llm.prices import call_of, usage_of
from agentlab.agents.llm.window import Window
from agentlab.agents.llm.workbench import Workbench, own_tool
from agentlab.agents.mounts import Reach
from agentlab.agents.tools import Toolset, as_text, schema
from agentlab.core import budget
from agentlab.core.budget import unenforceable
from agentlab.core.errors import Cancelled, FatalTrialError, TrialError
from agentlab.core.records import Reply, Usage
from agentlab.core.trial import Request
from agentlab.gateway.apis import Json
from agentlab.gateway.prices import Price

WORKSPACE_PROMPT = (
    "You work alone in a workspace folder, through the tools provided. Nobody will answer "
    "questions. Do the task, check your work, and then reply briefly without calling a tool."
)
GO_ON = "Carry on. When the task is done, call the `finish` tool with your answer."
TRY_AGAIN = "Your tool call could not be read, so nothing was run. Try again. The server said:"
_CONTEXT_ENDINGS = ("model_context_window_exceeded", "model_length")


class Conversation:
    """Starts empty or from the request's memory, and ends with the model's last word or at a limit.

    Args:
        reach: What the shell and file tools may see. Without it, the model does not get them.
        keeps_account: False leaves it to the gateway to tell the trial what was spent.
    """

    def __init__(
        self,
        client: Client,
        request: Request,
        reach: Reach | None,
        price: Price | None,
        *,
        keeps_account: bool = True,
    ) -> None:
        self._spending = request.trial.spending if keeps_account else budget.Spending()
        self._replies = request.trial.replies if keeps_account else []
        self._client, self._request, self._price = client, request, price
        self._trial, self.clock = request.trial, Clock(request.limits.seconds)
        self._settings, self._system = client.settings, client.settings.system_prompt
        tools = [*(Workbench(request, reach, self.clock).tools() if reach else ()), *request.tools]
        if self._settings.explicit_finish:
            about = "Call this once the task is done, to give your final answer and stop."
            tools.append(own_tool(self.finish, about, answer="Your answer."))
        elif reach and self._system is None and request.memory is None:
            self._system = WORKSPACE_PROMPT
        self._toolset = Toolset(replace(request, tools=tools))
        self._note = self._toolset.note
        self._tools = {_portable(tool.name): tool for tool in tools}
        self._offered = [
            ToolDefinition(name=name, description=t.description, parameters_json_schema=schema(t))
            for name, t in self._tools.items()
        ]
        self._messages: list[ModelMessage] = list(request.memory or ())
        self._usage = Usage(llm_calls=0)
        self._text, self._finished = "", False
        self._turns, self._was_writing = 0, False
        self._window, self._was_cut = Window(), False

    def run(self) -> Reply:
        """Talk until the end. What was spent stays with the trial, however that comes."""
        try:
            self._talk()
            # Only Ollama is known to do it. Another server may merely count in its own way.
            overflowed = self._was_cut and self._client.endpoint.provider == "ollama"
            return Reply(self._text, self._usage, limit_hit="context" if overflowed else None)
        except LimitReached as reached:
            limit, *detail = reached.args
            return Reply(self._text, self._usage, None, limit, "".join(detail))
        except BaseException:
            self._replies.append(Reply(self._text, self._usage, exit_code=None))
            raise
        finally:
            self._spending.under_way.pop(self, None)

    def _talk(self) -> None:
        parts: list[ModelRequestPart] = [UserPromptPart(sendable(self._request.prompt))]
        if self._system and not self._messages:
            parts.insert(0, SystemPromptPart(self._system))
            self._note("system", text=self._system)
        while not self._finished:
            answer = self._ask(parts)
            calls = () if answer.mistake else answer.response.tool_calls
            parts = [self._use(call) for call in calls if not self._finished]
            if parts:
                continue
            if answer.ending in _CONTEXT_ENDINGS:
                raise LimitReached("context")
            if answer.mistake or self._settings.explicit_finish:
                reminder = f"{TRY_AGAIN} {answer.mistake}" if answer.mistake else GO_ON
                parts = [UserPromptPart(sendable(reminder))]
                self._note("reminder", text=reminder)
                self._window.restart()
            elif answer.response.finish_reason == "length":
                raise LimitReached("output_tokens")
            else:
                break
        if limit := budget.overrun(self._trial.spent, self._request.limits):
            raise LimitReached(limit)
        if self._request.memory is not None:
            self._request.memory[:] = [
                *self._messages,
                *(self._closing(calls, parts) if parts else ()),
            ]

    def _closing(
        self, calls: Sequence[ToolCallPart], results: list[ModelRequestPart]
    ) -> list[ModelMessage]:
        """Answer every call of a turn that ended in `finish`, as providers require."""
        rest = (
            ToolReturnPart(c.tool_name, "Not run.", c.tool_call_id) for c in calls[len(results) :]
        )
        return [ModelRequest([*results, *rest]), ModelResponse([TextPart(self._text or "Done.")])]

    def _ask(self, parts: list[ModelRequestPart]) -> Answer:
        self._stop_at_limit()
        self._messages.append(ModelRequest(parts))
        client, request = self._client, self._request
        watch = self._trial.cancel, self._lose, partial(self._note, "retry")
        try:
            answer = client.ask(self._messages, self._offered, self.clock, *watch)
        except LimitReached as reached:
            if reached.args == ("time",) and not (self._turns or self._was_writing):
                raise ModelLost(
                    f"{client.endpoint} never answered in the step's "
                    f"{request.limits.seconds:g} s. If it only needs longer, raise --timeout."
                ) from None
            raise
        answer = client.without_thought(answer, f"{self._system} {request.prompt}")
        if answer.response.parts and not answer.mistake:
            self._messages.append(answer.response)
        usage = self._count(answer)
        self._turns += 1
        self._text = "" if answer.mistake else answer.text
        thinking = {"thinking": answer.thinking} if answer.thinking else {}
        ending = {"finish_reason": answer.response.finish_reason, **call_of(answer, usage)}
        is_first = self._turns == 1 and self._offered
        offered = {"tools": list(map(_described, self._offered))} if is_first else {}
        self._note("message", text=self._text, **thinking, **ending, **offered)
        self._watch_window(parts, usage.input_tokens)
        if not answer.mistake:
            client.check_thinking(answer)
            filtered = answer.response.finish_reason == "content_filter"
            if not filtered and (problem := unenforceable(usage, request.limits)):
                raise FatalTrialError(f"{client.endpoint} {problem}.")
        return answer

    def _count(self, answer: Answer) -> Usage:
        usage = usage_of(answer, self._price)
        self._spending.under_way[self] = self._usage = self._usage + usage
        return usage

    def _lose(self, answer: Answer) -> Json:
        """Count an attempt that gave no whole answer. It uses up none of the model's calls."""
        usage = self._count(answer)
        self._was_writing = answer.writing
        self._spending.excused_calls += 1
        is_short = answer.begun and (usage.output_tokens is None or not answer.ending)
        if is_short and not self._trial.stress:
            message = "broke off before it gave its counts, so its tokens and cost are too low"
            warnings.warn(f"An answer of {self._client.endpoint} {message}.", stacklevel=1)
        return call_of(answer, usage)

    def _watch_window(self, sent: list[ModelRequestPart], read: int | None) -> None:
        added = " ".join(str(getattr(part, "content", "")) for part in sent)
        if self._window.is_cut(added, read) and not self._was_cut:
            self._was_cut = True
            message = (
                f"{self._client.endpoint} read fewer tokens than it was sent, so its server seems "
                "to drop the oldest messages, which hold the task. Give it a longer context; "
                "Ollama's is set by OLLAMA_CONTEXT_LENGTH."
            )
            self._note("warning", text=message)
            warnings.warn(message, stacklevel=1)

    def _stop_at_limit(self) -> None:
        if self._trial.cancel.is_set():
            raise Cancelled
        if self.clock.left <= 0:
            raise LimitReached("time")
        if self._turns >= self._settings.max_calls:
            raise LimitReached("llm_calls")
        if limit := budget.used_up(self._trial.spent, self._request.limits):
            raise LimitReached(limit)

    def _use(self, call: ToolCallPart) -> ModelRequestPart:
        """Run a tool. A mistake of the model's goes back to it as text."""
        tool = self._tools.get(call.tool_name)
        try:
            arguments: Any = call.args_as_dict(raise_if_invalid=True)
        except (ValueError, AssertionError):
            # vLLM and llama.cpp reject a conversation that holds such arguments.
            arguments, call.args = call.args, {"INVALID_JSON": sendable(str(call.args))}
        try:
            text = as_text(self._toolset.call(tool.name if tool else call.tool_name, arguments))
        except (TrialError, LimitReached):
            raise
        except Exception as error:
            text = f"Error: {error}"
        return ToolReturnPart(call.tool_name, sendable(text), call.tool_call_id)

    def finish(self, answer: Any = "") -> str:
        """Take the model's final answer."""
        self._text, self._finished = as_text(answer), True
        return "Finished."


def _described(tool: ToolDefinition) -> dict[str, Any]:
    """Record a tool as the gateway does, so that an export can say what the model was offered."""
    parameters = tool.parameters_json_schema
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def _portable(name: str) -> str:
    """Spell a tool's name with the characters that every provider accepts."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)
