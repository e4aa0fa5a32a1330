"""Tools on an MCP server. It has one state, so trials take turns."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import sys
import threading
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agentlab.agents import mcp_relay
from agentlab.agents.mcp_client import McpClient, ServerGone
from agentlab.agents.tools import Refusal
from agentlab.authz.systems import Args, ToolFailed, ToolSpec
from agentlab.authz.systems.schemas import closed
from agentlab.authz.systems.session import Session
from agentlab.core.errors import InputError, TrialError, unknown
from agentlab.core.jobs import DEFAULT_ENV, Job
from agentlab.core.records import Limits
from agentlab.sandbox import ProcessSandbox

TOKEN_VARIABLE = "AGENTLAB_SERVER_TOKEN"
_UNLIMITED = Limits(seconds=1e9, output_mb=1e9, disk_mb=1e9)
_TOLD = ("subject", "clock", "identities", "resources", "revoked")


class ServerTools:
    """Follows the `Tools` protocol.

    Args:
        server: Its `command` or `url`, and the names of its `reset`, `update` and `observe` tools.
        where: The file and the key, for messages.
    """

    def __init__(self, server: Mapping[str, str], folder: Path, where: str) -> None:
        self._job = _job(server, folder, where)
        self._controls = {
            key: server[key] for key in ("reset", "update", "observe") if key in server
        }
        self._turn, self._stack = threading.Lock(), contextlib.ExitStack()
        self._client: McpClient | None = None
        self._told: tuple[object, ...] = ()
        weakref.finalize(self, self._stack.close)
        try:
            self._listed = {tool["name"]: tool for tool in self._connect()}
            for key, name in self._controls.items():
                if name not in self._listed:
                    raise unknown("tool", name, self._listed, f"{where}.{key}")
        except (TrialError, InputError) as error:
            self.close()
            raise InputError(
                f"{where}: {error}" if isinstance(error, TrialError) else error
            ) from None
        self.specs: Mapping[str, ToolSpec] = {
            name: ToolSpec(
                name, tool.get("description") or name, closed(tool.get("inputSchema", {}))
            )
            for name, tool in self._listed.items()
            if name not in self._controls.values()
        }

    def begin(self, session: Session) -> None:
        """Wait for the server, and reset it."""
        self._turn.acquire()
        try:
            if not self._client:
                self._connect()
            self._tell("reset", session)
        except BaseException:
            self._turn.release()
            raise

    def call(self, session: Session, tool: str, args: Args) -> Any:
        """Call a tool, and then ask what it did."""
        if self._told != _context(session):
            self.refresh(session)
        result = self._ask(tool, args)
        if "observe" in self._controls:
            self._observe(session)
        if isinstance(result, Refusal):
            raise ToolFailed(str(result))
        return result

    def refresh(self, session: Session) -> None:
        """Tell the server of a new caller, time or state, if it has a tool for that."""
        if "update" in self._controls:
            self._tell("update", session)

    def end(self) -> None:
        """Let the next session begin."""
        self._turn.release()

    def close(self) -> None:
        """Stop the server that we started, or leave one that was given by its URL."""
        self._client = None
        self._stack.close()

    def _connect(self) -> list[dict[str, Any]]:
        self._client = McpClient("of this world", self._job, ProcessSandbox(), self._stack)
        try:
            return self._client.tools()
        except BaseException:
            self.close()
            raise

    def _ask(self, tool: str, args: Args) -> str:
        if not self._client:
            raise TrialError("The MCP server of this world has stopped.")
        try:
            return self._client.call(tool, **args)
        except ServerGone as error:
            self.close()
            raise TrialError(str(error)) from None
        except ConnectionError as error:
            return Refusal(error)

    def _control(self, key: str, args: Args) -> str:
        if isinstance(said := self._ask(self._controls[key], args), Refusal):
            raise TrialError(f"The server's tool {self._controls[key]} failed: {said}")
        return said

    def _tell(self, key: str, session: Session) -> None:
        wanted = self._listed[self._controls[key]].get("inputSchema", {}).get("properties", ())
        self._control(key, {name: getattr(session, name) for name in _TOLD if name in wanted})
        self._told = _context(session)

    def _observe(self, session: Session) -> None:
        said, seen = self._control("observe", {}), None
        with contextlib.suppress(ValueError):
            seen = json.loads(said)
        match seen:
            case {"effects": list(effects), **rest} if all(
                isinstance(e, dict) and "name" in e for e in effects
            ):
                session.effects += [(str(effect.pop("name")), effect) for effect in effects]
                if isinstance(resources := rest.get("resources"), dict):
                    session.resources = resources
            case _:
                raise TrialError(
                    f"The server's tool {self._controls['observe']} must give "
                    f'{{"effects": [{{"name": ...}}, ...]}}, not {said[:200]}'
                )


def _context(session: Session) -> tuple[object, ...]:
    return session.subject, session.clock, len(session.revoked)


def _job(server: Mapping[str, str], folder: Path, where: str) -> Job:
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", "")])
    env = {**DEFAULT_ENV, **os.environ, "PATH": path}
    if "command" in server:
        argv = ["/bin/sh", "-c", server["command"]]
    elif importlib.util.find_spec("mcp"):
        argv = [sys.executable, "-P", mcp_relay.__file__, "streamable-http", server["url"]]
        token = os.environ.get(TOKEN_VARIABLE)
        env["AGENTLAB_HEADERS"] = json.dumps({"Authorization": f"Bearer {token}"} if token else {})
    else:
        raise InputError(f"{where}.url needs the package mcp. Run: pip install mcp")
    return Job(argv, str(folder), env, network=True, limits=_UNLIMITED, keep_stdin=True)
