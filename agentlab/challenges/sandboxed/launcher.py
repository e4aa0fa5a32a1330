"""Asks the harness to run a tool, which lives in a sandbox of its own."""

import os
import sys


def launch(relay: str, tool: str, reads_stdin: bool) -> None:
    """Pass on the arguments, and give back the output and the exit code."""
    # Asking for help must not wait on a terminal, or on a pipe that the agent leaves open.
    if not reads_stdin or os.isatty(0) or {"-h", "--help"} & set(sys.argv):
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.execv(relay, [relay, tool, *sys.argv[1:]])
