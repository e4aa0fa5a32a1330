"""Lets a hook or a tool be async."""

import asyncio
import inspect
from concurrent.futures import ThreadPoolExecutor
from typing import Any


def finished(result: Any) -> Any:
    """Wait for a call that is async, on another thread in case this one has a running loop."""
    if not inspect.iscoroutine(result):
        return result
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, result).result()
