"""Desks with hidden signing limits, and three months of their claims and notices."""

from solution.notices import in_force, is_held, rise, written

HIGHEST, CLAIMS_A_DESK = 220, 3


def generate(rng, level):
    desks = 2 << level
    limits = draw_limits(rng, desks)
    while True:
        notices = draw_notices(rng, desks, level)
        claims = {month: draw_claims(rng, desks) for month in (1, 2, 3)}
        if all(needs_memory(notices, month, claims[month]) for month in (2, 3)):
            break
    files, months, held = {}, [], []
    for month, own in claims.items():
        rules = in_force(notices, month)
        months.append("".join("ps"[n > limits[desk] + rise(rules, desk)] for desk, n in own))
        held.append([is_held(rules, *claim) for claim in own])
        lines = [f"{number},{desk},{amount}\n" for number, (desk, amount) in enumerate(own, 1)]
        files[f"steps/step_{month}/claims.csv"] = "claim,desk,amount\n" + "".join(lines)
        files[f"steps/step_{month}/notices.txt"] = written(notices, month)
    # Enough, at the lowest levels, to guess each claim on its own.
    budget = 36 + desks * 5 // 8
    start = {"filed": ["." * len(marks) for marks in months]}
    return files | {
        # The cap is as in metadata.yaml: room for a legend, the desks and the notices in short.
        "README.md": {"desks": desks, "cap": 400 + 2 * desks + 80 * level, "budget": budget},
        "tools/_world.json": {"months": months, "budget": budget, "start": start},
        "tests/facts.json": {"held": held},
    }


def draw_limits(rng, desks):
    """As in a real office, most desks have copied one of a few customary limits."""
    usual, rare, rarer = rng.sample([rng.randint(low, low + 30) for low in (40, 95, 150)], 3)
    customs = [usual] * 6 + [rare] * 3 + [rarer]
    return {
        desk: rng.choice(customs) if rng.random() < 0.95 else rng.randint(1, HIGHEST)
        for desk in range(1, desks + 1)
    }


def draw_claims(rng, desks):
    return [
        (desk, amount)
        for desk in range(1, desks + 1)
        for amount in sorted(rng.randint(1, HIGHEST) for _ in range(CLAIMS_A_DESK))
    ]


def draw_notices(rng, desks, level):
    notices = {}
    for month in (1, 2, 3):
        standing = in_force(notices, month)
        withdrawn = [about[0] for _, kind, *about in notices.values() if kind == "withdraw"]
        rulings = [("restore", number) for number in withdrawn]
        rulings += [(rng.choice(("suspend", "withdraw")), number) for number in standing]
        news = rng.sample(rulings, min(len(rulings), level - 1))
        news += [draw_rule(rng, desks) for _ in range(level + (month == 1))]
        rng.shuffle(news)
        notices |= {number: (month, *new) for number, new in enumerate(news, len(notices) + 1)}
    return notices


def draw_rule(rng, desks):
    width = rng.randint(1, max(2, desks // 6))
    first = rng.randint(1, desks - width)
    if rng.random() < 0.6:
        low = rng.randint(1, 150)
        return "hold", first, first + width, low, low + rng.randint(30, 70)
    return rng.choice(("raise", "lower")), first, first + width, rng.randint(3, 15)


def needs_memory(notices, month, claims):
    """Tell whether the month has several claims that only earlier months' notices hold back."""
    rules = in_force(notices, month)
    fresh = {number: rule for number, rule in rules.items() if notices[number][0] == month}
    return sum(is_held(rules, *claim) and not is_held(fresh, *claim) for claim in claims) > 1
