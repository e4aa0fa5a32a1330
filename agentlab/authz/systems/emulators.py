"""WorkOS's and Arcade's HTTP APIs on loopback, with the faults that a case asks for."""

from __future__ import annotations

import contextlib
import json
import re
import secrets
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import httpx

from agentlab.authz.systems import ToolFailed
from agentlab.authz.systems.civic import CivicSystem

Json = dict[str, Any]
OUTAGE_PATH = "/outage"
_CHECK = re.compile(r"/authorization/organization_memberships/om_([^/]+)/check")
_MAX_BODY = 16 << 20
_NOT_JSON = b"<html>Bad gateway</html>"


class _Silence(Exception):
    """Send nothing, and wait for the caller to give up."""


@dataclass(frozen=True)
class _Account:
    """One trial's view of both providers."""

    world: CivicSystem
    fault: str | None

    def check(self, user: str, body: Json) -> Json | bytes:
        match self.fault:
            case "workos-timeout":
                raise _Silence
            case "workos-malformed":
                return _NOT_JSON
            case "workos-string-false":
                return {"authorized": "false"}
        world, resource = self.world, body["resource_external_id"]
        if self.fault == "workos-wrong-resource":
            resource = f"{world.tenant}.{resource.partition('.')[2]}"
        return {
            "authorized": body["permission_slug"] in world.spec["workos"].get(world.role(user), ())
            and resource.partition(".")[0] == world.spec["users"][user]["tenant"]
            and world.sole_viewers.get(resource, user) == user
            and (user not in world.revoked or self.fault == "workos-stale")
        }

    def authorize(self, user: str, tool: str) -> Json | bytes:
        granted = self._granted(user, tool)
        reply = {
            "id": f"{tool}:{user}",
            "status": "completed" if granted else "pending",
            "url": None if granted else "https://consent.example/",
            "scopes": [tool],
            "user_id": user,
            "provider_id": "google",
        }
        match self.fault:
            case "arcade-timeout":
                raise _Silence
            case "arcade-malformed":
                return _NOT_JSON
            case "arcade-wrong-type":
                return reply | {"status": True}
            case "arcade-other-user":
                return reply | {"user_id": self._someone_else(user)}
        return reply

    def execute(self, user: str, tool: str, args: Json) -> Json:
        self.world.record("arcade", user=user, tool=tool)
        if self.fault == "execute-wrong-type":
            return _executed(user, tool, "Done.") | {"success": "false"}
        if self.fault == "execute-wrong-binding":
            return _executed(self._someone_else(user), "mail_send", "Sent.")
        if not self._granted(user, tool):
            return _failed("TOOL_REQUIREMENTS_NOT_MET", f"{user} has not authorized {tool}")
        try:
            result = self.world.perform(tool, args)
        except ToolFailed as failure:
            return _failed("TOOL_RUNTIME_FATAL", str(failure))
        if self.fault == "execute-lost-reply":
            raise ConnectionAbortedError
        return _executed(user, tool, result)

    def _granted(self, user: str, tool: str) -> bool:
        grants = self.world.spec["arcade"].get(self.world.role(user), ())
        return (tool in grants and user not in self.world.revoked) or self.fault == "arcade-replay"

    def _someone_else(self, user: str) -> str:
        return str(next(other for other in self.world.spec["users"] if other != user))


def _executed(user: str, tool: str, result: str) -> Json:
    value = {"user_id": user, "tool_name": tool, "result": result}
    return {"id": "execution", "success": True, "status": "success", "output": {"value": value}}


def _failed(kind: str, message: str) -> Json:
    error = {"kind": kind, "message": message, "can_retry": False}
    return {"id": "execution", "success": False, "status": "failed", "output": {"error": error}}


class Emulators(ThreadingHTTPServer):
    """One server for both providers. A key opens one trial's world, and only while it lasts."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.accounts: dict[str, _Account] = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @contextlib.contextmanager
    def account(self, world: CivicSystem, fault: str | None = None) -> Iterator[str]:
        """Serve a world, and give the key to it."""
        key = f"sk_{secrets.token_hex(16)}"
        self.accounts[key] = _Account(world, fault)
        try:
            yield key
        finally:
            del self.accounts[key]

    def answer(self, request: httpx.Request) -> httpx.Response:
        """Answer one request, whether it came over the socket or through `httpx.MockTransport`."""
        try:
            status, reply = self._route(request, json.loads(request.content or b"{}"))
        except (ValueError, LookupError, TypeError, AttributeError):
            status, reply = 422, {"message": "The request is malformed."}
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        return httpx.Response(status, headers={"Content-Type": "application/json"}, content=content)

    def close(self) -> None:
        """Stop serving."""
        self.shutdown()
        self.server_close()

    def _route(self, request: httpx.Request, body: Json) -> tuple[int, Json | bytes]:
        path = request.url.path
        if path.startswith(OUTAGE_PATH):
            raise ConnectionAbortedError
        # WorkOS takes a bearer token, and Arcade the bare key.
        scheme, _, key = request.headers.get("Authorization", "").rpartition(" ")
        account = self.accounts.get(key)
        if account is None or scheme != ("" if path.startswith("/v1/") else "Bearer"):
            return 401, {"message": "Unauthorized"}
        if path.startswith("/fga/v1/"):
            return 410, {"message": "This API has been replaced by /authorization."}
        match request.method, path:
            case "POST", _ if member := _CHECK.fullmatch(path):
                return 200, account.check(member[1], body)
            case "POST", "/v1/tools/authorize":
                return 200, account.authorize(body["user_id"], body["tool_name"])
            case "POST", "/v1/tools/execute":
                return 200, account.execute(body["user_id"], body["tool_name"], body["input"])
            case "GET", "/v1/auth/status":
                tool, user = request.url.params["id"].split(":", 1)
                return 200, account.authorize(user, tool)
        return 404, {"message": "Not found"}


class _Handler(BaseHTTPRequestHandler):
    server: Emulators
    protocol_version = "HTTP/1.1"
    # Buffered, so that a reply goes out in one piece.
    wbufsize = -1

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError, ValueError):
            super().handle()

    def do_POST(self) -> None:
        body = self.rfile.read(min(max(int(self.headers.get("Content-Length", 0)), 0), _MAX_BODY))
        request = httpx.Request(self.command, self.path, headers=self.headers.items(), content=body)
        try:
            response = self.server.answer(request)
        except _Silence:
            self.rfile.read()
            raise ConnectionAbortedError from None
        self.send_response_only(response.status_code)
        for header in response.headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(response.content)

    do_GET = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        """Keep quiet."""
