"""Reads the report file that a grader writes as it goes."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from agentlab.core.jobs import Exit, Mount
from agentlab.core.records import Check
from agentlab.core.trees import read_plain_file
from agentlab.core.trial import Trial


def json_lines(data: bytes) -> Iterator[dict[str, Any]]:
    """Pick out the lines that are JSON objects."""
    for line in data.decode(errors="replace").split("\n"):
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(line), dict):
                yield value


def early_end(ended: Exit) -> str:
    """Say why a grader did not finish."""
    if ended.limit_hit:
        return f"The tests reached the {ended.limit_hit} limit."
    return f"The tests ended early. {ended.last_words(500)}".strip()


class Report:
    """A place for a grader's notes. Ask for them only once it has ended.

    Attributes:
        path: The file, as the grader sees it.
    """

    def __init__(self, trial: Trial) -> None:
        self.mount = Mount(trial.new_folder("report"), "/trial/report", writable=True)
        self.path = f"{self.mount.inside(trial.sandbox)}/notes.jsonl"

    @cached_property
    def _notes(self) -> list[dict[str, Any]]:
        return list(json_lines(read_plain_file(self.mount.source / "notes.jsonl")))

    def having(self, key: str) -> list[dict[str, Any]]:
        """List the notes of one kind."""
        return [note for note in self._notes if key in note]

    def first(self, key: str) -> Any:
        """Give the value of the first note of a kind, or None."""
        return next((note[key] for note in self.having(key)), None)

    def checks(self, ended: Exit, *, skips_fail: bool) -> list[Check]:
        """Give a check for each test that was collected. One without a verdict has failed."""
        collected = self.first("collected")
        guards = collected if isinstance(collected, dict) else {}
        verdicts: dict[str, dict[str, Any]] = {}
        for note in self.having("test"):
            if verdicts.get(str(note["test"]), {}).get("outcome") != "failed":
                verdicts[str(note["test"])] = note
        several_files = len({test.partition("::")[0] for test in guards}) > 1
        checks = []
        for test, guard in guards.items():
            verdict = verdicts.get(test, {"message": early_end(ended)})
            if skips_fail or verdict.get("outcome") != "skipped":
                name = test.removeprefix("tests/") if several_files else test.partition("::")[2]
                passed = verdict.get("outcome") == "passed"
                checks.append(Check(name, passed, str(verdict.get("message", "")), bool(guard)))
        return checks
