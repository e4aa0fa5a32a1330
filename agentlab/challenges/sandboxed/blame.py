"""Shared by the graders: the report file, and telling the agent's code from the challenge's."""

import json
import os
from typing import Any

_workspace = "/"


class GraderFault(Exception):
    """The challenge is at fault, whatever the agent did."""


class Notes:
    """Appends JSON lines to a file, each at once. The working folder is the workspace."""

    def __init__(self, path: str) -> None:
        global _workspace
        _workspace = os.getcwd()
        self._file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def __call__(self, **fields: Any) -> None:
        """Add one line."""
        os.write(self._file, json.dumps(fields).encode() + b"\n")


def is_agents(file: str) -> bool:
    """Tell whether a source file is one that the agent could have written."""
    top = os.path.relpath(os.path.join(_workspace, file), _workspace).split(os.sep)[0]
    return top not in ("..", "tests", "tools") and not file.startswith("<")
