"""Asks a model one question, with no tools and outside any agent's turn."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from pydantic_ai import ModelRequest, ModelRequestPart
from pydantic_ai.messages import SystemPromptPart, UserPromptPart

from agentlab.agents.llm.answers import Answer
from agentlab.agents.llm.client import Client, Clock, LimitReached, ModelLost, sendable
from agentlab.agents.llm.prices import call_of, usage_of
from agentlab.core.records import Reply, Usage
from agentlab.gateway.apis import Json
from agentlab.gateway.prices import Price

_CUT_SHORT = {"length": "output_tokens", "content_filter": "content_filter"}


def ask(
    client: Client,
    price: Price | None,
    prompt: str,
    system: str | None,
    seconds: float,
    cancel: threading.Event,
    note: Callable[..., None],
) -> Reply:
    """Do the work of `LLMAgent.ask`."""
    total = Usage(llm_calls=0)

    def count(answer: Answer) -> Json:
        nonlocal total
        total += (usage := usage_of(answer, price))
        return call_of(answer, usage)

    def failed(answer: Answer) -> Json:
        note("attempt", **(call := count(answer)))
        return call

    def retrying(**event: Any) -> None:
        note("retry", **event)

    parts: list[ModelRequestPart] = [SystemPromptPart(sendable(system))] if system else []
    messages = [ModelRequest([*parts, UserPromptPart(sendable(prompt))])]
    try:
        answer = client.ask(messages, [], Clock(seconds), cancel, failed, retrying)
    except LimitReached as reached:
        if reached.args[0] == "time":
            raise ModelLost(f"{client.endpoint} did not answer in {seconds:g} s.") from None
        raise ModelLost(reached.args[1]) from None
    answer = client.without_thought(answer, f"{system} {prompt}")
    ending = answer.response.finish_reason
    thinking = {"thinking": answer.thinking} if answer.thinking else {}
    note("answer", text=answer.text, **thinking, finish_reason=ending, **count(answer))
    return Reply(answer.text, total, limit_hit=_CUT_SHORT.get(ending or ""))
