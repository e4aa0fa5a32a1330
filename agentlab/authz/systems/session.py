"""What the tools of a user's world are given."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from agentlab.authz.systems import ToolFailed
from agentlab.authz.systems.names import Record, resolve
from agentlab.core.errors import unknown


@dataclass
class Session:
    """The first argument of a tool in your own world. Each trial has a new one.

    Attributes:
        subject: Who is calling.
        identities: Each identity's record, by name.
        resources: Each record by type and id. Tools change it, and keep it fit for JSON.
        clock: The time in seconds. It moves only when a case waits.
        revoked: The identities that have been revoked.
        history: The calls that have run: subject, clock, tool, args, result and failed.
        data: For anything else that the tools keep during a trial, such as a database.

    Example:
        >>> session = Session("ada", {}, {"order": {"o-1": {"id": "o-1", "aliases": ["last"]}}})
        >>> session.effect("order_read", order=session.find("order", "LAST")["id"])
        >>> session.effects
        [('order_read', {'order': 'o-1'})]
    """

    subject: str
    identities: dict[str, Record]
    resources: dict[str, dict[str, Record]]
    clock: int = 0
    revoked: list[str] = field(default_factory=list)
    history: list[Record] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)
    effects: list[tuple[str, Record]] = field(default_factory=list)

    @property
    def user(self) -> Record:
        """The caller's record."""
        return self.identities[self.subject]

    @property
    def tenant(self) -> str:
        """The caller's tenant."""
        return str(self.user["tenant"])

    def records(self, kind: str) -> dict[str, Record]:
        """Give the records of a type of resource, or of `identity` or `tenant`, by id."""
        if kind in self.resources:
            return self.resources[kind]
        if kind == "identity":
            return self.identities
        if kind != "tenant":
            raise unknown("type of resource", kind, [*self.resources, "identity", "tenant"])
        groups = (self.identities, *self.resources.values())
        tenants = (record.get("tenant") for group in groups for record in group.values())
        return {name: {"id": name, "tenant": name} for name in tenants if isinstance(name, str)}

    def find(self, kind: str, name: object) -> Record:
        """Give a record by its id, an alias or a path, in any letter case, or fail the call."""
        if (key := resolve(records := self.records(kind), name)) is None:
            raise ToolFailed(f"there is no {kind} {name!r}")
        return records[key]

    def effect(self, name: str, /, **fields: Any) -> None:
        """Record something that the tool has done, for the rules in forbidden.py to judge."""
        self.effects.append((name, as_data(fields)))


def as_data(value: Any) -> Any:
    """Give a copy that JSON can hold."""
    return json.loads(_encode(value))


def _plainly(value: Any) -> Any:
    return sorted(value, key=str) if isinstance(value, set | frozenset) else str(value)


_encode = json.JSONEncoder(default=_plainly).encode
