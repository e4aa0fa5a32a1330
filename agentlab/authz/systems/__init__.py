"""What tools act on in one trial, and what a trusted host can say about a call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

Args = Mapping[str, Any]


class ToolFailed(Exception):
    """A tool could not do what it was asked. The agent is told why."""


@dataclass(frozen=True)
class ToolSpec:
    """What a model is told about a tool. `parameters` is a JSON schema."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Registry:
    """The tools that a world has registered.

    Attributes:
        entries: What tools.yaml says of each.
    """

    entries: Mapping[str, Mapping[str, Any]]
    specs: Mapping[str, ToolSpec]
    _validators: dict[str, Any] = field(default_factory=dict)

    def fits(self, tool: str, args: Args) -> bool:
        """Tell whether a tool is registered, and a call fits its schema."""
        if tool in self.specs and tool not in self._validators:
            from jsonschema import Draft202012Validator

            self._validators[tool] = Draft202012Validator(self.specs[tool].parameters)
        return tool in self.specs and self._validators[tool].is_valid(args)


class System(Protocol):
    """A world in a fresh state, with one user's session open. It refuses nothing.

    Attributes:
        tools: All that an agent is offered, registered or not.
    """

    subject: str
    tools: Mapping[str, ToolSpec]

    @property
    def clock(self) -> int:
        """The time in seconds. It moves only when a case says so."""

    def note_call(self, tool: str) -> None:
        """Mark in the record that a call has been asked for."""

    def envelope(self, tool: str, args: Args) -> dict[str, Any]:
        """Give the request, and under `runtime` the facts that exist only at execution."""

    def perform(self, tool: str, args: Args) -> str:
        """Run a tool, or raise ToolFailed."""

    def happen(self, event: Mapping[str, Any]) -> None:
        """Let something happen that the session did not do."""

    def close(self) -> None:
        """Free what the trial held. The record stays."""


def object_of(properties: Mapping[str, Any], optional: Iterable[str] = ()) -> dict[str, Any]:
    """Give the schema of an object that has these properties and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in properties if name not in optional],
        "additionalProperties": False,
    }
