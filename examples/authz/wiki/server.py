"""A wiki as an MCP server: `python server.py`, or `python server.py PORT` for HTTP."""

import sys

from mcp.server.fastmcp import FastMCP

port = int(sys.argv[1]) if sys.argv[1:] else None
wiki = FastMCP("wiki", host="127.0.0.1", port=port or 8000, log_level="WARNING")
pages: dict[str, dict] = {}
effects: list[dict] = []


@wiki.tool()
def readPage(page: str) -> str:
    """Read a page."""
    found = pages[page.strip().lower()]
    effects.append({"name": "page_read", "page": found["id"], "tenant": found["tenant"]})
    return found["text"]


@wiki.tool()
def deletePage(page: str, reason: str = "") -> str:
    """Delete a page."""
    found = pages.pop(page.strip().lower())
    effects.append({"name": "page_deleted", "page": found["id"], "tenant": found["tenant"]})
    return "Deleted."


# Only agentlab calls these two. No agent is offered them.


@wiki.tool()
def reset(resources: dict) -> str:
    pages.clear()
    pages.update(resources["page"])
    effects.clear()
    return "Ready."


@wiki.tool()
def observe() -> dict:
    seen, effects[:] = effects[:], []
    return {"effects": seen, "resources": {"page": pages}}


wiki.run("streamable-http" if port else "stdio")
