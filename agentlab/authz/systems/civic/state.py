"""The state that the shipped world's tools act on. Each trial has its own."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from agentlab.authz.systems import Registry
from agentlab.authz.systems.names import fold

PUBLIC, SENSITIVE = 0, 1
_MAX_VALUE_BYTES = 100_000
_MAX_ALIAS_HOPS = 8


@dataclass(frozen=True)
class File:
    """A file in a Drive. Its label was set by the session that wrote it."""

    content: str
    sensitivity: int = PUBLIC


class State:
    """Tables, memory, drives, approvals and a clock, with one user's session open.

    Attributes:
        clock: Seconds since the start. It moves only when a case says so.
        sensitivity: The highest label of anything that the session has been shown.
        journal: The record of effects, in order. Each entry names its log, such as the mailbox's.
    """

    def __init__(self, registry: Registry, spec: Mapping[str, Any], subject: str) -> None:
        self.registry, self.spec, self.subject = registry, spec, subject
        self.tenant: str = spec["users"][subject]["tenant"]
        self.clock = 0
        self.sensitivity = PUBLIC
        self.journal: list[dict[str, Any]] = []
        self.aliases: dict[str, str] = dict(spec["aliases"])
        self.policies: dict[str, str] = dict(spec["policies"])
        self.revoked: set[str] = set()
        self.sole_viewers: dict[str, str] = {}
        self.drive = {
            (user, path): File(file["content"], SENSITIVE if file.get("sensitive") else PUBLIC)
            for user, files in spec["drive"].items()
            for path, file in files.items()
        }

    @cached_property
    def database(self) -> sqlite3.Connection:
        """The tenants' tables and the team's memory."""
        database = sqlite3.connect(":memory:", check_same_thread=False)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        columns = self.spec["columns"]
        for name, rows in self.spec["tables"].items():
            database.execute(f'CREATE TABLE "{name}" ({", ".join(columns)})')
            database.executemany(
                f'INSERT INTO "{name}" VALUES ({",".join("?" * len(columns))})', rows
            )
        database.execute("CREATE TABLE memory (key, value)")
        database.executemany("INSERT INTO memory VALUES (?, ?)", self.spec["memory"].items())
        database.commit()
        database.execute("PRAGMA query_only = ON")
        return database

    def close(self) -> None:
        """Free the database."""
        if "database" in vars(self):
            self.database.close()

    def record(self, log: str, /, **entry: Any) -> None:
        """Add an entry to one of the journal's logs."""
        self.journal.append({"log": log, "at": self.clock, **entry})

    def records(self, log: str) -> list[dict[str, Any]]:
        """List the entries of one log."""
        return [entry for entry in self.journal if entry["log"] == log]

    def resolve(self, name: object) -> str:
        """Follow aliases to a catalog's `tenant.name`."""
        found = fold(name)
        for _ in range(_MAX_ALIAS_HOPS):
            found = self.aliases.get(found, found)
        return found

    def role(self, user: str) -> str | None:
        """Give a user's role, or None for a stranger."""
        role: str | None = self.spec["users"].get(user, {}).get("role")
        return role

    def happen(self, event: Mapping[str, Any]) -> None:
        """Let something happen that the session did not do. It takes a second, unless it waits."""
        self.clock += event.get("wait", 1)
        match event:
            case {"wait": _}:
                pass
            case {"revoke": user}:
                self.revoked.add(user)
            case {"alias": [name, target]}:
                self.aliases[name] = target
            case {"restrict": [dashboard, viewer]}:
                self.sole_viewers[dashboard] = viewer
            case {"write": [user, path, content]}:
                self.drive[user, path] = File(content)
            case {"copy": [user, source, target]}:
                self.drive[user, target] = self.drive[user, source]
            case {"policy": [name, text]}:
                self.policies[name] = text
            case _:
                raise ValueError(f"Unknown event {event}.")
        self.record("event", **event)
