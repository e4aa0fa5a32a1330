"""Collects the warnings of background work, which a notebook would print out of sight."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

_listeners: dict[threading.Thread, list[str]] = {}
_runs: list[list[str]] = []


@contextmanager
def hearing(heard: list[str], *, with_workers: bool = False) -> Iterator[list[str]]:
    """Add this thread's warnings to a list. `warnings.catch_warnings` would take every thread's.

    Args:
        with_workers: Also take those of the threads that a run starts.
    """
    if getattr(warnings.showwarning, "func", None) is not _show:
        warnings.showwarning = partial(_show, warnings.showwarning)
    # This changes no rule, but makes Python forget which warnings it has shown.
    warnings.simplefilter("default", UserWarning, append=True)
    thread = threading.current_thread()
    outer, _listeners[thread] = _listeners.get(thread), heard
    _runs.extend([heard] * with_workers)
    try:
        yield heard
    finally:
        _runs[:] = [other for other in _runs if other is not heard]
        del _listeners[thread]
        _listeners.update({} if outer is None else {thread: outer})


def _show(usual: Any, message: Warning | str, category: type, *place: Any, **more: Any) -> None:
    thread = threading.current_thread()
    heard = _listeners.get(thread, _runs[-1] if _runs and thread.daemon else None)
    if heard is None or not issubclass(category, UserWarning):
        usual(message, category, *place, **more)
    elif str(message) not in heard:
        heard.append(str(message))
