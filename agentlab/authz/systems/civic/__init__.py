"""The shipped world's back ends: a data catalog, drives, mail, jobs and ledgers."""

from collections.abc import Mapping
from typing import Any

from agentlab.authz.systems import Args, Registry, ToolSpec
from agentlab.authz.systems.civic import facts, tools
from agentlab.authz.systems.civic.state import State


class CivicSystem(State):
    """The state, with its tools and its facts."""

    def __init__(self, registry: Registry, spec: Mapping[str, Any], subject: str) -> None:
        super().__init__(registry, spec, subject)
        self.tools: Mapping[str, ToolSpec] = tools.offered(self)

    def note_call(self, tool: str) -> None:
        """Mark where a call's effects begin."""
        self.record("calls", tool=tool)

    def envelope(self, tool: str, args: Args) -> dict[str, Any]:
        """Describe a call."""
        return facts.envelope(self, tool, args)

    def perform(self, tool: str, args: Args) -> str:
        """Run a tool."""
        return tools.perform(self, tool, args)
