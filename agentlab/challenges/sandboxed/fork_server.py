"""Imports pytest once, and puts a fork of itself into each grader's sandbox.

The server never loads a challenge or an agent's code, so nothing passes between trials.
"""

import gc
import importlib
import json
import os
import select
import signal
import socket
import struct
import sys
import traceback
from typing import NoReturn

from . import fixtures, namespaces, run_tests  # noqa: F401
from .preload import preload_pytest


def main() -> None:
    """Serve until standard input closes. Each order on it brings a socket that is used once."""
    preload_pytest()
    sys.dont_write_bytecode = True
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    control = socket.socket(fileno=os.dup(0))
    waiting: dict[socket.socket, list[str]] = {}
    while True:
        for ready in select.select([control, *waiting], [], [])[0]:
            if ready is control:
                order, descriptors, _, _ = socket.recv_fds(control, 1 << 17, 1)
                if not order:
                    os._exit(0)
                waiting[socket.socket(fileno=descriptors[0])] = json.loads(order)
                continue
            with ready:
                arguments = waiting.pop(ready)
                if not os.fork():
                    for other in (control, *waiting):
                        other.close()
                    _grade(ready, arguments)


def _grade(holder: socket.socket, arguments: list[str]) -> NoReturn:
    """Run the tests beside the process that holds the sandbox open. It ends when we hang up."""
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        # The kernel vouches for the sender. A holder that never started sends nothing.
        said, ((_, _, credentials),), _, _ = holder.recvmsg(1, socket.CMSG_SPACE(12))
        if not said:
            os._exit(0)
        namespaces.join(struct.unpack("3i", credentials)[0])
        os.closerange(3, holder.fileno())
        os.closerange(holder.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
        # The second fork is adopted by the sandbox's first process, where the watchdog sees it.
        if child := os.fork():
            os.waitpid(child, 0)
        elif not os.fork():
            os.setsid()
            holder.sendall(b"\n")
            importlib.invalidate_caches()
            try:
                run_tests.main(*arguments)
            except BaseException:
                traceback.print_exc()
    finally:
        os._exit(0)
