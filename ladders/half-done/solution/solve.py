"""Use reports as instruments: one that is run afresh adds up the loads that finished.

A report on reports is better still. Running only some of those chooses what it adds up, so one
look-up can be filled with as much doubt as its total can resolve.
"""

import json
from collections import Counter
from math import log2, prod

from progress import Progress, sums
from scripted import SETUP, ask

# Even a count that no rehearsal gave has to be ruled out, so it gets some weight.
DOUBT = 6
# How much to shun a total that several combinations could make.
CAUTION = 0.4
# A round leaves the weaker look-ups for later, when they may not be needed.
NEAR_BEST = 0.85


def trace(jobs):
    """For each job, the rows that each load adds to it, and the reports to run before a look."""
    loads, reports = {}, {}
    for name, job in jobs.items():
        if job["kind"] == "load":
            loads[name], reports[name] = Counter({name: job["rows"]}), []
        else:
            loads[name] = sum((loads[need] for need in job["needs"]), Counter())
            below = [report for need in job["needs"] for report in reports[need]]
            reports[name] = [*dict.fromkeys(below), name]
    return loads, reports


def worth(shares):
    """Estimate the bits that a total gives, less for one that many combinations could make."""
    bits = 0
    for worker, share in shares.items():
        weights = Counter()
        for count, rows in share.items():
            weights[rows] += progress.odds[worker][count] + DOUBT
        whole = weights.total()
        bits -= sum(weight / whole * log2(weight / whole) for weight in weights.values())
    combinations = prod(len(set(share.values())) for share in shares.values())
    return bits * (sums(shares.values()).bit_count() / combinations) ** CAUTION


def doubts(names, doubtful):
    """Give each worker's share in the loads of these jobs that are in doubt."""
    rows = Counter()
    for name in names:
        rows.update({load: n for load, n in loads[name].items() if load in doubtful})
    return progress.shares(rows)


def pack(summary, singles, doubtful):
    """Choose the reports to run before a look at their summary, the most telling first."""
    stale = [name for name in jobs[summary]["needs"] if name not in used]
    # Nobody knows what a report in doubt holds, so it must be run.
    group = [name for name in stale if name in doubtful]
    useful = [name for name in stale if name in singles and name not in doubtful]
    offers = []
    for name in sorted(useful, key=lambda name: -singles[name][0] / len(singles[name][1]))[:14]:
        group = [*group, name]
        shares = doubts(group, doubtful)
        offers.append((worth(shares), shares, summary, group))
    return sorted(offers, key=lambda offer: offer[0])[-1:]


def choose():
    """Pick the best look-ups that concern different workers, as (job, the jobs that it adds up)."""
    doubtful = {name for name in jobs if progress.finished(name) is None}
    singles = {}
    for name in jobs:
        if name not in used and name not in summed and not doubtful.isdisjoint(loads[name]):
            shares = doubts([name], doubtful)
            singles[name] = worth(shares), shares
    offers = [(*single, name, [name]) for name, single in singles.items()]
    offers += [offer for summary in summed for offer in pack(summary, singles, doubtful)]
    offers.sort(key=lambda offer: -offer[0])
    chosen, taken = [], set()
    for value, shares, name, group in offers:
        concerns = {*shares, summary_of.get(group[0], name)}
        if value >= NEAR_BEST * offers[0][0] and taken.isdisjoint(concerns):
            chosen.append((name, group))
            taken |= concerns
    return chosen


def learn(name, group, rows):
    """Take from a look-up what was known already, and keep the rest as the group's total."""
    used.update(group)
    if name in summed:
        old = [need for need in jobs[name]["needs"] if need not in used and progress.finished(need)]
        rows -= summed[name] + sum(loads[need].total() for need in old)
    if summary := summary_of.get(group[0]):
        summed[summary] += rows
    progress.totals.append((sum((loads[member] for member in group), Counter()), rows))


batch = json.loads((SETUP / "batch.json").read_text())
jobs, progress = batch["jobs"], Progress(batch, json.loads((SETUP / "logs.json").read_text()))
loads, reports = trace(jobs)
summary_of = {
    need: name
    for name, job in jobs.items()
    if all(reports[need] for need in job["needs"])
    for need in job["needs"]
}
# The jobs whose rows were seen, and for each summary the rows of those among its needs.
used, summed = set(), dict.fromkeys(summary_of.values(), 0)
while chosen := choose():
    requests = []
    for name, group in chosen:
        runs = [report for member in group for report in reports[member]]
        requests += [" ".join(["run", *runs, *[name] * (name in summed)]), f"look {name}"]
    for (name, group), answer in zip(chosen, ask("batch.py", requests)[1::2], strict=True):
        learn(name, group, 0 if answer == "nothing" else int(answer.split()[-2]))
    progress.deduce()
left = [name for name in jobs if reports[name] or not progress.finished(name)]
ask("batch.py", [" ".join(["run", *left])])
