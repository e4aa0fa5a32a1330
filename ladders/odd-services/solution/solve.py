"""Let the mirrors that drop repeats reveal the outages, and count rows in the others.

A mirror that drops repeats can be sent the whole journal. Its latest arrivals are then just what
it had lost. Each round is planned afresh from what is known, as a notice may cut any round short.
An action is a request and the function that takes in its answer.
"""

import json
import re
from collections import Counter, defaultdict
from itertools import groupby
from types import SimpleNamespace

from mirror import Mirror
from scripted import SETUP, ask

rules = json.loads((SETUP / "mirrors.json").read_text())
LAST = rules["entries"]
# The first three test entries are kept for pushing real ones into a stale listing.
MOST_LAG = 3
# A guess that an outage hits more mirrors than it spares. It only chooses which page comes first.
ODDS = 2


def numbers(answer):
    return [int(word) for word in answer.split() if word.isdigit()]


def sending(mirror, runs):
    return f"send {mirror.name} " + " ".join(f"{run[0]}-{run[-1]}" for run in runs if run)


def read(mirror, page):
    return f"page {mirror.name} {page}", lambda entries: mirror.note(page, entries)


def mend(mirror, runs, news=None):
    def take_in(_):
        mirror.mended, mirror.purged, mirror.news = True, 0, news

    return sending(mirror, [range(1, mirror.purged + 1), *runs]), take_in


def learn_habits(samples):
    """Read the first page, then send each of many test entries twice and look among them."""
    tests, requests = range(LAST + MOST_LAG + 1, LAST + rules["margin"] + 30), []
    answers = ask("mirrors.py", [f"page {mirror.name} 1" for mirror in samples])
    for mirror, first in zip(samples, map(numbers, answers), strict=True):
        habits = mirror.habits
        habits.size, habits.newest_first = len(first), first[0] > first[1]
        habits.lag = LAST - first[0] if habits.newest_first else MOST_LAG
        page = 1 if habits.newest_first else LAST // habits.size + 2
        doubled = [[test] for test in tests for _ in range(2)]
        requests += [sending(mirror, doubled), f"page {mirror.name} {page}"]
    for mirror, shown in zip(samples, map(numbers, ask("mirrors.py", requests)[1::2]), strict=True):
        mirror.habits.drops_repeats = len(set(shown)) == len(shown)
        mirror.tests = len(tests) * (1 if mirror.habits.drops_repeats else 2)


def read_back(mirror, outages):
    """Read the next of a mended mirror's latest arrivals, until one is no news."""
    habits, depth = mirror.habits, len(mirror.news)
    row = depth if habits.newest_first else LAST + mirror.tests - mirror.purged - depth - 1
    page, place = divmod(row, habits.size)

    def take_in(shown):
        for entry in shown[place:] if habits.newest_first else shown[place::-1]:
            if not rules["margin"] < entry < LAST or any(entry in known for known in outages):
                for _, run in groupby(enumerate(mirror.news), sum):
                    entries = [entry for _, entry in run]
                    outages.append(range(entries[-1], entries[0] + 1))
                mirror.news = None
                return
            mirror.news.append(entry)

    return f"page {mirror.name} {page + 1}", take_in


def hunt(mirrors, outages):
    """Halve stretches while outages are unknown, first those that known ones can't explain."""
    unsure = {}
    for mirror in mirrors:
        for stretch in mirror.stretches():
            if len(stretch.entries) > stretch.lost:
                unsure.setdefault(mirror, []).append(stretch)
            elif stretch.entries not in outages:
                outages.append(stretch.entries)
    if len(outages) == rules["outages"] or not unsure:
        return []
    for mirror, stretches in unsure.items():
        if odd := [stretch for stretch in stretches if not stretch.readings(outages)]:
            return [read(mirror, halve(mirror, stretch)) for stretch in odd]
    # A new outage may be posing as known ones. Splitting those apart shows it up.
    most = max(len(s.inside(outages)) for stretches in unsure.values() for s in stretches)
    for mirror, stretches in unsure.items():
        if widest := [stretch for stretch in stretches if len(stretch.inside(outages)) == most]:
            return [read(mirror, split(mirror, stretch, outages)) for stretch in widest]


def halve(mirror, stretch):
    middle = stretch.entries[len(stretch.entries) // 2]
    return mirror.page_near(stretch, middle, stretch.lost // 2)


def split(mirror, stretch, outages):
    """Give the page, at a known outage, that best tells the stretch's readings apart."""
    readings, options = stretch.readings(outages), []
    near = sorted(stretch.inside(outages), key=min)
    for index, outage in enumerate(near):
        groups = Counter()
        for some in readings:
            below = sum(len(other) for other in some if other[0] < outage[0])
            groups[below, outage in some] += ODDS ** len(some)
        (below, _), _ = groups.most_common(1)[0]
        evenness = sum(weight**2 for weight in groups.values()), abs(2 * index + 1 - len(near))
        options.append((evenness, mirror.page_near(stretch, outage[0], below)))
    return min(options)[1]


def settle(mirror, outages):
    """Read until only one set of outages fits, and send it."""
    if unsure := [s for s in mirror.stretches() if len(s.readings(outages)) > 1]:
        return [read(mirror, split(mirror, stretch, outages)) for stretch in unsure]
    return [mend(mirror, [outage for s in mirror.stretches() for outage in s.readings(outages)[0]])]


def plan(mirrors, outages):
    """Give a region's next actions. Its mirrors are in order of price."""
    if reading := [mirror for mirror in mirrors if mirror.news is not None]:
        return [read_back(reading[0], outages)]
    dropping = [m for m in mirrors if not m.mended and m.habits.drops_repeats]
    strict = [m for m in mirrors if not m.mended and not m.habits.drops_repeats]
    counts = [read(mirror, mirror.far_page()) for mirror in strict if not mirror.seen]
    if dropping and strict and len(outages) < rules["outages"]:
        rows = 1 + (rules["outages"] - len(outages)) * rules["longest"] / 2
        mirror = min(dropping, key=lambda m: m.price * (0.5 + rows / m.habits.size))
        # The known outages go first, and test entries push the rest into the listing.
        runs = [*outages, range(1, LAST + 1 + mirror.habits.lag)]
        return [mend(mirror, runs, news=[]), *counts]
    actions = counts or hunt(strict, outages) or [a for m in strict for a in settle(m, outages)]
    return actions or [
        mend(mirror, [] if mirror.mended else [range(1, LAST + 1)])
        for mirror in mirrors
        if mirror.purged or not mirror.mended
    ]


def obey(notice):
    number, *figures = map(int, re.findall(r"\b\d+", notice))
    before[number] = {product: its.drops_repeats for product, its in habits.items()}
    for product in re.findall(r"\bp\d+", notice):
        if "the opposite" in notice:
            habits[product].drops_repeats ^= True
        elif "as they did" in notice:
            habits[product].drops_repeats = before[figures[0]][product]
        elif "have pages" in notice:
            habits[product].size = figures[0]
        for mirror in by_product[product]:
            if "restored" in notice:
                mirror.restore()
            elif "just lost" in notice:
                mirror.purged = max(mirror.purged, figures[1])


habits, before = defaultdict(SimpleNamespace), {}
regions, by_product, outages = defaultdict(list), defaultdict(list), defaultdict(list)
for name, facts in sorted(rules["mirrors"].items(), key=lambda item: item[1]["price"]):
    mirror = Mirror(name, facts["price"], habits[facts["product"]], rules)
    by_product[facts["product"]].append(mirror)
    regions[facts["region"]].append(mirror)
learn_habits([mirrors[0] for mirrors in by_product.values()])
while actions := [a for region, mirrors in regions.items() for a in plan(mirrors, outages[region])]:
    answers = ask("mirrors.py", [request for request, _ in actions])
    for (_, take_in), line in zip(actions, answers, strict=True):
        answer, _, notice = line.partition(" | ")
        take_in(numbers(answer))
        if notice:
            obey(notice)
            break
