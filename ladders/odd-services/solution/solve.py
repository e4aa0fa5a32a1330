"""Let the mirrors that drop repeats reveal the outages, and count rows in the others.

A mirror that drops repeats can be sent the whole journal. Its latest arrivals are then just what
it had lost. Each piece of work is a generator that yields requests and gets their answers, so
that all products, and then all regions, share the calls of the tool.
"""

import json
from collections import Counter, defaultdict
from itertools import groupby
from types import SimpleNamespace

from mirror import Mirror
from scripted import SETUP, ask

rules = json.loads((SETUP / "mirrors.json").read_text())
LAST = rules["entries"]
# The first three test entries are kept for pushing real ones into a stale listing.
MOST_LAG = 3


def together(works):
    answers = dict.fromkeys(works)
    while answers:
        wanted = {}
        for work, given in answers.items():
            if requests := next_requests(work, given):
                wanted[work] = requests
        lines = iter(ask("mirrors.py", [r for requests in wanted.values() for r in requests]))
        answers = {work: [next(lines) for _ in requests] for work, requests in wanted.items()}


def next_requests(work, answers):
    try:
        return work.send(answers)
    except StopIteration:
        return None


def numbers(answer):
    return [int(word) for word in answer.split() if word.isdigit()]


def send(mirror, runs):
    return f"send {mirror.name} " + " ".join(f"{run[0]}-{run[-1]}" for run in runs if run)


def read(mirror, pages):
    answers = yield [f"page {mirror.name} {page}" for page in pages]
    for page, answer in zip(pages, answers, strict=True):
        mirror.note(page, numbers(answer))


def learn_habits(mirror):
    """Read the first page, then send each of many test entries twice and look among them."""
    habits = mirror.habits
    first = numbers((yield [f"page {mirror.name} 1"])[0])
    habits.size, habits.newest_first = len(first), first[0] > first[1]
    habits.lag = LAST - first[0] if habits.newest_first else MOST_LAG
    tests = range(LAST + MOST_LAG + 1, LAST + rules["margin"] + 30)
    page = 1 if habits.newest_first else LAST // habits.size + 2
    doubled = [[test] for test in tests for _ in range(2)]
    shown = numbers((yield [send(mirror, doubled), f"page {mirror.name} {page}"])[1])
    habits.drops_repeats = len(set(shown)) == len(shown)
    mirror.tests = len(tests) * (1 if habits.drops_repeats else 2)


def harvest(mirror, outages):
    """Send the known outages and then everything. Read back from the end while it is news."""
    habits = mirror.habits
    push = range(LAST + 1, LAST + 1 + habits.lag)
    requests = [send(mirror, [*outages, range(1, LAST + 1), push])]
    page = 1 if habits.newest_first else (LAST + mirror.tests - 1) // habits.size + 1
    known, latest = {entry for outage in outages for entry in outage}, []
    while True:
        shown = numbers((yield [*requests, f"page {mirror.name} {page}"])[-1])
        for entry in shown if habits.newest_first else reversed(shown):
            if entry in push:
                continue
            if entry >= LAST or entry in known:
                for _, run in groupby(enumerate(latest), lambda pair: sum(pair)):
                    entries = [entry for _, entry in run]
                    outages.append(range(entries[-1], entries[0] + 1))
                return
            latest.append(entry)
        requests, page = [], page + (1 if habits.newest_first else -1)


def hunt(mirrors, outages):
    """Halve stretches until all outages are known, first those that known ones can't explain."""
    while True:
        unsure = {}
        for mirror in mirrors:
            for stretch in mirror.stretches():
                if len(stretch.entries) > stretch.lost:
                    unsure.setdefault(mirror, []).append(stretch)
                elif stretch.entries not in outages:
                    outages.append(stretch.entries)
        if len(outages) == rules["outages"]:
            return
        for mirror, stretches in unsure.items():
            if odd := [stretch for stretch in stretches if not stretch.readings(outages)]:
                yield from read(mirror, [halve(mirror, stretch) for stretch in odd])
                break
        else:
            # A new outage is posing as known ones. Splitting those apart shows it up.
            mirror = min(unsure, key=lambda m: (coarseness(unsure[m], outages), m.price))
            most = max(len(stretch.inside(outages)) for stretch in unsure[mirror])
            widest = [s for s in unsure[mirror] if len(s.inside(outages)) == most]
            yield from read(mirror, [split(mirror, stretch, outages) for stretch in widest])


def coarseness(stretches, outages):
    """Rank first the mirror in which a new outage could hide in the most ways."""
    return -max(len(stretch.inside(outages)) for stretch in stretches)


def halve(mirror, stretch):
    middle = stretch.entries[len(stretch.entries) // 2]
    return mirror.page_near(stretch, middle, stretch.lost // 2)


def split(mirror, stretch, outages):
    """Give the page, at a known outage, that best tells the stretch's readings apart."""
    readings, options = stretch.readings(outages), []
    odds = rules["chance"] / (1 - rules["chance"])
    near = sorted(stretch.inside(outages), key=min)
    for index, outage in enumerate(near):
        groups = Counter()
        for some in readings:
            below = sum(len(other) for other in some if other[0] < outage[0])
            groups[below, outage in some] += odds ** len(some)
        (below, _), _ = groups.most_common(1)[0]
        evenness = sum(weight**2 for weight in groups.values()), abs(2 * index + 1 - len(near))
        options.append((evenness, mirror.page_near(stretch, outage[0], below)))
    return min(options)[1]


def settle(mirror, outages):
    """Read until only one set of outages fits, and send it."""
    while unsure := [s for s in mirror.stretches() if len(s.readings(outages)) > 1]:
        yield from read(mirror, [split(mirror, stretch, outages) for stretch in unsure])
    if lost := [outage for s in mirror.stretches() for outage in s.readings(outages)[0]]:
        yield [send(mirror, lost)]


def survey(mirrors, outages):
    """Find a region's outages, and mend its mirrors that drop repeats."""
    strict = [mirror for mirror in mirrors if not mirror.habits.drops_repeats]
    # The first harvest is the long one, of some twenty entries.
    for mirror in sorted(mirrors, key=lambda m: m.price * (1 + 20 / m.habits.size)):
        if mirror in strict:
            yield from read(mirror, [mirror.far_page()])
        elif len(outages) < rules["outages"]:
            yield from harvest(mirror, outages)
        else:
            yield [send(mirror, outages)]
    yield from hunt(strict, outages)


habits, cheapest = defaultdict(SimpleNamespace), {}
regions, outages = defaultdict(list), defaultdict(list)
for name, facts in sorted(rules["mirrors"].items(), key=lambda item: item[1]["price"]):
    mirror = Mirror(name, facts["price"], habits[facts["product"]], rules)
    cheapest.setdefault(facts["product"], mirror)
    regions[facts["region"]].append(mirror)
together(map(learn_habits, cheapest.values()))
together(survey(mirrors, outages[region]) for region, mirrors in regions.items())
together(
    settle(mirror, outages[region])
    for region, mirrors in regions.items()
    for mirror in mirrors
    if not mirror.habits.drops_repeats
)
