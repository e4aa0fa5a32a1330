"""A script that speaks for an HTTP server of MCP on its standard streams: TRANSPORT URL."""

import json
import os
import sys
from typing import Any


async def relay(transport: str, url: str, headers: dict[str, str]) -> None:
    """Pass messages both ways, until either side has finished."""
    import anyio
    from mcp.client.sse import sse_client
    from mcp.client.streamable_http import streamablehttp_client
    from mcp.server.stdio import stdio_server

    async def carry(source: Any, target: Any) -> None:
        async for message in source:
            if isinstance(message, Exception):
                raise message
            await target.send(message)
        group.cancel_scope.cancel()

    connect: Any = sse_client if transport == "sse" else streamablehttp_client
    async with (
        connect(url, headers) as (answers, server, *_),
        stdio_server() as (questions, client),
        anyio.create_task_group() as group,
    ):
        try:
            group.start_soon(carry, questions, server)
            await carry(answers, client)
        finally:
            # Leaving would wait for a thread that reads standard input.
            print(f"The connection to {url} has ended.", file=sys.stderr, flush=True)
            os._exit(1)


if __name__ == "__main__":
    import asyncio

    asyncio.run(relay(sys.argv[1], sys.argv[2], json.loads(os.environ["AGENTLAB_HEADERS"])))
