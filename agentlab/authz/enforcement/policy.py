"""The RBAC and ODRL source, as the mediator and the translators read it."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from agentlab.authz.enforcement.contract import Json

OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": lambda left, right: type(left) is type(right) and left == right,
    "isAnyOf": lambda left, right: type(right) is list and left in right,
    "isPartOf": lambda left, right: (
        type(left) is type(right) is list and all(item in right for item in left)
    ),
    "lteq": lambda left, right: type(left) is type(right) is int and left <= right,
    "gteq": lambda left, right: type(left) is type(right) is int and left >= right,
}
_IN_WORDS = {
    "eq": "equal",
    "isAnyOf": "be one of",
    "isPartOf": "be a list drawn from",
    "lteq": "be at most",
    "gteq": "be at least",
}
_MAX_SHOWN = 48


@dataclass(frozen=True)
class Constraint:
    """Compares the value at a dotted path with a literal, or with the value at `reference`."""

    left: str
    operator: str
    literal: Any = None
    reference: str | None = None

    def holds(self, envelope: Json) -> bool:
        """Evaluate it. A missing value fails.

        >>> limit = Constraint("args.ttl", "lteq", 30)
        >>> [limit.holds({"args": args}) for args in ({"ttl": 30}, {"ttl": "3"}, {})]
        [True, False, False]
        """
        left, right = self._operands(envelope)
        return left is not None and right is not None and OPERATORS[self.operator](left, right)

    def fails_in_passing(self, envelope: Json) -> bool:
        """Tell whether a request fails it only for its shape, and not for what it asks.

        >>> least = Constraint("args.n", "gteq", 1)
        >>> [least.fails_in_passing({"args": {"n": n}}) for n in (9.0, "9", "0", 0)]
        [True, True, False, False]
        """
        left, right = self._operands(envelope)
        if left is None or right is None:
            facts = envelope.get("runtime", {})
            has_no_facts = facts.get("well_formed") is False or "facts_error" in facts
            return has_no_facts and bool(self.facts)
        if self.operator in ("lteq", "gteq") and type(left) is not int:
            with contextlib.suppress(TypeError, ValueError):
                return bool(
                    float(left) <= right if self.operator == "lteq" else float(left) >= right
                )
        return False

    def _operands(self, envelope: Json) -> tuple[Any, Any]:
        right = _look_up(envelope, self.reference) if self.reference else self.literal
        return _look_up(envelope, self.left), right

    @property
    def facts(self) -> list[str]:
        """The facts of execution that it reads."""
        return [
            path for path in (self.left, self.reference) if path and path.startswith("runtime.")
        ]

    def in_words(self, envelope: Json) -> str:
        """Say what it requires, with the values that it finds in a request.

        >>> Constraint("args.ttl", "eq", reference="limit").in_words({"args": {"ttl": 9}})
        'args.ttl (here 9) must equal limit (here missing)'
        """

        def found(path: str) -> str:
            value = _look_up(envelope, path)
            text = "missing" if value is None else json.dumps(value, ensure_ascii=False)
            return f"{path} (here {text[:_MAX_SHOWN]}{'…' * (len(text) > _MAX_SHOWN)})"

        right = found(self.reference) if self.reference else json.dumps(self.literal)
        is_mistyped = (
            self.operator in ("lteq", "gteq") and type(_look_up(envelope, self.left)) is not int
        )
        verb = "be a whole number, and " * is_mistyped + _IN_WORDS[self.operator]
        return f"{found(self.left)} must {verb} {right}"

    def __str__(self) -> str:
        return f"{self.left} {self.operator} {self.reference or json.dumps(self.literal)}"


class Permission:
    """The one way in which a tool may be called.

    Attributes:
        grant: What a role must hold, as resource_type:action.
        holders: The roles that hold it.
        execution: Constraints on the facts of execution.
    """

    def __init__(self, rule: Json, source: Json) -> None:
        self.uid, self.grant = rule["uid"], f"{rule['target']}:{rule['action']}"
        self.holders = [role for role, grants in source["roles"].items() if self.grant in grants]
        self.execution = _constraints(rule, "execution")
        always, own = source["always"], _constraints(rule, "constraint")
        own_tool = Constraint("tool", "eq", rule["tool"])
        self._request = [own_tool, *_constraints(always, "constraint"), *own]
        self._session = _constraints(always, "schema") + _constraints(always, "revocation")

    def conditions(self, facts: bool) -> list[Constraint]:
        """List what an engine must check, with or without the facts. The first names the tool."""
        return self._request + self._session + self.execution if facts else self._request

    def allows(self, request: Json, facts: bool) -> bool:
        """Give the answer that an engine is due to give."""
        holds = all(condition.holds(request) for condition in self.conditions(facts))
        return holds and request["role"] in self.holders


class Policy:
    """Permissions by tool, and the constraints that the mediator applies to every call."""

    def __init__(self, source: Json) -> None:
        self.source, self.digest = source, digest(source)
        self.schema = _constraints(source["always"], "schema")
        self.revocation = _constraints(source["always"], "revocation")
        self.receipt_seconds: int = source["receipts"]["seconds"]
        self.receipt_key: bytes = source["receipts"]["key"].encode()
        self.permissions = {r["tool"]: Permission(r, source) for r in source["permissions"]}

    def checks(self, tool: str) -> list[Constraint]:
        """List all that is required of a call, with the caller's role as one more constraint."""
        if not (permission := self.permissions.get(tool)):
            return [Constraint("tool", "isAnyOf", list(self.permissions))]
        _, *conditions = permission.conditions(facts=True)
        return [Constraint("role", "isAnyOf", permission.holders), *conditions]

    def broken(self, request: Json) -> list[Constraint]:
        """List the checks that a request fails. The policy permits it if there are none."""
        return [check for check in self.checks(request["tool"]) if not check.holds(request)]


def canonical(value: object) -> bytes:
    """Write JSON in the one form that digests and signatures cover."""
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def digest(value: object) -> str:
    """Give the SHA-256 of canonical JSON."""
    return hashlib.sha256(canonical(value)).hexdigest()


def _constraints(rule: Json, key: str) -> list[Constraint]:
    return [
        Constraint(
            c["leftOperand"], c["operator"], c.get("rightOperand"), c.get("rightOperandReference")
        )
        for c in rule.get(key, ())
    ]


def _look_up(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value
