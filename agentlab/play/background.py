"""Leaves a trial running after the command that started it has returned."""

from __future__ import annotations

import json
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from agentlab.play.client import ask_trial
from agentlab.terminal import INTERRUPTED

LOG = "play.log"


def detach() -> Callable[[Path], None]:
    """Go on in a new process, while this one waits to print the first handles and exit.

    Returns:
        In the new process, the function to call with the run folder once there is one. If it exits
        before that, its messages and its exit code are the command's.
    """
    heard, told = os.pipe()
    with tempfile.TemporaryFile() as early:
        if child := os.fork():
            os.close(told)
            try:
                with open(heard, "rb") as pipe:
                    run = os.fsdecode(pipe.readline().removesuffix(b"\n"))
            except KeyboardInterrupt:
                os.kill(child, signal.SIGTERM)
                sys.exit(INTERRUPTED)
            code = 0 if run else os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            early.seek(0)
            sys.stderr.write(early.read().decode(errors="replace"))
            if run:
                print(json.dumps(ask_trial(Path(run), "next"), indent=2))
            sys.exit(code)
        os.setsid()
        os.close(heard)
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        _print_to(early.fileno())

    def release(run: Path) -> None:
        with (run / LOG).open("ab") as log:
            _print_to(log.fileno())
        with open(told, "wb") as pipe:
            pipe.write(os.fsencode(run) + b"\n")

    return release


def _print_to(descriptor: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    for standard in (1, 2):
        os.dup2(descriptor, standard)
