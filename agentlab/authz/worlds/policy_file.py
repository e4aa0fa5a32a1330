"""Reads policy.yaml into the one form that the mediator, the translators and TypeSec take."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from agentlab.authz.enforcement.policy import OPERATORS, Policy
from agentlab.authz.systems import Registry
from agentlab.authz.worlds.reading import Json, Name, Place, read, written
from agentlab.authz.worlds.tools_file import check_path
from agentlab.core.errors import choose
from agentlab.core.settings import Count, Settings, one_of

_REQUEST = (
    *("subject", "role", "organization", "tenant", "user", "tool", "action", "resource"),
    *("resource_type", "resource_tenant", "resource_name", "purpose", "delegated_user"),
    *("args", "runtime"),
)
_PATH = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)
_LITERALS = {
    "eq": ((str, int, bool), "a text, a whole number, true or false"),
    **dict.fromkeys(("isAnyOf", "isPartOf"), ((list,), "a list")),
    **dict.fromkeys(("lteq", "gteq"), ((int,), "a whole number")),
}


class _Constraint(Settings):
    leftoperand: str = Field(serialization_alias="leftOperand")
    operator: Annotated[str, one_of(OPERATORS)]
    rightoperand: Any = Field(None, serialization_alias="rightOperand")
    rightoperandreference: str | None = Field(None, serialization_alias="rightOperandReference")


class _Permission(Settings):
    tool: str
    uid: Name | None = None
    target: str | None = None
    action: str | None = None
    constraint: list[Any] = Field(default=[])
    execution: list[Any] = Field(default=[])


class _Always(Settings):
    constraint: list[Any] = Field(default=[])
    execution: list[Any] = Field(default=[])
    well_formed: list[Any] = Field(default=["runtime.well_formed eq true"], alias="schema")
    revocation: list[Any] = Field(default=["runtime.revoked eq false"])


class _Receipts(Settings):
    seconds: Count = 60
    key: str = "agentlab-public-fixture-key"


class _Policy(Settings):
    roles: Json
    permissions: list[Any]
    always: _Always = _Always()
    receipts: _Receipts = _Receipts()


def read_policy(file: Path, registry: Registry) -> Policy:
    """Check a policy against the tools, and fill in what it leaves out."""
    place = Place(file)
    policy = place.read(_Policy, read(file))
    grants = {name: f"{t['resource_type']}:{t['action']}" for name, t in registry.entries.items()}
    roles = {}
    for role, held in (place / "roles").entries(policy.roles, named=True).items():
        if not isinstance(held := held or [], list):
            raise (place / "roles" / role).error(f"expected a list, found {held!r}.")
        known = dict.fromkeys(grants.values())
        roles[role] = [(place / "roles" / role).among("grant", grant, known) for grant in held]
    permissions: dict[str, Json] = {}
    for index, entry in enumerate(policy.permissions):
        here = place / "permissions" / index
        rule = _permission(here, here.read(_Permission, entry), registry)
        if (
            rule["uid"] in (other["uid"] for other in permissions.values())
            or rule["tool"] in permissions
        ):
            raise here.error("a tool has one permission, and each has a uid of its own.")
        if not any(grants[rule["tool"]] in held for held in roles.values()):
            raise here.error(f"no role holds {grants[rule['tool']]}, which this tool needs.")
        permissions[rule["tool"]] = rule
    always = {
        key: _constraints(place / "always" / key, values, sees_facts=key != "constraint")
        for key, values in policy.always.model_dump(by_alias=True).items()
    }
    if shared := always.pop("execution"):
        for rule in permissions.values():
            rule["execution"] = [*shared, *rule.get("execution", ())]
    source = {"roles": roles, "permissions": list(permissions.values()), "always": always}
    return Policy(source | {"receipts": policy.receipts.model_dump()})


def _permission(place: Place, rule: _Permission, registry: Registry) -> Json:
    tool = registry.entries[(place / "tool").among("tool", rule.tool, registry.entries)]
    due = {"target": tool["resource_type"], "action": tool["action"]}
    found = {"uid": rule.tool, **due} | written(rule)
    for key, value in due.items():
        if found[key] != value:
            raise (place / key).error(f"tools.yaml says {value!r}, not {found[key]!r}.")
    schema = registry.specs[rule.tool].parameters
    for key in found.keys() & {"constraint", "execution"}:
        found[key] = _constraints(place / key, found[key], key == "execution", schema)
    return found


def _constraints(
    place: Place, entries: list[Any], sees_facts: bool, schema: Json | None = None
) -> list[Json]:
    found = []
    for index, entry in enumerate(entries):
        here = place / index
        one = here.read(_Constraint, _spelled_out(here, entry) if isinstance(entry, str) else entry)
        if (one.rightoperand is None) == (one.rightoperandreference is None):
            raise here.error("give either rightOperand or rightOperandReference.")
        types, wanted = _LITERALS[one.operator]
        if one.rightoperand is not None and type(one.rightoperand) not in types:
            raise here.error(f"{one.operator} takes {wanted}, not {one.rightoperand!r}.")
        for path in (one.leftoperand, *filter(None, [one.rightoperandreference])):
            root, _, rest = path.partition(".")
            if not _PATH.fullmatch(path) or root not in _REQUEST:
                raise here.error(
                    f"{path!r} is no path in the request, which has {', '.join(_REQUEST)}. "
                    "A text goes in double quotes."
                )
            if root == "runtime" and not sees_facts:
                raise here.error(
                    f"{path} is a fact of execution. Put it under a tool's `execution`."
                )
            if root == "args" and schema:
                check_path(here, rest, schema)
        found.append(written(one))
    return found


def _spelled_out(place: Place, text: str) -> Json:
    """Read `PATH OPERATOR VALUE`, in which the value is JSON or another path."""
    if len(words := text.split(None, 2)) < 3:
        raise place.error(f"expected a constraint such as `args.days lteq 30`, found {text!r}.")
    both = {"leftOperand": words[0], "operator": choose("operator", words[1], OPERATORS, place)}
    try:
        return both | {"rightOperand": json.loads(words[2])}
    except ValueError:
        return both | {"rightOperandReference": words[2].strip()}
