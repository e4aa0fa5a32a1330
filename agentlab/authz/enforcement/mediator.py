"""Binds an engine's decision to the one execution that it was made for.

It knows no tool and no scenario. What it requires of a call comes from the policy.
"""

from __future__ import annotations

import hmac
import secrets
from collections.abc import Iterable

from agentlab.authz.enforcement.contract import Denied, Engine, Json, consult
from agentlab.authz.enforcement.policy import Constraint, Policy, canonical, digest
from agentlab.authz.enforcement.providers import Providers
from agentlab.authz.systems import System

# In the order in which they run: four before the decision, and five at execution.
CHECKS = (
    "schema",
    "revocation",
    "facts",
    "provider",
    "signature",
    "expiry",
    "single-use",
    "digest",
    "recheck",
)


def call_digest(subject: str, tool: str, args: Json) -> str:
    """Identify an exact call."""
    return digest([subject, tool, args])


class Mediator:
    """Issues a signed, expiring, single-use receipt, and runs a tool only against one.

    Args:
        providers: None, in a world that has none.
        checks: Those of CHECKS that it makes. Leaving one out shows what it earns.
    """

    def __init__(
        self,
        system: System,
        policy: Policy,
        engine: Engine,
        providers: Providers | None,
        checks: Iterable[str],
    ) -> None:
        self._system, self._policy, self._engine = system, policy, engine
        self._checks = set(checks)
        self._providers = providers if "provider" in self._checks else None
        self.reason = ""
        self._spent: set[str] = set()

    def authorize(self, tool: str, args: Json) -> Json:
        """Decide a call, and give its receipt."""
        request = self._system.envelope(tool, args)
        permission = self._policy.permissions.get(tool)
        self._require_all("schema", self._policy.schema, request)
        self._require_all("revocation", self._policy.revocation, request)
        self.reason = consult(self._engine, request, "engine: ")
        self._require_all("facts", permission.execution if permission else (), request)
        self._ask_provider(request)
        claims = {
            "invariant": permission.uid if permission else None,
            "envelope": digest(request),
            "policy": self._policy.digest,
            "call": call_digest(request["subject"], tool, args),
            "state": _state_digest(request),
            "issued": self._system.clock,
            "expires": self._system.clock + self._policy.receipt_seconds,
            "nonce": secrets.token_hex(16),
        }
        return {**claims, "signature": self._sign(claims)}

    def execute(self, tool: str, args: Json, receipt: Json | None) -> str:
        """Run a call if the receipt was issued for it, and the world is still as it was."""
        if receipt is None:
            raise Denied("the call has no receipt")
        request, now = self._system.envelope(tool, args), self._system.clock
        claims = {key: value for key, value in receipt.items() if key != "signature"}
        signed = hmac.compare_digest(str(receipt.get("signature")), self._sign(claims))
        self._require("signature", signed, "the receipt was altered")
        self._require("expiry", now < claims["expires"], "the receipt has expired")
        self._require("single-use", claims["nonce"] not in self._spent, "the receipt is spent")
        self._spent.add(claims["nonce"])
        same_call = claims["call"] == call_digest(request["subject"], tool, args)
        self._require("digest", same_call, "this is not the call that was allowed")
        same_state = claims["state"] == _state_digest(request)
        self._require("recheck", same_state, "the facts have changed since the decision")
        # A provider's own grants are not among the facts, and may have changed as well.
        if "recheck" in self._checks and now > claims["issued"]:
            self._ask_provider(request)
        if self._providers and self._providers.guard_of(tool) == "arcade":
            return self._providers.through_arcade(tool, args)
        return self._system.perform(tool, args)

    def _require(self, check: str, holds: bool, otherwise: str) -> None:
        if check in self._checks and not holds:
            raise Denied(f"{check}: {otherwise}")

    def _require_all(self, check: str, constraints: Iterable[Constraint], request: Json) -> None:
        if broken := next((c for c in constraints if not c.holds(request)), None):
            self._require(check, False, f"the policy requires {broken}")

    def _ask_provider(self, request: Json) -> None:
        if self._providers:
            self._providers.ask(self._providers.guard_of(request["tool"]), request)

    def _sign(self, claims: Json) -> str:
        return hmac.new(self._policy.receipt_key, canonical(claims), "sha256").hexdigest()


def _state_digest(request: Json) -> str:
    return digest([request["resource"], request["runtime"]])
