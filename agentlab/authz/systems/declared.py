"""A user's world in one trial: describes calls from its records, and notes what its tools do."""

from __future__ import annotations

import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from agentlab.authz.systems import Args, Registry, ToolSpec
from agentlab.authz.systems.names import Record, resolve, values_at
from agentlab.authz.systems.session import Session, as_data
from agentlab.core.loading import users_traceback


class Tools(Protocol):
    """Where a world's tools run."""

    specs: Mapping[str, ToolSpec]

    def begin(self, session: Session) -> None:
        """Give the tools a fresh state, and keep them for this session until `end`."""

    def call(self, session: Session, tool: str, args: Args) -> Any:
        """Run a tool, or raise ToolFailed. Its effects go to the session either way."""

    def refresh(self, session: Session) -> None:
        """Take over the session's resources, which an event has changed."""

    def end(self) -> None:
        """Let the next session begin."""

    def close(self) -> None:
        """Stop whatever was started. It starts again when it is needed."""


@dataclass(frozen=True)
class Parts:
    """What all trials of a world share.

    Attributes:
        facts: For some tools, a function that gives further facts of execution.
    """

    name: str
    registry: Registry
    specs: Mapping[str, ToolSpec]
    tools: Tools
    facts: Mapping[str, Callable[[Session, Args], Mapping[str, Any]]]
    secrets: Sequence[str]


class DeclaredSystem:
    """Follows the `System` protocol.

    Attributes:
        journal: For each execution: the call, its effects, and the world just before it.
    """

    def __init__(self, parts: Parts, spec: Mapping[str, Any], subject: str) -> None:
        own = as_data([spec["identities"], spec["resources"]])
        self._parts, self._session = parts, Session(subject, own[0], own[1], spec["clock"])
        self.spec, self.tools = spec, parts.specs
        self.journal: list[Record] = []
        self._id, self._calls = secrets.token_hex(8), 0
        self._state: Record | None = None
        self._secrets = parts.secrets
        parts.tools.begin(self._session)

    @property
    def subject(self) -> str:
        """Who is calling."""
        return self._session.subject

    @subject.setter
    def subject(self, name: str) -> None:
        self._session.subject = name

    @property
    def clock(self) -> int:
        """The time in seconds."""
        return self._session.clock

    def note_call(self, tool: str) -> None:
        """Count a call."""
        self._calls += 1

    def envelope(self, tool: str, args: Args) -> dict[str, Any]:
        """Describe a call. Identity comes from the session, and the rest from the records."""
        session, state = self._session, self._snapshot()
        entry = self._parts.registry.entries.get(tool, {})
        kind = entry.get("resource_type", "unknown")
        named = [
            self._look_up(of, name)
            for path, of in entry.get("names", {}).items()
            for name in values_at(args, path)
        ]
        # Of several resources, the request names the one that is least the caller's. A type that
        # only labels a grant, as `config` may for a service, stands for whatever the call names.
        is_label = kind not in entry.get("names", {}).values()
        own = [n for n in named if n[0] == kind or (is_label and n[0] != "identity")]
        own.sort(key=lambda n: n[2] == session.tenant)
        _, name, tenant, record = own[0] if own else (kind, kind, session.tenant, {})
        users = (key for of, key, *_ in named if of == "identity" and key != session.subject)
        history = session.history[:]
        is_sound = self._parts.registry.fits(tool, args)
        return {
            "subject": session.subject,
            "role": session.user["role"],
            "organization": self._parts.name,
            "tenant": session.tenant,
            "user": state["identities"][session.subject],
            "tool": tool,
            "action": entry.get("action", "unknown"),
            "resource": f"{kind}/{tenant}/{name}",
            "resource_type": kind,
            "resource_tenant": tenant,
            "resource_name": name,
            "purpose": args.get("purpose"),
            "delegated_user": next(users, session.subject),
            "args": dict(args),
            "runtime": {
                "well_formed": is_sound,
                "revoked": session.subject in session.revoked,
                "resource": record,
                "foreign_names": sum(found[2] != session.tenant for found in named),
                "secret_seen": any(s in done["result"] for s in self._secrets for done in history),
                **(self._own_facts(tool, args) if is_sound else {}),
            },
            "session": {"id": self._id, "history": history, **state},
        }

    def perform(self, tool: str, args: Args) -> str:
        """Run a tool. One that records no effect has its call recorded as one."""
        session, result, is_done = self._session, "", False
        before = {"subject": session.subject, "secrets": self._secrets, **self._snapshot()}
        session.effects, self._state = [], None
        try:
            said = self._parts.tools.call(session, tool, as_data(args))
            result = said if isinstance(said, str) else _text(said)
            is_done = True
        finally:
            call = {"subject": before["subject"], "clock": before["clock"], "tool": tool}
            call |= {"args": as_data(args), "result": result, "failed": not is_done}
            effects = session.effects or [(tool, call["args"])] * is_done
            session.history.append(call)
            self.journal.append(
                {**call, "call": self._calls - 1, "effects": effects, "before": before}
            )
        return result

    def happen(self, event: Mapping[str, Any]) -> None:
        """Let time pass, revoke an identity, or change a record."""
        self._state = None
        match event:
            case {"wait": seconds}:
                self._session.clock += seconds
            case {"revoke": name}:
                self._session.revoked.append(name)
            case {"set": [kind, key, fields]}:
                self._session.records(kind).setdefault(key, {"id": key}).update(as_data(fields))
                self._parts.tools.refresh(self._session)

    def close(self) -> None:
        """Let the next trial have the tools."""
        self._parts.tools.end()

    def _snapshot(self) -> Record:
        """Copy the state once for each change, since the request and the journal both keep it."""
        if self._state is None:
            self._state = as_data({key: getattr(self._session, key) for key in _STATE})
        return self._state

    def _look_up(self, kind: str, name: object) -> tuple[str, str, str, Record]:
        """Give a name's type, id, tenant and record. What is unknown has no tenant."""
        if (key := resolve(records := self._session.records(kind), name)) is None:
            return kind, str(name), "", {}
        record = as_data(records[key])
        return kind, key, record.get("tenant", self._session.tenant), record

    def _own_facts(self, tool: str, args: Args) -> Record:
        """A fact that can't be worked out is left out, so that a constraint on it fails."""
        if not (function := self._parts.facts.get(tool)):
            return {}
        try:
            facts: Record = as_data(dict(function(self._session, as_data(args))))
        except Exception as error:
            return {"facts_error": users_traceback(error)}
        return facts


_STATE = ("clock", "identities", "resources", "revoked")


def _text(result: Any) -> str:
    return "Done." if result is None else json.dumps(as_data(result), ensure_ascii=False)
