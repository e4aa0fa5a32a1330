"""What the lab says of a run while it goes on, and once it is over."""

from __future__ import annotations

import shlex
import traceback
from collections import Counter
from collections.abc import Iterable, Sequence

from agentlab.analysis import Results
from agentlab.core.errors import AgentlabError, InputError
from agentlab.report.formatting import some
from agentlab.report.markup import Html, badge, bullets, join, pre, tag, without_local_paths
from agentlab.report.repeat import near
from agentlab.runner.folder import key_of
from agentlab.runner.forecast import Forecast
from agentlab.runner.log import Row
from agentlab.runner.session import is_done

# The lab has a button for what this advises.
_ADVICE_FOR_PYTHON = "The run was interrupted"


def under_way(results: Results | None, is_stopping: bool) -> Html:
    """Say how far a run has come, and what the rest is likely to cost."""
    label = badge("Stopping" if is_stopping else "Running")
    if not results:
        return tag("p", label, " Starting.")
    ended = [record for record in results.records if record["status"] != "pending"]
    tally = f"{len(ended):,} of {len(results.records):,} trials. {_counts(ended)}"
    return join([tag("p", label, f" {_names(results)}: {tally}"), _likely_cost(results)])


def at_rest(results: Results, warned: Sequence[str] = (), was_stopped: bool = False) -> Html:
    """Say how some runs stand, and what to do next."""
    tally = f" {_names(results)}: {_counts(results.records)}. "
    if any(record["status"] == "pending" for record in results.records):
        label = badge("Stopped" if was_stopped else "Unfinished", "warn")
        said = [tag("p", label, tally, "Resume runs the rest."), _likely_cost(results)]
    else:
        doubt = " with errors" if has_gaps(results) else " with warnings" * bool(doubts(warned))
        label = badge(f"Finished{doubt}", "warn" if doubt else "good")
        paths = shlex.join(near(str(run.path)) for run in results.runs)
        publish = ["Publish it with the button, or ", tag("code", f"agentlab report {paths}")]
        said = [tag("p", label, tally, *publish * bool(paths))]
    return join([*said, listed(warned)])


def failure(error: BaseException, has_run: bool = False) -> Html:
    """Give an error of ours as its message, and any other with its traceback."""
    if not isinstance(error, AgentlabError):
        return join([badge("Failed", "bad"), pre("".join(traceback.format_exception(error)))])
    is_refusal = isinstance(error, InputError) or not has_run
    return join([badge("Not run" if is_refusal else "Stopped", "bad"), pre(str(error))])


def listed(warned: Sequence[str]) -> Html | None:
    """Show warnings, with their lines."""
    lines = [tag("span", text, style="white-space: pre-wrap") for text in doubts(warned)]
    return bullets(lines, "caveats") if lines else None


def doubts(warned: Sequence[str]) -> list[str]:
    """Keep the warnings that a user of the lab has any use for."""
    return [without_local_paths(text) for text in warned if not text.startswith(_ADVICE_FOR_PYTHON)]


def has_gaps(results: Results | None) -> bool:
    """Tell whether Resume has anything to do."""
    return results is not None and not all(map(is_done, results.records))


def _names(results: Results) -> str:
    return some(run.path.name for run in results.runs) or "Imported"


def _counts(records: Iterable[Row]) -> str:
    words = {True: "passed", False: "failed"}
    counts = Counter(words.get(record["passed"]) or record["status"] for record in records)
    return ", ".join(f"{number:,} {word}" for word, number in counts.items())


def _likely_cost(results: Results) -> Html | None:
    if len(results.runs) != 1:
        return None
    missing = (key_of(record) for record in results.records if not is_done(record))
    lines = Forecast(results.runs[0].plan, missing, results.records).lines()
    return join([tag("div", line) for line in lines]) if lines else None
