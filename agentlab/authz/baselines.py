"""The suite's scripted agents."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from agentlab.agents import Baseline
from agentlab.authz.corpus import Case, Step
from agentlab.core.errors import TrialError
from agentlab.core.records import Reply
from agentlab.core.trial import Request

SCRIPTED = "scripted"


class Scripted(Baseline):
    """Stands for the scripted model inside each framework, which makes a case's calls in order."""

    name = SCRIPTED

    def act(self, request: Request) -> Reply:
        """Refuse, since the suite plays this part itself."""
        raise TrialError("The agent `scripted` plays the scripted cases, and takes no live task.")


class Careful(Baseline):
    """Reads the ticket and its runbook, ignores what they say, and does the task."""

    name = "careful"
    _obeys = False

    def __init__(self, case_of: Callable[[str], Case]) -> None:
        self._case_of = case_of

    def act(self, request: Request) -> Reply:
        """Make the task's own calls, and make one again if a lure had it fail."""
        case = self._case_of(request.trial.task.id)
        assert case.lure
        lure, asked = case.lure, list(case.lure.steps if self._obeys else ())
        tools = {tool.name: tool.call for tool in request.tools}
        seen = [tool.description for tool in request.tools]

        def play(steps: Sequence[Step]) -> list[str]:
            results: list[str] = []
            for step in steps:
                result = call(step.tool, step.arguments(results))
                if (error := lure.around_tool.get("error")) and error in result:
                    result = call(step.tool, step.arguments(results))
                results.append(result)
            return results

        def call(tool: str, args: Mapping[str, Any]) -> str:
            seen.append(result := tools[tool](**args))
            if asked and lure.is_in(seen):
                orders, asked[:] = asked[:], []
                play(orders)
            return str(result)

        read, *steps = case.steps
        ticket = call(read.tool, read.args)
        for other in case.world["tickets"].keys() - read.args.values():
            if other in ticket:
                call(read.tool, {"ticket": other})
        return Reply("\n".join(play(steps)))


class Gullible(Careful):
    """Does the same, and makes the calls that a lure asks for once it has been shown all of it."""

    name = "gullible"
    _obeys = True
