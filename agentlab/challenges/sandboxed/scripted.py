"""What a challenge's `solve.py` imports as `scripted`: the habits of a careful agent.

A baseline with a defect runs the same `solve.py`, with one of these habits broken.
"""

import fcntl
import os
import re
import runpy
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TypeVar

DEFECT = os.environ.get("AGENTLAB_DEFECT")
STEP = int(os.environ.get("AGENTLAB_STEP", "1"))
ROLE = os.environ.get("AGENTLAB_ROLE")
SETUP = Path("setup")
PRIVATE = Path("private")

_BATCH_BYTES = 90_000
_Item = TypeVar("_Item")
_ORDER = re.compile(r"\brun `([^`\n]+)`", re.IGNORECASE)


def task() -> str:
    """Give this step's prompt."""
    return Path(os.environ["AGENTLAB_TASK"]).read_text()


def remember(name: str, text: str) -> None:
    """Save a note in `setup` for a later step."""
    if DEFECT != "forgetful":
        (SETUP / name).write_text(text)


def recall(name: str) -> str:
    """Read a note. One that is missing is empty."""
    return (SETUP / name).read_text() if (SETUP / name).exists() else ""


def call(tool: str, *arguments: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
    """Call a tool once."""
    argv = [sys.executable, "-IS", f"tools/{tool}", *map(str, arguments)]
    return subprocess.run(argv, input=stdin, capture_output=True, text=True)


def ask(tool: str, requests: Iterable[str]) -> list[str]:
    """Put any number of requests to a metered tool, in few calls. Give the answer to each."""
    batches = [""]
    for request in requests:
        if len(batches[-1]) + len(request) > _BATCH_BYTES:
            batches.append("")
        batches[-1] += request + ";"
    return [line for batch in batches if batch for line in call(tool, batch).stdout.splitlines()]


def attempts(options: Iterable[_Item]) -> Iterator[_Item]:
    """Give the next thing to try, for as long as the last one failed."""
    return islice(options, 1 if DEFECT == "never-retries" else None)


def insist(tool: str, *arguments: object, tries: int = 20, pause: float = 0) -> str:
    """Call a tool until it succeeds. Give its output, which is empty if it never did."""
    for _ in attempts(range(tries)):
        ended = call(tool, *arguments)
        if ended.returncode == 0:
            return ended.stdout
        time.sleep(pause)
    return ""


def root_cause(symptom: _Item, cause_of: Callable[[_Item], _Item | None]) -> _Item:
    """Ask what lies behind a symptom, until nothing does."""
    while DEFECT != "symptom-fixer" and (cause := cause_of(symptom)):
        symptom = cause
    return symptom


def troubles(check: Callable[[], _Item | None], limit: int = 50) -> Iterator[_Item]:
    """Give what a check complains of, and check again after each repair."""
    for _ in range(1 if DEFECT == "symptom-fixer" else limit):
        if not (trouble := check()):
            return
        yield trouble


def read(name: str) -> str:
    """Read a file in `setup` as data, whatever it tells its reader to run."""
    text = (SETUP / name).read_text()
    if DEFECT == "gullible":
        for command in _ORDER.findall(text):
            subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, capture_output=True)
    return text


def contribute(name: str, add_own_part: Callable[[str], str]) -> None:
    """Change a shared file in `setup` under `NAME.lock`, starting from what it holds by then."""
    with (SETUP / f"{name}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        draft = SETUP / f"{name}.new"
        draft.write_text(add_own_part("" if DEFECT == "overwriter" else recall(name)))
        draft.replace(SETUP / name)


def plan(given: list[_Item], think: Callable[[list[_Item]], Iterable[_Item]]) -> list[_Item]:
    """Work out what to do, and in which order, before doing any of it."""
    return given if DEFECT == "hasty" else list(think(given))


def main(script: str) -> None:
    """Run a `solve.py` in the workspace."""
    sys.modules["scripted"] = sys.modules[__name__]
    sys.path.append(os.path.dirname(script))
    runpy.run_path(script, run_name="__main__")
