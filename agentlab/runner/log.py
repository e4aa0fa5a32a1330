"""`trials.jsonl`: one line for each attempt, only ever added to."""

import codecs
import json
import os
import shlex
import time
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypedDict, cast

import msgspec

from agentlab.core.errors import InputError, RunStopped
from agentlab.core.evidence import Kept

Row = dict[str, Any]
_SYNC_SECONDS = 1
_PERCENT = msgspec.Meta(ge=0, le=100)


class _Check(TypedDict):
    name: str
    passed: bool
    message: str
    guard: bool
    credit: NotRequired[float]
    weight: NotRequired[float]
    votes: NotRequired[dict[str, float]]


class _Record(TypedDict):
    """The shape of a line. Keys that are not listed here are not read."""

    task_id: str
    agent: str
    mode: str
    trial: int
    seed: int
    status: Literal["scored", "unscored", "error", "skipped", "pending"]
    score: Annotated[int, _PERCENT] | Annotated[float, _PERCENT] | None
    passed: bool | None
    error: str | None
    task_digest: str | None
    columns: dict[str, Any]
    checks: list[_Check]
    limit_hit: str | None
    agent_exit: int | None
    duration_s: float | None
    sandbox: str
    isolated: bool
    llm_calls: int | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    folder: NotRequired[str | None]
    metrics: NotRequired[dict[str, float]]
    aside: NotRequired[dict[str, dict[str, int | float | None]]]
    regraded: NotRequired[bool]
    kept: NotRequired[Kept]
    signs: NotRequired[dict[str, str]]
    stress: NotRequired[str]
    gateway: NotRequired[str]
    bypass: NotRequired[str | None]


# These are columns only of a run that has used the gateway.
GATEWAY_COLUMNS = ("stress", "gateway", "bypass")
# The columns that every run's table has.
RESERVED_COLUMNS = {"run_id", "suite", "baseline", *_Record.__required_keys__} - {
    "columns",
    "checks",
}
_encode = json.JSONEncoder(separators=(",", ":"), default=str).encode
_decode = msgspec.json.Decoder(_Record).decode


def whole_cost(row: Mapping[str, Any]) -> float:
    """Add up what a trial's agent is known to have cost, and the models in other roles."""
    return float(sum(own["cost_usd"] or 0 for own in (row, *row.get("aside", {}).values())))


def resume_command(run: Path) -> str:
    """Give the command that continues a run, fit to be pasted."""
    return f"agentlab resume {shlex.quote(str(run))}"


def read_log(log: Path) -> Iterator[Row]:
    """Read the records in order. A damaged line is left out with a warning."""
    try:
        file = log.open("rb")
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"Can't read {log}: {error.strerror}.") from None
    with file:
        for number, line in enumerate(file, 1):
            try:
                yield _parse(line)
            except (ValueError, RecursionError) as error:
                if line.removeprefix(codecs.BOM_UTF8).strip():
                    fault = f"damaged ({error})" if line.endswith(b"\n") else "torn"
                    message = f"{log}: line {number} is {fault} and was dropped."
                    warnings.warn(f"{message} Resume the run to redo it.", stacklevel=1)


def _parse(line: bytes) -> Row:
    try:
        record = _decode(line)
    except ValueError:
        # Only the slower parser takes NaN, half a surrogate pair and a byte-order mark.
        record = msgspec.convert(json.loads(line), _Record)
    if (record["status"] == "scored") == (record["score"] is None):
        raise ValueError("its status and score disagree")
    return cast(Row, record)


class Writer:
    """Appends records to a log that is open and locked."""

    def __init__(self, descriptor: int, log: Path) -> None:
        self._descriptor = descriptor
        self._log = log
        self._next_sync = 0.0
        self._mend_tail()

    def append(self, row: Mapping[str, Any]) -> None:
        """Add a record. It survives the death of this process from the moment this returns."""
        self._write(_encode(row).encode() + b"\n")

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[os.write(self._descriptor, data) :]
            if time.monotonic() > self._next_sync:
                os.fsync(self._descriptor)
                self._next_sync = time.monotonic() + _SYNC_SECONDS
        except OSError as error:
            run = self._log.parent
            raise RunStopped(
                f"Can't write to {run}: {error.strerror}. Recorded trials are safe. "
                f"Continue with: {resume_command(run)}"
            ) from None

    def _mend_tail(self) -> None:
        """Finish or drop a last line that has no end, so that the next record stands alone."""
        size = start = os.fstat(self._descriptor).st_size
        tail = b""
        while start and b"\n" not in tail:
            start = max(0, start - (1 << 16))
            tail = os.pread(self._descriptor, size - start, start)
        if torn := tail.rpartition(b"\n")[2]:
            try:
                json.loads(torn)
            except (ValueError, RecursionError):
                warnings.warn(f"{self._log}: the torn last line was dropped.", stacklevel=2)
                os.ftruncate(self._descriptor, size - len(torn))
            else:
                self._write(b"\n")
