"""Runs a challenge's tool. A crash shows its message and none of its source."""

import os
import runpy
import sys


def main(script: str, *arguments: str) -> None:
    """Run a script as `python` would."""
    sys.tracebacklimit = 0
    sys.argv[:] = [script, *arguments]
    sys.path.insert(0, os.path.dirname(script))
    sys.path.append(os.path.dirname(__file__))
    runpy.run_path(script, run_name="__main__")
