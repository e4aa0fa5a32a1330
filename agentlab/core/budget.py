"""Holds what a trial has spent on its model against the trial's limits."""

import itertools
import warnings
from collections.abc import Callable

from agentlab.core.records import Limits, Usage

_VARIABLES = {
    "llm_calls": "AGENTLAB_CALLS_LEFT",
    "tokens": "AGENTLAB_TOKENS_LEFT",
    "cost_usd": "AGENTLAB_USD_LEFT",
}


class Spending:
    """What a trial is spending just now. Roles that work at the same time share it.

    Attributes:
        under_way: The usage of each step that has yet to reply.
        excused_calls: Attempts that failed through no fault of the agent's. They use up no calls.
        rejected_calls: Calls that the provider found fault with.
        aside: What models in other roles have used, such as the grader. It is not the agent's.
        numbers: Numbers the calls in the transcript.
        run_allows: Is told the trial's cost so far, and says whether the run can pay for more.
    """

    def __init__(self) -> None:
        self.under_way: dict[object, Usage] = {}
        self.excused_calls = self.rejected_calls = 0
        self.aside: dict[str, Usage] = {}
        self.numbers = itertools.count(1)
        self.run_allows: Callable[[float], bool] = lambda cost: True


def left(spent: Usage, limits: Limits) -> dict[str, float]:
    """Say what remains of each limit that is set. Unknown usage counts as none.

    >>> left(Usage(llm_calls=3, input_tokens=900, output_tokens=200), Limits(tokens=1000))
    {'tokens': -100}
    """
    pairs = {
        "llm_calls": (limits.llm_calls, spent.llm_calls),
        "tokens": (limits.tokens, (spent.input_tokens or 0) + (spent.output_tokens or 0)),
        "cost_usd": (limits.cost_usd, spent.cost_usd),
    }
    return {name: round(limit - (used or 0), 9) for name, (limit, used) in pairs.items() if limit}


def used_up(spent: Usage, limits: Limits) -> str | None:
    """Name a limit that leaves no room for another call."""
    return next((name for name, room in left(spent, limits).items() if room <= 0), None)


def overrun(spent: Usage, limits: Limits) -> str | None:
    """Name a limit that has been passed."""
    return next((name for name, room in left(spent, limits).items() if room < 0), None)


def warn_if_unkept(agent: str, usage: Usage, limits: Limits) -> None:
    """Say so when a limit is set on something that an agent does not report."""
    reported = {**vars(usage), "tokens": usage.input_tokens or usage.output_tokens}
    for name in left(usage, limits):
        if reported[name] is None:
            message = f"{agent} does not report its {name}, so agentlab can't keep that limit."
            warnings.warn(message, stacklevel=1)


def unenforceable(usage: Usage, limits: Limits) -> str | None:
    """Say why a limit could never be reached by calls like this one."""
    if usage.input_tokens is None and (limits.tokens or limits.cost_usd):
        problem = "reports no token counts, so a limit on tokens or money can't be kept"
        return f"{problem}. Some servers report them only with `stream: false`"
    if usage.cost_usd is None and limits.cost_usd:
        return "has no known price, so the limit on money can't be kept. Give it a `price`"
    return None


def variables(spent: Usage, limits: Limits) -> dict[str, str]:
    """Tell a program that calls its own model what it may still spend."""
    return {_VARIABLES[name]: str(room) for name, room in left(spent, limits).items()}
