"""Fence each probe in with stopped relays, so that its answer shows which way it went.

Each round takes the probes that promise the most for their price, on routes that do not meet.
"""

import json
import re
from typing import NamedTuple

from evidence import Evidence, agreed
from scripted import SETUP, ask

LENGTHS_TRIED = 2
# A round leaves the weaker probes for later, when they may not be needed.
NEAR_BEST = 0.5

network = json.loads((SETUP / "relays.json").read_text())
relays, evidence = network["relays"], Evidence(network)
# Relays that a probe was meant to settle, and where the spare boards are, in the order of fitting.
tried, fitted = set(), []


class Fence(NamedTuple):
    worth: float
    running: set
    stopped: list


def weight(name):
    """Clearing a relay in passing is worth more if a probe of its own would be dear."""
    return relays[name]["probe"] ** 0.5 * evidence.in_doubt(name)


def likeliest_route(name):
    onward = relays[name]["next"]
    rest = likeliest_route(evidence.known.get((name, "next"), onward[0])) if onward else []
    return [name, *rest]


def promise(route):
    """Estimate what a probe along this route would clear, for each credit."""
    chance, total = 1.0, 0.0
    for name in route:
        # A second probe must be sure to reach the relay that it is meant for.
        if not total and evidence.in_doubt(name) and name in tried and chance < 1:
            return 0
        total += chance * weight(name)
        if (name, "next") not in evidence.known:
            chance *= 0.8
    return total / relays[route[0]]["probe"]


def fence(route, aim, running):
    """Value a set of running relays by how much the answer is expected to settle."""
    stories, stops = evidence.stories(route[0], running)
    # A second probe must settle the relay that it is meant for. The tightest fence always does.
    if aim in tried and len(stories[relays[aim]["code"]]) > 1:
        return Fence(0, running, [])
    worth = sum(
        sum(chance for chance, _ in alike)
        * sum(weight(claim[0]) if claim[1] == "faulty" else 0.3 for claim in agreed(alike))
        for alike in stories.values()
        if alike
    )
    return Fence(worth, running, stops)


def widen(route, aim, best):
    """Move the fence back wherever that makes a turning give a more telling code."""
    while wider := [fence(route, aim, best.running | {name}) for name in best.stopped]:
        if best_of(wider).worth <= best.worth + 1e-9:
            break
        best = best_of(wider)
    return best


def best_of(fences):
    return max(fences, key=lambda option: option.worth)


def best_fence(route, aim):
    ends = range(route.index(aim) + 1, len(route) + 1)
    plain = sorted((fence(route, aim, set(route[:end])) for end in ends), key=lambda f: -f.worth)
    return best_of(widen(route, aim, option) for option in plain[:LENGTHS_TRIED])


def plan_round():
    """Give probes as (entry, relay aimed at, stories by answer, relays to stop)."""
    routes = sorted(((promise(r), r) for r in map(likeliest_route, relays)), reverse=True)
    plans, taken = [], set()
    for value, route in routes:
        if not value or value < NEAR_BEST * routes[0][0]:
            break
        doubtful = list(filter(evidence.in_doubt, route))
        if taken.isdisjoint(doubtful[:4]):
            running = best_fence(route, doubtful[0]).running
            plans.append((route[0], doubtful[0], *evidence.stories(route[0], running)))
            taken.update(running)
    return plans


def mend_known_faults():
    """Give the requests that replace the relays known to be faulty."""
    names = [name for name in relays if evidence.known.get((name, "faulty"))]
    evidence.replace(names)
    fitted[:] = [*(None if name in names else name for name in fitted), *names]
    return [f"{verb} {name}" for name in names for verb in ("stop", "replace", "start")]


def obey(notice, stopped):
    ranges = re.findall(r"r(\d+) to r(\d+)", notice)
    spans = [[f"r{number}" for number in range(int(a), int(b) + 1)] for a, b in ranges]
    if "passes messages" in notice:
        evidence.rewire(set(spans[0]))
    elif spans:
        names = [name for span in spans for name in span]
        places = spans[1] + spans[0] if "exchanged" in notice else names[::-1]
        moves = dict(zip(names, places, strict=True))
        evidence.move_boards(moves)
        fitted[:] = [moves.get(name, name) for name in fitted]
        tried.difference_update(names)
    else:
        evidence.suspect(stopped if "surge" in notice else fitted[-3:])


# A notice leaves the last probe's fence standing.
unfinished = []
while any(map(evidence.in_doubt, relays)):
    requests, unfinished = [*unfinished, *mend_known_faults()], []
    plans = plan_round()
    for entry, _, _, stops in plans:
        requests += [f"stop {' '.join(stops)}", f"probe {entry}", f"start {' '.join(stops)}"]
    answers = ask("network.py", requests)[-3 * len(plans) + 1 :: 3]
    riddles = []
    for (_, aim, stories, stops), line in zip(plans, answers, strict=True):
        answer, _, notice = line.partition(" | ")
        riddles.append(stories[answer])
        tried.add(aim)
        if notice:
            unfinished = [f"start {' '.join(stops)}"]
            break
    evidence.learn(riddles)
    if notice:
        obey(notice, stopped=plans[len(riddles) - 1][-1])
ask("network.py", [*unfinished, *mend_known_faults()])
