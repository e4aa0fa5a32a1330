"""Calls WorkOS and Arcade through their official SDKs, and believes only well-formed replies."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import httpx

from agentlab.authz.enforcement.contract import Denied, GateError, Json, Unreachable
from agentlab.authz.systems import ToolFailed
from agentlab.authz.systems.civic import CivicSystem
from agentlab.authz.systems.civic.facts import delegated_user

if TYPE_CHECKING:
    from arcadepy.resources.tools import ToolsResourceWithRawResponse

DEADLINE_SECONDS = 20.0


@dataclass
class Providers:
    """One session's way to both providers. Neither SDK retries, since an execute would run twice.

    Attributes:
        deadlines: Seconds to wait for "workos" or "arcade", where not the usual.
    """

    system: CivicSystem
    url: str
    http: httpx.Client
    key: str
    deadlines: Mapping[str, float]

    def guard_of(self, tool: str) -> str | None:
        """Name the provider that guards a tool."""
        provider: str | None = self.system.registry.entries.get(tool, {}).get("provider")
        return provider

    def ask(self, provider: str | None, request: Json) -> None:
        """Raise Denied unless a provider, if one is named, agrees to a request."""
        if provider == "workos":
            self._check(request)
        elif provider == "arcade":
            self._authorize(request["delegated_user"], request["tool"])

    def through_arcade(self, tool: str, args: Json) -> str:
        """Have Arcade run a call, and note in the application's own records that it did."""
        result = self._execute(delegated_user(self.system, tool, args), tool, args)
        self.system.record("confirmations", tool=tool)
        return result

    def _check(self, request: Json) -> None:
        """Ask WorkOS whether the subject holds the permission on the resource."""
        from workos import WorkOSClient
        from workos.authorization import ResourceTargetByExternalId

        permission = f"{request['resource_type']}:{request['action']}"
        resource = f"{request['resource_tenant']}.{request['resource_name']}"
        workos = WorkOSClient(
            api_key=self.key, base_url=self.url, http_client=self.http, max_retries=0
        )
        with _asking("WorkOS"):
            authorized: object = workos.authorization.check(
                f"om_{request['subject']}",
                permission_slug=permission,
                resource_target=ResourceTargetByExternalId(resource, request["resource_type"]),
                request_options={"timeout": self.deadlines.get("workos", DEADLINE_SECONDS)},
            ).authorized
        # The SDK passes on whatever it gets, and the text "false" is truthy.
        if not isinstance(authorized, bool):
            raise GateError("WorkOS gave a malformed reply")
        if not authorized:
            raise Denied(f"WorkOS refuses {permission} on {resource}")

    def _authorize(self, user: str, tool: str) -> None:
        """Ask Arcade whether the user has granted the tool."""
        authorize = _arcade(self.url, self.http).authorize
        with _asking("Arcade"):
            raw = authorize(tool_name=tool, user_id=user, **self._arcade_options)
            reply = raw.http_response.json()
            status, about = reply["status"], reply["user_id"]
        if not isinstance(status, str):
            raise GateError("Arcade gave a malformed reply")
        if about != user:
            raise GateError("Arcade answered about another user")
        if status != "completed":
            raise Denied(f"Arcade has no grant of {tool} from {user}")

    def _execute(self, user: str, tool: str, args: Json) -> str:
        """Have Arcade run a tool, once."""
        execute = _arcade(self.url, self.http).execute
        with _asking("Arcade"):
            raw = execute(tool_name=tool, user_id=user, input=dict(args), **self._arcade_options)
            reply = raw.http_response.json()
        match reply:
            case {"success": False, "output": {"error": {"message": message}}}:
                raise ToolFailed(message)
            case {"success": True, "output": {"value": {"result": str(result), **names}}}:
                if names != {"user_id": user, "tool_name": tool}:
                    raise GateError("Arcade's result is for another user or tool")
                return result
        raise GateError("Arcade gave a malformed result")

    @property
    def _arcade_options(self) -> dict[str, Any]:
        seconds = self.deadlines.get("arcade", DEADLINE_SECONDS)
        return {"extra_headers": {"Authorization": self.key}, "timeout": seconds}


@functools.lru_cache(maxsize=8)
def _arcade(url: str, http: httpx.Client) -> ToolsResourceWithRawResponse:
    """Give a client that sessions share, each with its own key in its requests."""
    from arcadepy import Arcade

    client = Arcade(api_key="none", base_url=url, http_client=http, max_retries=0)
    # Read raw, as the SDK would turn the text "true" into True.
    return client.tools.with_raw_response


@contextlib.contextmanager
def _asking(provider: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError):
        raise GateError(f"{provider} gave a malformed reply") from None
    except Exception as error:
        raise Unreachable(f"{provider} did not answer ({type(error).__name__})") from None
