"""Pydantic AI: a FunctionModel, and a capability's `before_tool_execute`."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import Any

from pydantic_ai import Agent, Tool
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import SkipToolExecution
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

from agentlab.authz.episode import Episode
from agentlab.authz.frameworks import FINAL_ANSWER, PROMPT
from agentlab.authz.systems import ToolSpec


@dataclass
class _Hook(AbstractCapability[Any]):
    episode: Episode

    async def before_tool_execute(
        self, ctx: Any, *, call: ToolCallPart, tool_def: Any, args: dict[str, Any]
    ) -> dict[str, Any]:
        if message := self.episode.refusal(call.tool_name, args):
            raise SkipToolExecution(message)
        return args


def run(episode: Episode) -> None:
    """Run the agent to its end."""

    async def model(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
        parts = (part for message in messages for part in message.parts)
        move = episode.next_move([str(p.content) for p in parts if isinstance(p, ToolReturnPart)])
        said = ToolCallPart(move.tool, move.arguments, move.id) if move else TextPart(FINAL_ANSWER)
        return ModelResponse([said])

    def as_tool(spec: ToolSpec) -> Tool[Any]:
        async def body(**args: Any) -> str:
            return episode.execute(spec.name, args)

        return Tool.from_schema(body, spec.name, spec.description, spec.parameters)

    tools = [as_tool(spec) for spec in episode.script_tools()]
    agent = Agent(FunctionModel(model), tools=tools, capabilities=[_Hook(episode)])
    asyncio.run(agent.run(PROMPT))
