"""Machines that descend from each other's designs, and three releases of tickets."""

from pathlib import Path

from solution.spec import Spec

TICKETS = (2, 3, 4, 6, 10, 16, 28, 48)
SHARES = {"price": 45, "charge": 20, "amend": 20, "widen": 5, "withdraw": 10}


def generate(rng, level):
    count, per_release = 2 ** (level + 1), TICKETS[level - 1]
    parts = [f"p{number}" for number in range(1, 5 + count // 3)]
    volatility = {part: rng.choice([1, 1, 1, 4, 16]) for part in parts}
    rows = [f"{part},{rng.randint(100, 999)},{volatility[part]}\n" for part in parts]
    parts_file = "part,price,volatility\n" + "".join(rows)
    machines_file = "".join(
        f"m{number}: {' '.join(part for part in parts if part in design)}\n"
        for number, design in enumerate(draw_designs(rng, parts, count), 1)
    )
    while True:
        releases, prices = draw_releases(rng, Spec(parts_file, machines_file), per_release)
        if prices[0] != prices[1] != prices[2]:
            break

    limits = {"size": 12 + 6 * count, "budget": 60 + count * 3 // 2}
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


def draw_releases(rng, spec, per_release):
    """Give each release's tickets, and the prices after it."""
    releases, prices = [], []
    for first in range(1, 3 * per_release, per_release):
        releases.append([])
        for number in range(first, first + per_release):
            ticket = f"T{number}: {draw_ticket(rng, spec)}"
            spec.apply(ticket)
            releases[-1].append(ticket)
        prices.append(spec.prices())
    return releases, prices


def draw_ticket(rng, spec):
    (kind,) = rng.choices(list(SHARES), list(SHARES.values()))
    parts, amount = list(spec.volatility), rng.randint(10, 99)
    if kind == "price":
        (part,) = rng.choices(parts, list(spec.volatility.values()))
        return f"{part} now costs {rng.randint(100, 999)}."
    if kind == "charge" or not spec.surcharges:
        first, second = rng.sample(parts, 2)
        word = rng.choice(["with", "without"])
        return f"Charge {amount} more for machines with {first} and {word} {second}."
    name = rng.choice(list(spec.surcharges))
    if kind == "amend":
        return f"The surcharge of {name} is now {amount}."
    if kind == "widen":
        first = spec.surcharges[name].any_of[0]
        other = rng.choice([part for part in parts if part != first])
        return f"The surcharge of {name} now takes {other} as well as {first}."
    return f"Withdraw the surcharge of {name}."
