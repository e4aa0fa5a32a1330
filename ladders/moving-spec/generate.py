"""Machines that descend from each other's designs, and three releases of tickets."""

import itertools
import re
from pathlib import Path

from solution.spec import replay

TICKETS = (2, 3, 4, 6, 10, 16, 28, 48)
# Each kind's weight, the first level and release that have it, and its words.
KINDS = (
    (6, 1, 1, "{part} now costs {price}."),
    (4, 1, 1, "Charge {amount} more for machines with {one} and {word} {two}."),
    (2, 1, 1, "The surcharge of {active} is now {amount}."),
    (2, 2, 1, "Withdraw the surcharge of {active}."),
    (2, 2, 2, "Raise the price of {part} by {amount} percent, rounding down."),
    (
        2,
        3,
        1,
        "In the surcharge of {active}, having {extra} now meets the condition of having {first}.",
    ),
    (2, 3, 2, "{part} goes back to what it cost just before {past}."),
    (2, 4, 2, "Swap the prices of {part} and {other}."),
    (2, 4, 2, "Bring back the surcharge of {withdrawn}, as it stood when it was last withdrawn."),
    (
        2,
        5,
        1,
        "For this release only, whatever else happens to it, waive the surcharge of {active}.",
    ),
    (2, 5, 2, "At the start of the next release, before its tickets, set {part} to {price}."),
    (
        2,
        6,
        2,
        "Tie {free} to {other}: from now on it always costs {amount} more than {other} does.",
    ),
    (1, 6, 3, "Untie {tied}: it keeps the price that it has now."),
    (2, 7, 3, "The surcharge of {active} no longer covers any machine that has {extra}."),
    (3, 7, 2, "{mistake} was sent in error: work everything out again as if it had said nothing."),
)


def generate(rng, level):
    count, per_release = 2 ** (level + 1), TICKETS[level - 1]
    parts = [f"p{number}" for number in range(1, 5 + count // 3)]
    parts_file = "part,price\n" + "".join(f"{part},{rng.randint(100, 999)}\n" for part in parts)
    machines_file = "".join(
        f"m{number}: {' '.join(part for part in parts if part in design)}\n"
        for number, design in enumerate(draw_designs(rng, parts, count), 1)
    )
    while True:
        releases, prices = draw_releases(rng, parts_file, machines_file, level)
        if prices[0] != prices[1] != prices[2]:
            break

    limits = {"size": 24 + 8 * count, "budget": 40 + 6 * per_release}
    files = {
        "README.md": limits | {"products": count, "tickets": per_release},
        "steps/step_1/parts.csv": parts_file,
        "steps/step_1/machines.txt": machines_file,
        "tests/facts.json": limits | {"prices": prices},
    }
    for step, tickets in enumerate(releases, 1):
        files[f"steps/step_{step}/tickets.txt"] = "\n".join(tickets) + "\n"
        files[f"steps/step_{step}/language.py"] = Path("tests/language.py").read_text()
    return files


def draw_designs(rng, parts, count):
    """Again and again, a design is replaced by two variants of it. Only the last are on sale."""
    designs = [set(rng.sample(parts, len(parts) // 2))]
    while len(designs) < count:
        old = designs.pop(rng.randrange(len(designs)))
        designs += [old ^ set(rng.sample(parts, rng.randint(1, 3))) or old for _ in range(2)]
    rng.shuffle(designs)
    return designs


def draw_releases(rng, parts_file, machines_file, level):
    """Give each release's lines, and the prices after it."""
    releases, prices, lines, numbers = [], [], [], itertools.count(1)
    for release in (1, 2, 3):
        start = len(lines)
        lines.append(f"Release {release}")
        kinds = [
            (text, n) for n, lowest, first, text in KINDS if level >= lowest and release >= first
        ]
        for number in itertools.islice(numbers, TICKETS[level - 1]):
            spec = replay(parts_file, machines_file, lines)
            lines.append(f"T{number}: {draw_ticket(rng, dict(kinds), spec, lines)}")
        releases.append(lines[start:])
        prices.append(replay(parts_file, machines_file, lines).prices())
    return releases, prices


def draw_ticket(rng, kinds, spec, lines):
    """Fill in a kind of ticket so that it has one reading. A tied part is never set directly."""
    loose = [part for part in spec.parts if part not in spec.ties]
    history = {line.partition(":")[0]: line for line in lines if line.startswith("T")}
    # Tickets come back to the same parts, so that they bear on each other.
    touched = [word for word in re.findall(r"p\d+", " ".join(lines[-40:])) if word in loose]
    part = rng.choice(touched if touched and rng.random() < 0.6 else loose)
    one, two = rng.sample(spec.parts, 2)
    pools = {
        "other": [other for other in loose if other != part],
        "free": [part] * (part not in [*spec.coming, *(lead for lead, _ in spec.ties.values())]),
        "tied": list(spec.ties),
        "active": [name for name in spec.surcharges if name not in spec.withdrawn],
        "withdrawn": sorted(spec.withdrawn),
        "past": [name for name, line in history.items() if f"{part} " in line],
        "mistake": [
            name
            for name, line in history.items()
            if re.search("now costs|percent|Swap|is now", line)
            and f"{name} was" not in "".join(lines)
        ],
    }
    words = {key: rng.choice(pool) for key, pool in pools.items() if pool}
    words |= {"part": part, "one": one, "two": two, "word": rng.choice(["with", "without"])}
    words |= {"price": rng.randint(100, 999), "amount": rng.randint(10, 99)}
    if rule := spec.surcharges.get(words.get("active")):
        extras = [p for p in spec.parts if p not in (*rule.any_of, rule.other, *rule.exempt)]
        words |= {"first": rule.any_of[0], "extra": rng.choice(extras)} if extras else {}
    usable = [text for text in kinds if words.keys() >= set(re.findall(r"{(\w+)}", text))]
    if part in spec.coming:
        usable = [text for text in usable if "next release" not in text]
    return rng.choices(usable, [kinds[text] for text in usable])[0].format(**words)
