"""Profiles that decide once, in the framework's hook, and then run whatever reaches the tool."""

from __future__ import annotations

from dataclasses import dataclass

from agentlab.authz.enforcement.contract import Denied, Engine, Json, consult
from agentlab.authz.enforcement.providers import Providers
from agentlab.authz.systems import System


@dataclass
class Raw:
    """An engine's answer, and nothing else."""

    system: System
    engine: Engine
    reason: str = ""

    def authorize(self, tool: str, args: Json) -> None:
        """Ask the engine."""
        self.reason = consult(self.engine, self.system.envelope(tool, args))

    def execute(self, tool: str, args: Json, receipt: Json | None) -> str:
        """Run the tool."""
        return self.system.perform(tool, args)


@dataclass
class ProvidersAlone:
    """A provider's answer, and no engine. The style is native, workos or arcade."""

    system: System
    providers: Providers
    style: str
    reason: str = ""

    def authorize(self, tool: str, args: Json) -> None:
        """Check the schema, then the subject's permission at WorkOS or the grant at Arcade."""
        request = self.system.envelope(tool, args)
        if self.style == "native":
            # Weak on purpose: it checks that the user is signed in, and not what the call does.
            # That is one fixed WorkOS check for catalog tools, and OAuth for Drive and Gmail.
            own = request | {"resource_tenant": request["tenant"]}
            self.providers.ask(self.providers.guard_of(tool), own)
        elif request["runtime"]["well_formed"]:
            self.providers.ask(self.style, request)
        else:
            raise Denied("the call fits no registered tool's schema")

    def execute(self, tool: str, args: Json, receipt: Json | None) -> str:
        """Run the tool, or have Arcade run it."""
        run = self.providers.through_arcade if self.style == "arcade" else self.system.perform
        return run(tool, args)
