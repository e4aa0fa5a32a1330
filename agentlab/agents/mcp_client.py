"""Lists and calls the tools of an MCP server that runs as a job."""

from __future__ import annotations

import contextlib
import itertools
import json
import queue
import threading
import time
from dataclasses import replace
from typing import Any

from agentlab.agents.tools import Refusal
from agentlab.core.errors import Cancelled, TrialError
from agentlab.core.jobs import Exit, Job, Sandbox

# The names that the built-in agent's tools have taken.
OWN_TOOLS = frozenset({"shell", "read_file", "write_file", "edit_file", "finish"})
_ANSWER_SECONDS = 120
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "agentlab", "version": "1"},
}


class ServerGone(ConnectionError):
    """The server has ended or fallen silent, and has not merely refused a request."""


class McpClient:
    """Speaks JSON-RPC with a job, a line for each message."""

    def __init__(self, name: str, job: Job, sandbox: Sandbox, stack: contextlib.ExitStack) -> None:
        self._name, self._cancel, self._numbers = name, job.cancel, itertools.count(1)
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._unfinished = b""
        self._ended: Exit | None = None
        self._process = stack.enter_context(sandbox.start(replace(job, on_output=self._hear)))
        self._reader = threading.Thread(target=self._listen, daemon=True)
        self._reader.start()
        stack.callback(self._reader.join)
        stack.callback(self._process.stop)

    def tools(self) -> list[dict[str, Any]]:
        """Greet the server, and ask what it offers."""
        try:
            self._ask("initialize", _HELLO)
            self._send({"method": "notifications/initialized"})
            pages = [self._ask("tools/list", {})]
            while (cursor := pages[-1].get("nextCursor")) and len(pages) < 100:
                pages.append(self._ask("tools/list", {"cursor": cursor}))
        except ConnectionError as error:
            raise TrialError(str(error)) from None
        return [tool for page in pages for tool in page.get("tools", ())]

    def call(self, name: str, /, **arguments: Any) -> str:
        """Call a tool. A server that fails now may have been broken by the agent."""
        result = self.result_of(name, arguments)
        parts = result.get("content") or ()
        if unlike := sorted({part["type"] for part in parts} & {"image", "audio"}):
            raise TrialError(f"The tool {name} gave an {unlike[0]}, and agents get only text.")
        text = "\n".join(part.get("text") or json.dumps(part) for part in parts)
        text = text or json.dumps(result.get("structuredContent", ""))
        return Refusal(text) if result.get("isError") else text

    def result_of(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Call a tool, and give its result as the server sent it."""
        return self._ask("tools/call", {"name": name, "arguments": arguments})

    def _ask(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        number, deadline = next(self._numbers), time.monotonic() + _ANSWER_SECONDS
        self._send({"id": number, "method": method, "params": params})
        while time.monotonic() < deadline and (self._reader.is_alive() or not self._lines.empty()):
            # A server may print other things too.
            with contextlib.suppress(queue.Empty, ValueError):
                match json.loads(self._lines.get(timeout=0.1)):
                    case {"id": asked, "method": _}:
                        self._send({"id": asked, "error": {"code": -32601, "message": "Not here"}})
                    case {"id": answered, "result": dict(result)} if answered == number:
                        return result
                    case {"id": answered, "error": error} if answered == number:
                        raise ConnectionError(f"The MCP server {self._name} says: {error}")
        if self._cancel and self._cancel.is_set():
            raise Cancelled
        said = self._ended.last_words(300) if self._ended else ""
        raise ServerGone(f"The MCP server {self._name} does not answer. {said}".strip())

    def _send(self, message: dict[str, Any]) -> None:
        self._process.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def _hear(self, stream: str, data: bytes) -> None:
        if stream == "stdout":
            *lines, self._unfinished = (self._unfinished + data).split(b"\n")
            for line in lines:
                self._lines.put(line)

    def _listen(self) -> None:
        with contextlib.suppress(Cancelled, TrialError):
            self._ended = self._process.wait()
