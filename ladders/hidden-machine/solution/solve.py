"""Learn only the wiring that matters, and make the rest keep still.

Every turn moves every knob, if only by a whole revolution. All pawls then strike each time, so a
counter just drifts at a steady rate, and no pawl has to be found. Knobs that work no drive go
back to where they began, so their side gears need not be found either. The few counters that
another's drive disturbs are found by aiming some at their targets and counting the hits.
"""

import json
import random
from collections import defaultdict
from graphlib import TopologicalSorter

from scripted import SETUP, ask

SIZE = 1_000_000
# Far enough apart that no drift makes one knob's mark look like another's.
MARK = 50_000

counters = json.loads((SETUP / "machine.json").read_text())
knobs = [knob for counter in counters.values() for knob in counter["knobs"]]
rng = random.Random(0)
history = [{}]
drives, drifts, gears = {}, {}, {name: {} for name in counters}
# For each counter, the knobs' positions at a reading, and what its side gear must have added.
readings = defaultdict(list)


def move_to(positions):
    """Give the request that takes these knobs to their positions, and the others back to 0."""
    moves = ((knob, positions.get(knob, 0) - history[-1].get(knob, 0)) for knob in knobs)
    request = "turn " + " ".join(f"{knob}={notches or SIZE}" for knob, notches in moves)
    history.append(positions)
    return request


def find_drives():
    """Nothing in a bay disturbs that bay, so one reading shows a counter's drive and its drift."""
    bays, requests = defaultdict(list), []
    for name, counter in counters.items():
        bays[counter["bay"]].append(name)
    for names in bays.values():
        marks = {k: MARK * n for name in names for n, k in enumerate(counters[name]["knobs"], 1)}
        requests += [move_to(marks), *(f"read {name}" for name in names)]
    values = (int(answer) for answer in ask("machine.py", requests) if answer.isdigit())
    for turns, names in enumerate(bays.values(), 1):
        for name in names:
            mark, drifted = divmod((next(values) - counters[name]["start"]) % SIZE, MARK)
            sign, place = (1, mark) if mark * MARK < SIZE // 2 else (-1, SIZE // MARK - mark)
            drives[name] = counters[name]["knobs"][place - 1], sign
            drifts[name] = drifted // turns


def explain(name):
    """Give a counter's ratio by driving knob, if it has one, or None while that is in doubt."""
    if not any(added for _, added in readings[name]):
        return {}
    fits = [
        {knob: ratio}
        for other, (knob, _) in drives.items()
        for ratio in (-2, -1, 1, 2)
        if other != name and all(ratio * at[knob] % SIZE == added for at, added in readings[name])
    ]
    return fits[0] if len(fits) == 1 else None


def note(name, value):
    knob, sign = drives[name]
    alone = at_rest(name, len(history) - 1) + sign * history[-1][knob]
    readings[name].append((history[-1], (int(value) - alone) % SIZE))
    gears[name] = explain(name)


def aim(names):
    """Give a turn that puts these counters on target unless they are geared, and the rest off."""
    positions = {}
    for name, (knob, sign) in drives.items():
        miss = 0 if name in names else rng.randrange(1, SIZE)
        lacking = counters[name]["target"] + miss - at_rest(name, len(history))
        positions[knob] = sign * lacking % SIZE
    return move_to(positions)


def count_geared(groups):
    answers = ask("machine.py", [aim(group) for group in groups])
    return [len(g) - int(answer.split()[0]) for g, answer in zip(groups, answers, strict=True)]


def find_suspects():
    """Halve groups by counting, down to those in which reading is cheaper."""
    names = list(counters)
    groups, small = [(names, *count_geared([names]))], []
    while groups:
        small += [(group, count) for group, count in groups if len(group) < 4 * count]
        large = [(group, count) for group, count in groups if 0 < 4 * count <= len(group)]
        halves, groups = [group[: len(group) // 2] for group, _ in large], []
        for (group, count), half, found in zip(large, halves, count_geared(halves), strict=True):
            groups += [(half, found), (group[len(half) :], count - found)]
    return small


def read_suspects(groups):
    """Read each group's counters until all its geared ones have shown themselves."""
    while groups := [(group, count) for group, count in groups if group and count]:
        names = [group[0] for group, _ in groups]
        for name, value in zip(names, ask("machine.py", [f"read {n}" for n in names]), strict=True):
            note(name, value)
        groups = [(group[1:], count - (gears[group[0]] != {})) for group, count in groups]


def read_again(names):
    """Put the driving knobs anywhere, and read these counters until each is explained."""
    while names:
        answers = ask("machine.py", [aim([]), *(f"read {name}" for name in names)])
        for name, value in zip(names, answers[1:], strict=True):
            note(name, value)
        names = [name for name in names if gears[name] is None]


def at_rest(name, turns):
    return counters[name]["start"] + turns * drifts[name]


def set_counters():
    """Make the one turn that should meet every target, and say whether it did."""
    owners = {knob: name for name, (knob, _) in drives.items()}
    upstream = {name: [owners[knob] for knob in gears[name]] for name in counters}
    positions = {}
    for name in TopologicalSorter(upstream).static_order():
        knob, sign = drives[name]
        geared = sum(ratio * positions[other] for other, ratio in gears[name].items())
        lacking = counters[name]["target"] - at_rest(name, len(history)) - geared
        positions[knob] = sign * lacking % SIZE
    return ask("machine.py", [move_to(positions)]) == [f"{len(counters)} on target"]


find_drives()
read_suspects(find_suspects())
read_again([name for name in counters if gears[name] is None])
# Once in thousands of machines, a geared counter hits its target by chance and is overlooked.
while not set_counters():
    read_again(list(counters))
