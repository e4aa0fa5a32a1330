"""Three months of a ledger, the bank's notices, and a statement as damaged as they allow."""

from solution import notices as bank
from solution.notices import Notice

ACCOUNTS = (4, 6, 10, 20, 40, 60, 80, 100)
REGION = (4, 4, 8, 8, 16, 16, 16, 16)
# How many further promises each month brings, for each region.
NEW_PROMISES = {1: 1, 2: 2, 3: 0}
# As in metadata.yaml. They cover the reference even if no notice after the first terms helps.
CAPS = (700, 800, 900, 1000, 1100, 1500, 2500, 4800)


def generate(rng, level):
    count, size, accounts = 2 << level, REGION[level - 1], ACCOUNTS[level - 1]
    regions = {n + 1: range(n * size + 1, (n + 1) * size + 1) for n in range(count // size)}
    notices = draw_notices(rng, regions, accounts, level)
    final = bank.firm(notices, 3)
    names = [(b, a) for b in range(1, count + 1) for a in range(1, accounts + 1)]
    balances = {name: rng.randrange(200_000, 900_000) for name in names}
    files, lines = {}, [f"open B{b}-{a} {balance}\n" for (b, a), balance in balances.items()]
    for month in (1, 2, 3):
        signs = {branch: bank.sign(final, month, branch) for branch in range(1, count + 1)}
        for b, a in rng.sample(names, len(names) // 4):
            amount = rng.choice((1, -1)) * rng.randint(1, 9999)
            balances[b, a] += signs[b] * amount
            lines.append(f"post B{b}-{a} {amount:+}\n")
        files[f"steps/step_{month}/journal.txt"] = "".join(lines)
        seen = [notice for notice in notices if notice.month <= month]
        files[f"steps/step_{month}/notices.txt"] = bank.written(seen)
        lines = []

    fees = {branch: bank.charged(final, branch) for branch in range(1, count + 1)}
    balances = {(b, a): balance - fees[b] for (b, a), balance in balances.items()}
    totals = {f"B{b}": sum(balances[b, a + 1] for a in range(accounts)) for b in fees}
    right, damaged = {f"B{b}-{a}": balance for (b, a), balance in balances.items()}, {}
    for name, short in draw_damage(rng, final, regions, accounts):
        damaged[name] = right[name] - short if short else f"{right[name] // 100}??"
    shape = {"branches": count, "region": size, "accounts": accounts, "cap": CAPS[level - 1]}
    return files | {
        "README.md": shape,
        "steps/step_3/statement.csv": table("account,balance", right | damaged),
        "steps/step_3/totals.csv": table("branch,total", totals),
        "tests/facts.json": {"balances": right, "damaged": list(damaged)},
    }


def draw_notices(rng, regions, accounts, level):
    notices, scales, count = [], {}, 2 << level
    for region, branches in regions.items():
        most = rng.randint(len(branches) // 4, len(branches) // 2)
        # The fewer branches can be damaged, the worse each can be, so par varies little.
        scale = max(2, accounts * len(branches) * 3 // 32 // most)
        scales[region] = most, scale, rng.choice((1, 2, 3, 5))
        notices.append(Notice(1, "branches", (most, region)))
        for kind, *figure in first_terms(rng, region, *scales[region][1:]):
            notices.append(Notice(1, kind, (branches[0], branches[-1], *figure)))
    others = rng.sample(list(regions)[1:], len(regions) - 1)
    while len(others) > max(2, len(regions) // 4):
        kind, size = rng.choice((("either", 2), ("one of", 3)))
        notices.append(Notice(1, kind, tuple(sorted(others.pop() for _ in range(size)))))

    for month in (1, 2, 3):
        for number, notice in enumerate(list(notices), 1):
            ruled = (number,) in bank.figures_of(notices, "confirm", "withdraw")
            if notice.provisional and not ruled and (month == 3 or rng.random() < 0.6):
                notices.append(Notice(month, rng.choice(("confirm", "withdraw")), (number,)))
        for _ in range(NEW_PROMISES[month] * len(regions)):
            region = rng.choice(list(regions))
            promise = tighter(rng, region, regions[region], *scales[region])
            notices.append(Notice(month, *promise, level > 1 and rng.random() < 0.35))
        for _ in range(level // 2):
            span = sorted(rng.sample(range(1, count + 1), 2))
            provisional = month < 3 and rng.random() < 0.5
            notices.append(Notice(month, "charge", (rng.randint(2, 60), *span), provisional))
        if level > 2:
            span = sorted(rng.sample(range(1, count + 1), 2))
            notices.append(Notice(month, "sign", (month, *span)))
    return notices


def first_terms(rng, region, scale, unit):
    """Region 1 always has three blots or more in a branch, which nothing but notes can fill."""
    blots = [("shortfalls",), ("lines", scale + 1)]
    small_change = [("unit", unit)] * (unit > 1) + [("sum", scale * unit + rng.randrange(unit))]
    choices = [
        blots,
        [("lines", (scale + 1) // 2)],
        [("reach", scale + 1), ("lines", scale)],
        [("lines", scale * 3 // 4 + 1), *small_change],
        [("blots",), ("lines", scale), *small_change],
        [("blots",), *small_change],
    ]
    return blots if region == 1 else rng.choice(choices)


def tighter(rng, region, branches, most, scale, unit):
    """Give a further promise, which may or may not help, often for all but a few branches."""
    scale = max(3, int(scale * rng.uniform(0.35, 0.8)))
    span = branches[rng.choice((0, 0, 1))], branches[-rng.choice((1, 1, 2))]
    choices = [
        ("branches", (rng.randint((most + 1) // 2, max(1, most - 1)), region)),
        ("lines", (*span, max(3, scale // rng.randint(1, 2)))),
        ("reach", (*span, scale + 1)),
        ("sum", (*span, scale * unit)),
    ]
    return rng.choice(choices)


def draw_damage(rng, notices, regions, accounts):
    """Yield each damaged account with its shortfall, or with None for a blot."""
    for pool in bank.pools(notices, regions):
        region = rng.choice(pool)
        terms = {branch: bank.terms_of(notices, branch, accounts) for branch in regions[region]}
        order = rng.sample(list(terms), len(terms))
        if rng.random() < 0.6:
            order.sort(key=lambda b: -terms[b].lines * terms[b].reach * terms[b].sum)
        for branch in order[: bank.most_damaged(notices, region)]:
            own = terms[branch]
            lines = min(own.lines, own.reach)
            blotted = own.blots and (not own.shortfalls or rng.random() < 0.3)
            harms = [None] * lines if blotted else shortfalls(rng, own, lines)
            places = rng.sample(range(1, own.reach + 1), len(harms))
            yield from ((f"B{branch}-{at}", harm) for at, harm in zip(places, harms, strict=True))


def shortfalls(rng, terms, lines):
    """Use up the promised sum: thinly spread, heaped on few lines, all alike, or anyhow."""
    units, deepest = terms.sum // terms.unit, 99 // terms.unit
    low, high = rng.choice(((1, 1), (1, 2), (deepest, deepest), (1, deepest), (1, deepest)))
    amounts = []
    while units and len(amounts) < lines:
        amounts.append(min(units, rng.randint(low, high)))
        units -= amounts[-1]
    return [amount * terms.unit for amount in amounts]


def table(header, rows):
    return f"{header}\n" + "".join(f"{name},{figure}\n" for name, figure in rows.items())
