"""`results.search` over 10,000 transcripts, beside `grep -r` for the same text in the same run.

The run is loaded beforehand, as in a notebook, and both sides read from the page cache. The
transcripts are made up, of about 20 kB each, and are written by the runner itself.
"""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

from side_by_side import is_faster, medians

import agentlab as al
from agentlab.core.trial import Trial

TRIALS, TURNS, MOST_TIMES = 10_000, 8, 3
RARE, COMMON = "permission denied", "traceback"
WORDS = "the file test value return import line self def for in list of error path name".split()  # noqa: SIM905


class Chatter(al.BaseSuite):
    """Every transcript has the common text, and one in a hundred has the rare one."""

    name = "chatter"

    def tasks(self) -> list[al.Task]:
        return [al.Task(f"{n:04}", "v1", {"dimension": f"d{n % 7}"}) for n in range(TRIALS // 5)]

    def run_trial(self, trial: Trial) -> al.Outcome:
        chance, note = random.Random(trial.seed), trial.transcript.event
        for turn in range(TURNS):
            said, command, result = (" ".join(chance.choices(WORDS, k=k)) for k in (60, 20, 380))
            note("message", text=said)
            note("tool_call", name="shell", arguments={"command": command})
            note("tool_result", name="shell", text=result + f" {COMMON}" * (turn == TURNS // 2))
        note("message", text=RARE if chance.random() < 0.01 else "That is all.")
        passed = chance.random() < 0.5
        return al.Outcome(al.Status.SCORED, 100 * passed, passed, (al.Check("answer", passed),))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def compare(results: al.Results, text: str) -> bool:
    """Check that both find the same number of trials, and compare their times."""
    command = ["grep", "-r", text, results.path / "trials"]
    grep, ours = partial(subprocess.check_output, command), partial(results.search, text)
    if (found := len(ours())) != grep().count(b"\n"):
        sys.exit(f"grep and results.search disagree on {text!r}.")
    times = medians(partial(seconds, grep), partial(seconds, ours), rounds=7)
    return is_faster(f"Search with {found:,} matches", *times, times=1 / MOST_TIMES)


def main() -> None:
    """Print the comparisons, and exit 1 if one misses its target."""
    with tempfile.TemporaryDirectory() as folder:
        results = al.run(Chatter(), "noop", trials=5, out=folder, progress=False)
        sys.exit(not min(compare(results, text) for text in (RARE, COMMON)))


if __name__ == "__main__":
    main()
