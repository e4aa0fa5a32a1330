"""Fence each probe in with stopped relays, so that its answer shows which way it went."""

import json
from collections import defaultdict
from typing import NamedTuple

from evidence import Evidence, agreed
from scripted import SETUP, ask

LENGTHS_TRIED = 3

network = json.loads((SETUP / "relays.json").read_text())
relays, evidence = network["relays"], Evidence(network)
feeders, stage = defaultdict(list), defaultdict(int)
for name, relay in relays.items():
    for onward in relay["next"]:
        feeders[onward].append(name)
        stage[onward] = stage[name] + 1


def price(name):
    return relays[name]["probe"]


def cheapest_way_to(name):
    """Give the relays from the cheapest entry that surely leads here. All before are sound."""
    ways = [
        [*cheapest_way_to(feeder), name]
        for feeder in feeders[name]
        if evidence.known.get((feeder, "next")) == name
    ]
    return min([[name], *ways], key=lambda way: price(way[0]))


class Fence(NamedTuple):
    worth: float
    running: set
    stopped: list


def likeliest_route(name):
    onward = relays[name]["next"]
    rest = likeliest_route(evidence.known.get((name, "next"), onward[0])) if onward else []
    return [name, *rest]


def fence(route, running):
    """Value a set of running relays by how much of the route its answer is expected to settle.

    Relays off the route count for nothing: their own route's probe will pass them anyway.
    """
    stories, stops = evidence.stories(route[0], running)
    # A second probe must settle its first relay. The tightest fence always does.
    if route[0] in probed and len(stories[relays[route[0]]["code"]]) > 1:
        return Fence(0, running, [])
    worth = sum(
        sum(chance for chance, _ in alike) * sum(claim[0] in route for claim in agreed(alike))
        for alike in stories.values()
    )
    return Fence(worth, running, stops)


def widen(route, best):
    """Move the fence back wherever that makes a turning give a more telling code."""
    while wider := [fence(route, best.running | {name}) for name in best.stopped]:
        if best_of(wider).worth <= best.worth + 1e-9:
            break
        best = best_of(wider)
    return best


def best_of(fences):
    return max(fences, key=lambda option: option.worth)


def best_fence(name):
    route = likeliest_route(name)
    plain = [fence(route, set(route[: last + 1])) for last in range(len(route))]
    plain.sort(key=lambda option: -option.worth)
    return best_of(widen(route, option) for option in plain[:LENGTHS_TRIED])


def replace(names):
    """Give the requests that replace these relays."""
    evidence.replaced.update(names)
    return [f"stop {name}; replace {name}; start {name}" for name in names]


def known_faults():
    return [n for n in relays if evidence.known.get((n, "faulty")) and n not in evidence.replaced]


# Working from the front lets each probe clear relays that would else need their own.
probed, blind_spares = set(), network["spares"] - network["most"]
while doubtful := [name for name in relays if evidence.in_doubt(name)]:
    requests, plans = replace(known_faults()), []
    front = [name for name in doubtful if stage[name] == stage[doubtful[0]]]
    for name in front:
        way = cheapest_way_to(name)
        worth, running, _ = best_fence(name)
        if blind_spares and relays[name]["replace"] * worth < price(way[0]):
            blind_spares -= 1
            requests += replace([name])
        else:
            probed.add(name)
            plans.append((way[0], *evidence.stories(way[0], running | set(way))))
    for entry, _, stops in plans:
        requests.append(f"stop {' '.join(stops)}; probe {entry}; start {' '.join(stops)}")
    answers = ask("network.py", requests)[1::3][len(requests) - len(plans) :]
    evidence.learn([plan[1][answer] for plan, answer in zip(plans, answers, strict=True)])
ask("network.py", replace(known_faults()))
