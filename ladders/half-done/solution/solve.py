"""Use reports as instruments: one that is run afresh adds up the loads that have output.

A report on reports is better still. Running only some of those chooses what is new in it since the
last look, so one look-up can be filled with as much doubt as its total can resolve.
"""

import json
from collections import Counter
from math import log2, prod

from outputs import Outputs
from progress import Progress, add, sums
from scripted import SETUP, ask

# How much to shun a total that several combinations could make.
CAUTION = 0.3
# A round leaves the weaker look-ups for later, when they may not be needed.
NEAR_BEST = 0.85


def worth(amount, doubtful):
    """Estimate the bits that a total gives, less for one that many combinations could make."""
    _, shares = progress.split(amount)
    bits = sum(
        times / len(share) * log2(len(share) / times)
        for worker, share in shares.items()
        if worker in doubtful
        for times in Counter(share.values()).values()
    )
    combinations = prod(len(set(share.values())) for share in shares.values())
    return bits * (sums(shares.values()).bit_count() / combinations) ** CAUTION


def pack(summary, doubtful):
    """Choose the reports to run before a look at their summary, each time the most telling."""
    needs = jobs[summary]["needs"]
    news = doubt_in(add((outputs.held[need] for need in needs), less=seen[summary][0]))
    changes = {
        need: doubt_in(add((outputs.held[n] for n in jobs[need]["needs"]), less=outputs.held[need]))
        for need in needs
    }
    useful = sorted(filter(changes.get, needs), key=lambda n: -worth(changes[n], doubtful))[:16]
    best, group = worth(news, doubtful), []
    while useful:
        value, need = max((worth(add([news, changes[n]]), doubtful), n) for n in useful)
        if value <= best:
            break
        best, news, group = value, add([news, changes[need]]), [*group, need]
        useful.remove(need)
    return best, news, [*group, summary], summary


def doubt_in(amount):
    _, shares = progress.split(amount)
    return Counter({(w, n): rows for w, share in shares.items() for n, rows in share.items()})


def choose(loads):
    """Pick the best look-ups that concern different workers, as (reports to run, job)."""
    doubtful, loads = {jobs[name]["worker"] for name in loads}, set(loads)
    offers = [(outputs.held[name], [], name) for name in jobs if name in loads]
    offers += [
        (add(outputs.held[load] for load in under[name]), runs[name], name)
        for name in unread
        if not loads.isdisjoint(under[name])
    ]
    offers = [(worth(offer[0], doubtful), *offer) for offer in offers]
    offers += [pack(summary, doubtful) for summary in seen]
    offers.sort(key=lambda offer: -offer[0])
    chosen, taken = [], set()
    for value, amount, reports, name in offers:
        if value < NEAR_BEST * offers[0][0]:
            break
        if taken.isdisjoint(workers := progress.split(amount)[1]):
            chosen.append((reports, name))
            taken.update(workers)
    return chosen


def learn(reports, name, answer):
    for report in reports:
        outputs.run(report)
    amount, rows = outputs.held[name], 0 if answer.startswith("nothing") else int(answer.split()[0])
    if name in seen:
        (earlier, earlier_rows), seen[name] = seen[name], (amount, rows)
        amount, rows = add([amount], less=earlier), rows - earlier_rows
    elif reports:
        unread.remove(name)
    progress.totals.append((amount, rows))


batch = json.loads((SETUP / "batch.json").read_text())
jobs = batch["jobs"]
progress = Progress(jobs, json.loads((SETUP / "logs.json").read_text()), batch["lost_lines"])
outputs = Outputs(jobs, progress)
# For each job, the loads that it adds up, and the reports to run before a look at it.
under, runs = {}, {}
for name, job in jobs.items():
    below = [report for need in job["needs"] for report in runs[need]]
    runs[name] = [] if "rows" in job else [*dict.fromkeys(below), name]
    under[name] = [load for need in job["needs"] for load in under[need]] if runs[name] else [name]
# For each summary, what it held at the last look, and how many rows that came to.
seen = {n: (Counter(), 0) for n in jobs if runs[n] and all(map(runs.get, jobs[n]["needs"]))}
packed = {name for summary in seen for name in runs[summary]}
unread = [name for name in jobs if runs[name] and name not in packed]
while in_doubt := [name for name in outputs.wanted() if len(outputs.present(name)) > 1]:
    chosen = choose(in_doubt)
    answers = ask("batch.py", [f"run {' '.join(reports)}; look {name}" for reports, name in chosen])
    for (reports, name), answer in zip(chosen, answers[1::2], strict=True):
        learn(reports, name, answer)
        if " | " in answer:
            outputs.obey(answer.split(" | ")[1])
            break
    progress.deduce()
left = [name for name in outputs.wanted() if outputs.present(name) == {False}]
ask("batch.py", [" ".join(["run", *left, *filter(runs.get, jobs)])])
