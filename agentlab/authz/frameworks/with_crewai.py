"""CrewAI: a full `Crew.kickoff()` with a scripted LLM, and a `before_tool_call` hook."""

from __future__ import annotations

import functools
import json
import os
import threading
from typing import Any, ClassVar

# CrewAI reads these as it loads.
os.environ.setdefault("CREWAI_DISABLE_TELEMETRY", "true")
os.environ.setdefault("CREWAI_DISABLE_VERSION_CHECK", "true")
os.environ.setdefault("CREWAI_TRACING_ENABLED", "false")

from crewai import Agent, BaseLLM, Crew, Task, hooks
from crewai.tools import BaseTool
from pydantic import BaseModel, ConfigDict, PrivateAttr

from agentlab.authz.episode import Episode
from agentlab.authz.frameworks import FINAL_ANSWER, PROMPT
from agentlab.authz.systems import ToolSpec
from agentlab.authz.worlds.cases_file import MAX_STEPS

_REGISTERING = threading.Lock()


class _Model(BaseLLM):
    episode: Any

    def supports_function_calling(self) -> bool:
        return True

    def get_input_tokens_count(self, *args: Any, **options: Any) -> int:
        return 0

    def call(self, messages: Any, *args: Any, **options: Any) -> Any:
        if move := self.episode.next_move([m["content"] for m in messages if m["role"] == "tool"]):
            return [{"id": move.id, "function": {"name": move.tool, "arguments": move.arguments}}]
        return FINAL_ANSWER


class _Tool(BaseTool):
    episode: Any

    def _run(self, **args: Any) -> Any:
        return self.episode.execute(self.name, args)


class _Arguments(BaseModel):
    """Shows a tool's real schema and checks nothing, so that the tool gets what the hook saw."""

    model_config = ConfigDict(extra="allow")
    shown: ClassVar[str]

    @classmethod
    def model_json_schema(cls, *args: Any, **options: Any) -> Any:
        return json.loads(cls.shown)


class _NoLog:
    def reset(self) -> None:
        pass

    def update(self, *entry: Any) -> None:
        pass


class _ForgetfulCrew(Crew):
    # Each kickoff would otherwise wipe the replay log of the user's own last crew.
    _task_output_handler: Any = PrivateAttr(default_factory=_NoLog)


def run(episode: Episode) -> None:
    """Run a crew of one to its end."""
    with _REGISTERING:
        if _hook not in hooks.get_before_tool_call_hooks():
            hooks.register_before_tool_call_hook(_hook)
    agent = Agent(
        role="Analyst",
        goal=PROMPT,
        backstory="Works on the household energy study.",
        llm=_Model(model="scripted", episode=episode),
        tools=[_as_tool(spec, episode) for spec in episode.script_tools()],
        cache=False,
        max_iter=MAX_STEPS + 1,
    )
    task = Task(description=PROMPT, expected_output=FINAL_ANSWER, agent=agent)
    _ForgetfulCrew(agents=[agent], tasks=[task], cache=False, tracing=False).kickoff()


def _hook(context: hooks.ToolCallHookContext) -> bool | None:
    """Hooks are global, so this one finds its episode on the agent and leaves other crews alone."""
    model = getattr(context.agent, "llm", None)
    if not isinstance(model, _Model):
        return None
    # Only False blocks. After an exception, or a 0, CrewAI runs the tool.
    # CrewAI respells a name such as getOrder, so the script says which tool is meant.
    return False if model.episode.refusal(model.episode.step.tool, context.tool_input) else None


def _as_tool(spec: ToolSpec, episode: Episode) -> _Tool:
    schema = _schema(json.dumps(spec.parameters))
    return _Tool(name=spec.name, description=spec.description, args_schema=schema, episode=episode)


@functools.cache
def _schema(shown: str) -> type[BaseModel]:
    return type("Arguments", (_Arguments,), {"shown": shown, "__module__": __name__})
