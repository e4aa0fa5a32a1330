"""Which agent is better: of two, or of many?"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from agentlab.analysis.intervals import LEVEL, Estimate, holm
from agentlab.analysis.pairing import Pair, Source, opened, pairs
from agentlab.analysis.ranking import Ranking
from agentlab.analysis.repeats import verdict
from agentlab.analysis.scopes import SCOPES, Means, settled
from agentlab.core.errors import choose

if TYPE_CHECKING:
    import pandas as pd

_RANK = {"broken": 0, "flaky": 1, "stable": 2}
_STRICTER = 5


def compare(
    before: Source,
    after: Source,
    *,
    by: str = "dimension",
    scope: str = "population",
    metric: str | None = None,
) -> pd.DataFrame:
    """Give the paired difference in mean score, `after` minus `before`: overall, then by group.

    `significant` says that `p_adjusted` is below 0.05. `improved` and `regressed` list the tasks
    that moved between stable, flaky and broken. A fixed set has counts only.

    Args:
        scope: "population" answers for tasks like these, with Holm's correction over all rows.
            "benchmark" answers for these tasks, from their repeats, and does not correct the
            overall row for the rows of groups.
        metric: A named metric to take for the score.
    """
    return compare_pairs(pairs(opened(before, metric), opened(after, metric), by), by, scope)


def leaderboard(
    results: Source,
    *,
    scope: str = "benchmark",
    over: str | None = None,
    k: int | None = None,
    metric: str | None = None,
) -> pd.DataFrame:
    """Rank agents on the tasks that they have in common, best first.

    Args:
        scope: "benchmark" answers for these tasks, and "population" for tasks like them.
        over: A column, such as "dimension", whose values count equally in the mean.
        k: That of pass^k. The default is the usual number of trials.
        metric: A named metric to take for the score.

    Returns:
        A row for each agent and mode. Its true `rank` is from `rank_low` to `rank_high`, and it
        can't be told from those that share a letter of its `groups`. `tokens`, `cost_usd` and
        `duration_s` are for one trial. Whatever is left out gets a warning, which is also in
        `attrs["notes"]`.

    >>> import pandas as pd
    >>> rows = [(a, t, n, s) for a, s in (("x", 0), ("y", 100)) for t in "abc" for n in range(5)]
    >>> board = leaderboard(pd.DataFrame(rows, columns=["agent", "task_id", "trial", "score"]))
    >>> board[["agent", "rank", "rank_low", "rank_high", "groups"]].values.tolist()
    [['y', 1, 1, 1, 'a'], ['x', 2, 2, 2, 'b']]
    """
    return Ranking(opened(results, metric).counted(), scope, over).warned().table(k)


def pairwise(results: Source, *, scope: str = "benchmark", over: str | None = None) -> pd.DataFrame:
    """Give the `difference` of each `agent` from each `other` below it on the leaderboard.

    `p_adjusted` is Holm's correction over all pairs, and decides `significant`.
    """
    return Ranking(opened(results).counted(), scope, over).warned().pairs


def flips(before: Source, after: Source) -> pd.DataFrame:
    """List the tasks that moved between stable, flaky and broken."""
    return flips_of(pairs(before, after))


def compare_pairs(
    matched: Sequence[Pair], by: str = "dimension", scope: str = "population"
) -> pd.DataFrame:
    """Do the work of `compare`. The table's `attrs` hold the scope that its figures have."""
    import pandas as pd

    asked = choose("scope", scope, SCOPES)
    scope = settled(asked, *(side for pair in matched for side in pair.sides))
    groups = [(n, *group) for n, pair in enumerate(matched) for group in pair.groups()]
    table = pd.DataFrame(
        {**matched[n].label, by: name, **_figures(tasks, _change(matched[n], tasks, scope))}
        for n, name, tasks in groups
    )
    if asked == "benchmark":
        adjusted = list(_overall_first(table["p_value"], pd.Series([n for n, *_ in groups])))
    else:
        adjusted = holm(list(table["p_value"]))
    place = list(table.columns).index("p_value") + 1
    table.insert(place, "p_adjusted", adjusted)
    table.insert(place + 1, "significant", [p < LEVEL for p in adjusted])
    table.attrs["scope"] = scope
    return table


def flips_of(matched: Sequence[Pair]) -> pd.DataFrame:
    """Do the work of `flips`."""
    import pandas as pd

    rows = [
        [*pair.label.values(), task, old, new, *pair.tasks.loc[task, ["before_mean", "after_mean"]]]
        for pair in matched
        for task, (old, new) in _moves(pair.tasks).items()
    ]
    columns = [*matched[0].label, "task_id", "from", "to", "before", "after"]
    return pd.DataFrame(rows, columns=columns)


def _overall_first(p_values: pd.Series, pair: pd.Series) -> pd.Series:
    """Correct the overall rows among themselves, and then the rows of groups among themselves."""
    import pandas as pd

    is_overall = ~pair.duplicated()
    adjusted = p_values.groupby(is_overall).transform(lambda own: holm(list(own)))
    overall = adjusted.groupby(pair).transform("first")
    # Until its overall row is a finding, a group adds only a little to the chance of a false one.
    return pd.Series(adjusted.mask(~is_overall, overall.clip(adjusted, _STRICTER * adjusted)))


def _change(pair: Pair, tasks: pd.DataFrame, scope: str) -> Estimate:
    import pandas as pd

    if pair.is_fixed or tasks.empty:
        return Estimate.of([])
    if scope == "population":
        changes = tasks["after_mean"] - tasks["before_mean"]
        return Estimate.of(changes.groupby(tasks["unit"]).mean(), least=-100)
    trials = pd.concat(side.assign(_side=n) for n, side in enumerate(pair.sides))
    trials = trials[trials["task_id"].isin(tasks.index) & trials["score"].notna()]
    return Means(trials, trials["_side"], scope).change(0, 1)


def _figures(tasks: pd.DataFrame, change: Estimate) -> dict[str, Any]:
    changes, moves = tasks["after_mean"] - tasks["before_mean"], _moves(tasks)
    low, high = change.interval()
    return {
        "before": tasks["before_mean"].mean(),
        "after": tasks["after_mean"].mean(),
        "difference": changes.mean(),
        "ci_low": low,
        "ci_high": high,
        "p_value": change.p_value(),
        "tasks": len(tasks),
        "improved": [task for task, (old, new) in moves.items() if _RANK[new] > _RANK[old]],
        "regressed": [task for task, (old, new) in moves.items() if _RANK[new] < _RANK[old]],
    }


def _moves(tasks: pd.DataFrame) -> dict[str, tuple[str, str]]:
    old, new = (
        map(verdict, tasks[f"{side}_passes"], map(len, tasks[side])) for side in ("before", "after")
    )
    return {task: (a, b) for task, a, b in zip(tasks.index, old, new, strict=True) if a != b}
