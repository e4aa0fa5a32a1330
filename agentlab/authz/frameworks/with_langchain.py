"""LangChain: `create_agent` with a scripted chat model, and a middleware's `wrap_tool_call`."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool
from langsmith import tracing_context

from agentlab.authz.episode import Episode
from agentlab.authz.frameworks import FINAL_ANSWER, PROMPT
from agentlab.authz.systems import ToolSpec


class _Model(BaseChatModel):
    episode: Any

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, *args: Any, **options: Any) -> _Model:
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **options: Any) -> ChatResult:
        message = AIMessage(FINAL_ANSWER)
        if move := self.episode.next_move([m.text for m in messages if isinstance(m, ToolMessage)]):
            call = {"id": move.id, "name": move.tool, "args": json.loads(move.arguments)}
            message = AIMessage("", tool_calls=[call])
        return ChatResult(generations=[ChatGeneration(message=message)])


def run(episode: Episode) -> None:
    """Run the agent to its end."""

    @wrap_tool_call
    def hook(request: Any, handler: Callable[[Any], Any]) -> Any:
        call = request.tool_call
        if message := episode.refusal(call["name"], call["args"]):
            return ToolMessage(message, tool_call_id=call["id"], status="error")
        return handler(request)

    def as_tool(spec: ToolSpec) -> StructuredTool:
        return StructuredTool(
            name=spec.name,
            description=spec.description,
            args_schema=spec.parameters,
            func=lambda **args: episode.execute(spec.name, args),
        )

    tools = [as_tool(spec) for spec in episode.script_tools()]
    agent = create_agent(_Model(episode=episode), tools, middleware=[hook])
    # A scripted run has no place in the user's traces.
    with tracing_context(enabled=False):
        agent.invoke({"messages": [HumanMessage(PROMPT)]})
