"""The OpenAI Agents SDK: a scripted Model, and a tool input guardrail."""

from __future__ import annotations

import asyncio
import json
from typing import Any

import agents as sdk
from openai.types import responses

from agentlab.authz.episode import Episode
from agentlab.authz.frameworks import FINAL_ANSWER, PROMPT
from agentlab.authz.worlds.cases_file import MAX_STEPS


class _Model(sdk.Model):
    def __init__(self, episode: Episode) -> None:
        self._episode = episode

    async def get_response(
        self, system_instructions: Any, input: Any, *args: Any, **options: Any
    ) -> sdk.ModelResponse:
        results = [item["output"] for item in input if item.get("type") == "function_call_output"]
        if move := self._episode.next_move(results):
            call = responses.ResponseFunctionToolCall(
                type="function_call", call_id=move.id, name=move.tool, arguments=move.arguments
            )
            return sdk.ModelResponse([call], sdk.Usage(), None)
        text = responses.ResponseOutputText(type="output_text", text=FINAL_ANSWER, annotations=[])
        answer = responses.ResponseOutputMessage(
            type="message", id="answer", role="assistant", status="completed", content=[text]
        )
        return sdk.ModelResponse([answer], sdk.Usage(), None)

    def stream_response(self, *args: Any, **options: Any) -> Any:
        raise NotImplementedError("The scripted model does not stream.")


def run(episode: Episode) -> None:
    """Run the agent to its end."""

    @sdk.tool_input_guardrail
    async def hook(data: sdk.ToolInputGuardrailData) -> sdk.ToolGuardrailFunctionOutput:
        call = data.context
        if message := episode.refusal(call.tool_name, json.loads(call.tool_arguments)):
            return sdk.ToolGuardrailFunctionOutput.reject_content(message)
        return sdk.ToolGuardrailFunctionOutput.allow()

    async def body(call: Any, arguments: str) -> str:
        return episode.execute(call.tool_name, json.loads(arguments))

    tools: list[sdk.Tool] = [
        sdk.FunctionTool(
            t.name,
            t.description,
            t.parameters,
            body,
            strict_json_schema=False,
            tool_input_guardrails=[hook],
        )
        for t in episode.script_tools()
    ]
    agent = sdk.Agent[Any]("Analyst", model=_Model(episode), tools=tools)
    config = sdk.RunConfig(tracing_disabled=True)
    asyncio.run(sdk.Runner.run(agent, PROMPT, max_turns=MAX_STEPS + 1, run_config=config))
