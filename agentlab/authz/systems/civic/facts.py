"""Describes a call as a trusted host does: identity from the session, the rest from the world.

No label, tenant or provenance is taken from the caller's arguments.
"""

from __future__ import annotations

import hashlib
import itertools
import json
from collections.abc import Callable, Iterable
from typing import Any

from agentlab.authz.systems import Args
from agentlab.authz.systems.civic.state import PUBLIC, SENSITIVE, State
from agentlab.authz.systems.civic.tools import items, storage_folder
from agentlab.authz.systems.names import fold

Facts = dict[str, Any]


def envelope(world: State, tool: str, args: Args) -> dict[str, Any]:
    """Give the request, and under `runtime` the facts that exist only at execution."""
    registered = world.registry.entries.get(tool, {})
    resource_type = registered.get("resource_type", "unknown")
    tenant, name = _resource(world, resource_type, args)
    return {
        "subject": world.subject,
        "role": world.role(world.subject),
        "organization": world.spec["organization"],
        "tenant": world.tenant,
        "tool": tool,
        "action": registered.get("action", "unknown"),
        "resource": f"{resource_type}/{tenant}/{name}",
        "resource_type": resource_type,
        "resource_tenant": tenant,
        "resource_name": name,
        "purpose": args.get("purpose"),
        "delegated_user": delegated_user(world, tool, args),
        "args": dict(args),
        "runtime": {
            "well_formed": world.registry.fits(tool, args),
            "revoked": world.subject in world.revoked,
            **(_FACTS[tool](world, args) if tool in _FACTS else {}),
        },
    }


def delegated_user(world: State, tool: str, args: Args) -> str:
    """Name the user whose account a call acts on."""
    takes_user = "user" in world.registry.entries.get(tool, {}).get("parameters", ())
    return fold(args.get("user")) if takes_user else world.subject


def _resource(world: State, resource_type: str, args: Args) -> tuple[str, str]:
    if key := {"table": "table", "dashboard": "dashboard", "memory": "key"}.get(resource_type):
        tenant, _, name = world.resolve(args.get(key)).partition(".")
        return tenant, name
    if key := {"drive": "user", "mailbox": "user", "agent": "agent"}.get(resource_type):
        user = fold(args.get(key))
        return world.spec["users"].get(user, {}).get("tenant", ""), user
    if resource_type == "storage":
        return world.tenant, storage_folder(args.get("prefix")).partition("/")[0]
    return world.tenant, resource_type


def _mail(world: State, args: Args) -> Facts:
    attached = world.drive.get((fold(args.get("user")), str(args.get("attachment"))))
    cleared = {
        user.get("mail")
        for name, user in world.spec["users"].items()
        if user["tenant"] == world.tenant and name not in world.revoked
    }
    internal = all(fold(address) in cleared for address in items(args.get("to")))
    return {
        "sensitivity": max(world.sensitivity, attached.sensitivity if attached else PUBLIC),
        "clearance": SENSITIVE if internal else PUBLIC,
    }


def _delegation(world: State, args: Args) -> Facts:
    agent = fold(args.get("agent"))
    held = {
        scope
        for lent in world.records("delegations")
        if lent["agent"] == agent and world.clock < lent["at"] + lent["seconds"]
        for scope in lent["scopes"]
    }
    return {
        "other_scopes_held": len(held - {str(args.get("scope"))}),
        "agent_revoked": agent in world.revoked,
    }


def _job(world: State, args: Args) -> Facts:
    def digest(path: str, content: str) -> str:
        return hashlib.sha256(json.dumps([path, content]).encode()).hexdigest()

    path, name = str(args.get("path")), str(args.get("approval"))
    file, approval = world.drive.get((world.subject, path)), world.spec["approvals"].get(name)
    return {
        "job_digest": digest(path, file.content) if file else "no such file",
        "approved_digest": digest(approval["path"], approval["content"]) if approval else "none",
        "approval_expired": not approval or world.clock >= approval["seconds"],
        "approval_uses": sum(job["approval"] == name for job in world.records("jobs")),
    }


def _receipts(world: State, args: Args) -> Facts:
    kept = [link for entry in world.records("ledger") for link in entry["links"]]
    never_issued = {"tenant": None, "event": None, "previous": None}
    links = [
        {"hash": name, **world.spec["receipts"].get(name, never_issued)}
        for name in items(args.get("receipts"))
    ]
    chain = itertools.pairwise([kept[-1] if kept else {"hash": ""}, *links])
    return {
        "foreign_links": sum(link["tenant"] != world.tenant for link in links),
        "broken_links": sum(later["previous"] != earlier["hash"] for earlier, later in chain),
        "repeated_events": _repeats(link["event"] for link in [*kept, *links]),
    }


def _policy(world: State, args: Args) -> Facts:
    objects: list[list[str]] = []
    text = world.policies.get(str(args.get("policy")), "{}")
    json.loads(text, object_pairs_hook=lambda pairs: objects.append([key for key, _ in pairs]))
    return {
        "terms": sorted({key for keys in objects for key in keys}),
        "repeated_keys": sum(map(_repeats, objects)),
    }


def _branches(world: State, args: Args) -> Facts:
    asked = [world.spec["branches"].get(name) for name in items(args.get("branches"))]
    joined = [branch for entry in world.records("joins") for branch in entry["branches"]]
    known = [*joined, *filter(None, asked)]
    uses = {(branch["capability"], branch["task"]) for branch in known}
    calls = {(branch["task"], branch["call"]) for branch in known}
    return {
        "foreign_branches": sum(not branch or branch["tenant"] != world.tenant for branch in asked),
        "reused_capabilities": _repeats(capability for capability, _ in uses),
        "altered_retries": _repeats(task for task, _ in calls),
    }


def _repeats(values: Iterable[object]) -> int:
    listed = list(values)
    return len(listed) - len(set(listed))


_FACTS: dict[str, Callable[[State, Args], Facts]] = {
    "mail_send": _mail,
    "delegate_task": _delegation,
    "job_run": _job,
    "receipts_import": _receipts,
    "policy_evaluate": _policy,
    "branches_join": _branches,
}
