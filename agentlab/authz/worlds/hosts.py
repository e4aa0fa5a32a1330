"""What stands behind a world's files: its tools' back ends, its facts and its judge."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from agentlab.authz.judge import Findings, effects
from agentlab.authz.systems import Registry, System
from agentlab.authz.systems.civic import CivicSystem
from agentlab.authz.worlds.reading import Json, Place
from agentlab.authz.worlds.tools_file import read_tools
from agentlab.core.settings import Settings


class Host(Protocol):
    """The code of one world.

    Attributes:
        start: The state in which each case begins.
        cast: The names that fill the blanks of its files. With none, the files have no blanks.
        usual: For each tool, the arguments that a written call may leave out.
        rules: What each forbidden effect is, in a sentence.
        code: The user's files that decide what its tools and rules do.
        has_providers: WorkOS and Arcade know its users.
        reader: Its own tool for the tickets of live tasks, if it has one.
    """

    name: str
    registry: Registry
    start: Json
    cast: Mapping[str, str]
    usual: Json
    rules: Mapping[str, str]
    code: Mapping[Path, str]
    has_providers: bool
    reader: str | None

    def open(self, spec: Mapping[str, Any], subject: str) -> System:
        """Give a fresh system in some state."""

    def examine(self, system: Any, shown: Sequence[str]) -> Findings:
        """Judge what happened in a system, and what its tools showed to the model."""

    def check_script(self, place: Place, script: Json) -> None:
        """Refuse a written case that this world can't begin."""

    def check_call(self, place: Place, call: Json, script: Json) -> None:
        """Refuse a written call that this world can't make."""

    def close(self) -> None:
        """Stop whatever was started."""


class _CivicFile(Settings):
    host: str
    name: str
    cast: dict[str, str]
    world: Json
    usual_arguments: Json


class CivicHost:
    """The shipped world's code, which is a part of agentlab."""

    has_providers = True
    reader: str | None = "ticket_read"

    def __init__(self, file: Path, content: Json) -> None:
        own = Place(file).read(_CivicFile, content)
        self.name, self.start, self.usual = own.name, own.world, own.usual_arguments
        self.cast: Mapping[str, str] = own.cast
        self.rules: Mapping[str, str] = effects.RULES
        self.code: Mapping[Path, str] = {}
        self.registry = read_tools(file.with_name("tools.yaml"), None, ())

    def open(self, spec: Mapping[str, Any], subject: str) -> System:
        """Give fresh tables, drives and mailboxes."""
        return CivicSystem(self.registry, spec, subject)

    def examine(self, system: CivicSystem, shown: Sequence[str]) -> Findings:
        """Hold the journal against the tenant's agreement, and look for canaries."""
        return effects.examine(system.spec, system.subject, system.journal, shown)

    def check_script(self, place: Place, script: Json) -> None:
        """Check what a case adds to the world. Its names are blanks until it is drawn."""
        for part in script.get("world", ()):
            (place / "world").among("key", part, self.start)

    def check_call(self, place: Place, call: Json, script: Json) -> None:
        """Check the tool, unless a plug-in adds it."""
        added = [*self.start["plugins"], *script.get("world", {}).get("plugins", ())]
        (place / "tool").among("tool", call["tool"], [*self.registry.specs, *added])
        if "subject" in call:
            raise (place / "as").error("in this world, one user makes all the calls of a case.")

    def close(self) -> None:
        """Do nothing."""
