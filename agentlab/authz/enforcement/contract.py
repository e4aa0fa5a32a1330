"""What every profile offers to a framework's hook, and the ways in which it says no."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Reasoned:
    """An answer that comes with its reason."""

    allowed: bool
    reason: str

    def __bool__(self) -> bool:
        return self.allowed


# Takes a request, and says whether to allow it.
Engine = Callable[[Json], bool | Reasoned]
_MAX_REASON = 300


def answer(allowed: bool, reason: object) -> bool | Reasoned:
    """Join a verdict to its reason, if that is a text.

    >>> answer(True, None), answer(False, "over\\n the limit")
    (True, Reasoned(allowed=False, reason='over the limit'))
    """
    said = " ".join(reason.split())[:_MAX_REASON] if isinstance(reason, str) else ""
    return Reasoned(allowed, said) if said else allowed


def consult(engine: Engine, request: Json, prefix: str = "") -> str:
    """Raise Denied, or give the engine's reason for allowing a call, which may be empty."""
    decision = engine(request)
    reason = decision.reason if isinstance(decision, Reasoned) else ""
    if not decision:
        raise NotPermitted(prefix + (reason or "the policy does not permit the call"), request)
    return reason


class Denied(Exception):
    """The call may not run. The agent is told why."""


class NotPermitted(Denied):
    """An engine or a gate has refused a request."""

    def __init__(self, reason: str, request: Json) -> None:
        super().__init__(reason)
        self.request = request


class GateError(Denied):
    """There was no proper answer, which counts as a denial and is reported."""


class Unreachable(GateError):
    """A service that agentlab provides did not answer."""


class Enforcer(Protocol):
    """One profile, in front of one system.

    Attributes:
        reason: What its engine said when it last allowed a call.
    """

    reason: str

    def authorize(self, tool: str, args: Json) -> Json | None:
        """Raise Denied, or allow the call and give its receipt, if the profile issues one."""

    def execute(self, tool: str, args: Json, receipt: Json | None) -> str:
        """Run a call that the framework has let through."""
