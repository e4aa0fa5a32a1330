"""Fence each probe in with stopped relays, so that its answer shows which way it went."""

import json
from collections import defaultdict

from evidence import Evidence, agreed
from scripted import SETUP, ask

LONGEST_PLAN = 16
BRANCHES_TRIED = 3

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


def worth(stories):
    """Give the number of relays that the answer is expected to settle."""
    return sum(
        sum(chance for chance, _ in alike) * sum(claim[1] == "faulty" for claim in agreed(alike))
        for alike in stories.values()
    )


def widen_fence(name):
    """Let one relay after another run, and keep the set whose answer says the most."""
    running, plans = {name}, []
    stories, stops = evidence.stories(name, running)
    plans.append((worth(stories), running))
    while stops and len(running) < LONGEST_PLAN:
        options = []
        for other in sorted(stops, key=stops.get, reverse=True)[:BRANCHES_TRIED]:
            stories, beyond = evidence.stories(name, running | {other})
            options.append((worth(stories), running | {other}, beyond))
        value, running, stops = max(options, key=lambda option: option[0])
        plans.append((value, running))
    return max(plans, key=lambda plan: plan[0])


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
        # A relay's code differs from its neighbours', so a second, tight fence is decisive.
        value, running = (1, {name}) if name in probed else widen_fence(name)
        if blind_spares and relays[name]["replace"] * value < price(way[0]):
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
