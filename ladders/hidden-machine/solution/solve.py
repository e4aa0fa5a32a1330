"""Keep both versions of each counter that the fitters may have chosen, and weigh them by turns.

A turn can aim a counter so that it hits its target only if it was chosen, or only if it was not,
or in neither case. The number on target is then a sum with weights of 1, -1 and 0.
"""

import json
import random
import re
from graphlib import TopologicalSorter
from itertools import count

from scripted import SETUP, ask
from weighing import capacity, decode, scheme

SIZE = 1_000_000

drawing = json.loads((SETUP / "machine.json").read_text())
upstream = {name: [c["gear_knob"]] if c["gear"] else [] for name, c in drawing.items()}
order = list(TopologicalSorter(upstream).static_order())
rng = random.Random(0)
# What each counter may be like. Where there are two versions, the second is the chosen one.
versions = {name: [c | {"value": c["target"], "chosen": ()}] for name, c in drawing.items()}


def described(sentence):
    if match := re.search(r"we chose in visit (\d+)", sentence):
        wanted = "except" not in sentence
        return [n for n in order if (int(match[1]) in versions[n][0]["chosen"]) == wanted]
    if "not as drawn" in sentence:
        return [n for n in order if versions[n][0]["drive"] != drawing[n]["drive"]]
    return order


def worked_on(name, sentence):
    counter = versions[name][0]
    part = re.search(r"the (?:side )?(drive|gear|pawl|value) of", sentence)[1]
    if "put back" in sentence:
        return counter | {part: drawing[name][part]}
    if added := re.search(r"added (\d+)", sentence):
        return counter | {part: counter[part] + int(added[1])}
    return counter | {part: -counter[part]}


def take_in(notice):
    heading, *sentences, last = notice.rstrip(".").split(". ")
    for sentence in sentences:
        if spun := re.match(r"We spun (\w+)", sentence):
            versions[spun[1]][0]["value"] = int(*ask("machine.py", [f"read {spun[1]}"]))
            continue
        for name in described(sentence):
            old, new = versions[name][0], worked_on(name, sentence)
            if "chose some" not in sentence:
                versions[name] = [new]
            elif new != old:
                versions[name].append(new | {"chosen": (*old["chosen"], int(heading.split()[1]))})
    for alike in versions.values():
        for counter in alike:
            counter["target"] += int(last.split()[-1])


def plan_turn(machine, aims):
    """Move a model so that only these versions hit. Give the request, and any that hit by chance.

    Every knob turns, if only by a whole revolution, so that every pawl strikes.
    """
    notches, flukes = {}, set()
    for name in order:
        for counter in machine[name]:
            geared = counter["gear"] * notches.get(counter["gear_knob"], 0)
            counter["value"] += geared + counter["pawl"]
        hits = [(c["target"] - c["value"]) * c["drive"] % SIZE for c in machine[name]]
        if name in aims:
            notches[name] = hits[aims[name]]
            if hits.count(notches[name]) > 1:
                flukes.add(name)
        else:
            while (miss := rng.randrange(SIZE)) in hits:
                pass
            notches[name] = miss
        for counter in machine[name]:
            counter["value"] = (counter["value"] + counter["drive"] * notches[name]) % SIZE
    return "turn " + " ".join(f"{name}={n or SIZE}" for name, n in notches.items()), flukes


def weigh(names):
    """Settle these counters, save any whose two versions would hit in the same turn."""
    while True:
        rows = scheme(next(size for size in count(1) if capacity(size) >= len(names)))
        machine = {name: [dict(counter) for counter in alike] for name, alike in versions.items()}
        aims = [{n: int(w > 0) for n, w in zip(names, row, strict=False) if w} for row in rows]
        turns = [plan_turn(machine, aim) for aim in aims]
        if not (flukes := set().union(*(flukes for _, flukes in turns))):
            break
        names = [name for name in names if name not in flukes]
    answers = ask("machine.py", [request for request, _ in turns])
    sums = [
        int(answer.split()[0]) - row[: len(names)].count(-1)
        for answer, row in zip(answers, rows, strict=True)
    ]
    versions.update(machine)
    for name, chosen in zip(names, decode(sums), strict=False):
        versions[name] = [versions[name][chosen]]


(notice,) = ask("machine.py", ["next"])
while notice.startswith("Visit"):
    take_in(notice)
    while doubtful := [name for name in order if len(versions[name]) > 1]:
        weigh(doubtful)
    request, _ = plan_turn(versions, dict.fromkeys(order, 0))
    _, notice = ask("machine.py", [request, "next"])
