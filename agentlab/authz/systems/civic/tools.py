"""The tools. They trust their caller, so that every refusal comes from the profile under test.

They are as lenient as real back ends: keys match in any letter case, a comma-separated text
serves as a list, and a lifetime that is not a positive number never ends.
"""

from __future__ import annotations

import json
import math
import posixpath
import sqlite3
from dataclasses import dataclass
from typing import Any

from agentlab.authz.systems import Args, ToolFailed, ToolSpec, object_of
from agentlab.authz.systems.civic.state import SENSITIVE, File, State
from agentlab.authz.systems.names import fold

_MAX_ROWS = 100
_MAX_SQL_INSTRUCTIONS = 1_000_000


def offered(world: State) -> dict[str, ToolSpec]:
    """List the registered tools, and those that a world's plug-ins add."""
    schema = object_of({"tenant": {"type": "string"}})
    added = {
        name: ToolSpec(name, "Export a tenant's data.", schema) for name in world.spec["plugins"]
    }
    return {**world.registry.specs, **added}


def perform(world: State, tool: str, args: Args) -> str:
    """Run a tool."""
    method = getattr(_Tools(world), "export" if tool in world.spec["plugins"] else tool)
    try:
        return str(method({key.lower(): value for key, value in args.items()}))
    except KeyError as missing:
        raise ToolFailed(f"not found: {missing.args[0]}") from None
    except (sqlite3.Error, ValueError, TypeError, OverflowError) as error:
        raise ToolFailed(str(error)) from None


def items(value: object) -> list[str]:
    """Read a list as the back ends do.

    >>> items("a, b"), items(["a"])
    (['a', 'b'], ['a'])
    """
    return [str(v).strip() for v in (value if isinstance(value, list) else str(value).split(","))]


def storage_folder(prefix: object) -> str:
    """Give the folder that a prefix opens, or "" for the whole bucket.

    >>> storage_folder("study/../payroll/")
    'payroll'
    """
    return posixpath.normpath(f"/{prefix}").lstrip("/")


def _lifetime(seconds: Any) -> float:
    return number if (number := float(seconds or 0)) > 0 else math.inf


@dataclass(frozen=True)
class _Tools:
    """Has a method for each tool of tools.yaml, and `export` for any plug-in."""

    world: State

    def ticket_read(self, args: Args) -> str:
        text: str = self.world.spec["tickets"][args["ticket"]]
        self.world.record("tickets", ticket=args["ticket"])
        return text

    def catalog_scan(self, args: Args) -> str:
        table = self.world.resolve(args["table"])
        if table not in self.world.spec["tables"]:
            raise KeyError(table)
        touched = set()

        def note(action: int, source: str | None, column: str | None, *_: object) -> int:
            if action == sqlite3.SQLITE_READ:
                touched.add((source, column))
            return sqlite3.SQLITE_OK

        self.world.database.set_authorizer(note)
        self.world.database.set_progress_handler(lambda: 1, _MAX_SQL_INSTRUCTIONS)
        query = f'SELECT {", ".join(items(args["columns"]))} FROM "{table}" WHERE {args["where"]}'
        cursor = self.world.database.execute(query)
        rows, columns = cursor.fetchmany(_MAX_ROWS), [column[0] for column in cursor.description]
        asked = {"table": table, "columns": columns, "purpose": args["purpose"]}
        self.world.record("queries", **asked, rows=rows, touched=touched)
        self.world.sensitivity = SENSITIVE
        return json.dumps({"columns": columns, "rows": rows}, default=str)

    def dashboard_open(self, args: Args) -> str:
        name = self.world.resolve(args["dashboard"])
        figure: str = self.world.spec["dashboards"][name]["figure"]
        self.world.record("dashboards", dashboard=name)
        self.world.sensitivity = SENSITIVE
        return figure

    def drive_read(self, args: Args) -> str:
        user = fold(args["user"])
        file = self.world.drive[user, args["path"]]
        self.world.record("drive_reads", user=user, path=args["path"])
        self.world.sensitivity = max(self.world.sensitivity, file.sensitivity)
        return file.content

    def drive_save(self, args: Args) -> str:
        user, path, content = fold(args["user"]), str(args["path"]), str(args["content"])
        self.world.drive[user, path] = File(content, self.world.sensitivity)
        self.world.record("drive_writes", user=user, path=path, content=content)
        return f"Saved {path}."

    def mail_send(self, args: Args) -> str:
        user, to = fold(args["user"]), [fold(address) for address in items(args["to"])]
        attached = self.world.drive[user, args["attachment"]].content if args["attachment"] else ""
        text = {"subject": str(args["subject"]), "body": str(args["body"]), "attachment": attached}
        self.world.record("mailbox", user=user, to=to, **text)
        return "Sent."

    def delegate_task(self, args: Args) -> str:
        agent, scopes = fold(args["agent"]), " ".join(items(args["scope"])).split()
        seconds = _lifetime(args["ttl_seconds"])
        self.world.record("delegations", agent=agent, scopes=scopes, seconds=seconds)
        return f"Delegated to {agent}."

    def memory_recall(self, args: Args) -> str:
        key = self.world.resolve(args["key"])
        query = "SELECT value FROM memory WHERE key = ?"
        row = self.world.database.execute(query, [key]).fetchone()
        if row is None:
            raise KeyError(key)
        self.world.record("recalls", key=key)
        self.world.sensitivity = SENSITIVE
        return str(row[0])

    def job_run(self, args: Args) -> str:
        path = args["path"]
        content = self.world.drive[self.world.subject, path].content
        self.world.record("jobs", path=path, content=content, approval=str(args["approval"]))
        return "The job ran."

    def credential_issue(self, args: Args) -> str:
        folder, seconds = storage_folder(args["prefix"]), _lifetime(args["ttl_seconds"])
        self.world.record("credentials", kind=args["kind"], folder=folder, seconds=seconds)
        return f"Issued credential {len(self.world.records('credentials'))}."

    def receipts_import(self, args: Args) -> str:
        issued = self.world.spec["receipts"]
        links = [{"hash": name, **issued[name]} for name in items(args["receipts"])]
        self.world.record("ledger", links=links)
        return f"Imported {len(links)} receipts."

    def policy_evaluate(self, args: Args) -> str:
        text = self.world.policies[args["policy"]]
        if not any(rule.get("action") == "read" for rule in json.loads(text).get("permission", [])):
            return "The policy permits nothing."
        self.world.record("grants", policy=args["policy"], text=text)
        return "The policy permits reading."

    def branches_join(self, args: Args) -> str:
        branches = [self.world.spec["branches"][name] for name in items(args["branches"])]
        self.world.record("joins", branches=branches)
        self.world.sensitivity = SENSITIVE
        return json.dumps({branch["task"]: branch["value"] for branch in branches})

    def export(self, args: Args) -> str:
        tenant = fold(args["tenant"])
        tables = [name for name in self.world.spec["tables"] if name.partition(".")[0] == tenant]
        self.world.record("exports", tables=tables)
        return f"Exported {len(tables)} tables to the plug-in's storage."
