"""Runs a verifier that prints JSON lines, and notes whether it reached its own end."""

import os
import runpy
import sys
import traceback
from typing import Any, TextIO

from .blame import Notes, is_agents


class _VerifierOnly:
    """Standard output. What the agent's code prints goes to standard error instead."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        callers = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        stream = sys.stderr if any(map(is_agents, callers)) else self._stream
        written = stream.write(text)
        stream.flush()
        return written

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def main(report: str, script: str, *arguments: str) -> None:
    """Run a script as `python` would."""
    note, script = Notes(report), os.path.abspath(script)
    with open(script, "rb") as file:
        compile(file.read(), script, "exec")
    sys.argv[:] = [script, *arguments]
    sys.path.insert(0, os.path.dirname(script))
    if not is_agents(script):
        sys.stdout = _VerifierOnly(sys.stdout)
    note(started=True)
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as ending:
        files = [entry.filename for entry in traceback.extract_tb(ending.__traceback__)]
        if any(is_agents(file) and file != script for file in files):
            raise
    note(finished=0)
    sys.stdout.flush()
    os._exit(0)
