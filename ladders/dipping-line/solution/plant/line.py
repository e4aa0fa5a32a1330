"""The arithmetic of a line on which no job waits. A gap between two jobs depends on no third.

Number 0 stands for the empty line, with which the day begins and ends, and the jobs count from 1.
"""

from itertools import accumulate, pairwise
from operator import add, sub

ZINC = "zinc"
FORBIDDEN = 10**7


def pauses(baths, rules, first, second):
    """Give how long each bath must stand empty between jobs of two sets of groups."""
    times = dict.fromkeys(baths, 0)
    for rule in rules:
        in_turn = rule["group"] in second and rule.get("other") in first
        if rule["kind"] == "never" and in_turn:
            return [FORBIDDEN] * len(baths)
        if in_turn or (rule["kind"] == "after" and rule["group"] in set(first) - set(second)):
            times[rule["bath"]] = max(times[rule["bath"]], rule["minutes"])
    return list(times.values())


def gap_table(baths, jobs, rules):
    """Give the cost of each job after each other. A job that follows itself is sent out."""
    zinc, entries, exits, leads, prices = baths.index(ZINC), [], [], [], []
    for groups, listed in jobs:
        own = [rule for rule in rules if rule["group"] in groups]
        extras = [rule for rule in own if rule["kind"] == "longer"]
        extra = [sum(rule["minutes"] for rule in extras if rule["bath"] == bath) for bath in baths]
        times = list(accumulate(map(add, listed, extra), initial=0))
        entries.append((groups, [time - times[zinc] for time in times[:-1]]))
        exits.append((groups, [time - times[zinc + 1] for time in times[1:]]))
        leads.append(times[zinc])
        prices.append(min((r["minutes"] for r in own if r["kind"] == "out"), default=FORBIDDEN))
    kinds = {groups for groups, _ in jobs}
    waits = {(a, b): pauses(baths, rules, a, b) for a in kinds for b in kinds}
    gaps = [[FORBIDDEN, *leads]]
    for number, (first, leaves) in enumerate(exits, 1):
        ready = {second: list(map(add, leaves, waits[first, second])) for second in kinds}
        gaps.append([0, *(max(map(sub, ready[second], enters)) for second, enters in entries)])
        gaps[number][number] = prices[number - 1]
    return gaps


def cost(order, gaps):
    sent_out = set(range(1, len(gaps))) - set(order)
    return sum(gaps[a][b] for a, b in pairwise([0, *order])) + sum(gaps[n][n] for n in sent_out)


def nearest_first(gaps):
    """Order the jobs so that each leaves the least gap after the one before, or is sent out."""
    order, left = [0], list(range(1, len(gaps)))
    while left:
        left.remove(job := min(left, key=gaps[order[-1]].__getitem__))
        if gaps[order[-1]][job] <= gaps[job][job]:
            order.append(job)
    return order[1:]
