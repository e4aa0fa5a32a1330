import math

# For each level. Their product doubles.
DAYS = [4, 6, 8, 12, 16, 24, 32, 48]
ARRIVALS = [3, 4, 6, 8, 12, 16, 24, 32]
SHIPPERS = ["alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine"]
CRANE = 2


def generate(rng, level):
    days, arrivals, height = DAYS[level - 1], ARRIVALS[level - 1], 3 + level // 3
    longest, widest, worst = 2 + 2 * level, level + 1 - level % 2, level
    errors = {}
    for index, shipper in enumerate(rng.sample(SHIPPERS, level + 1)):
        # Every yard has its share of good and bad forecasters, so that luck moves par little.
        width = 1 + index % widest * (index % 3 > 0)
        errors[shipper] = range(low := rng.randint(-worst, worst - width + 1), low + width)

    def container(day):
        shipper, leaves = rng.choice(list(errors)), day + rng.randint(1, longest)
        return {
            "shipper": shipper,
            "forecast": leaves + rng.choice(errors[shipper]),
            "leaves": leaves,
        }

    names = iter(rng.sample(range(100, 100 + 20 * days * arrivals), days * arrivals))
    containers = {
        f"C{next(names)}": {"arrives": day, **container(day)}
        for day in range(1, days + 1)
        for _ in range(arrivals)
    }
    fullest = max(
        sum(c["arrives"] <= day < c["leaves"] for c in containers.values())
        for day in range(1, days + 1)
    )
    usual = arrivals * (longest + 1) / 2
    stacks = math.ceil(max(fullest, 1.3 * usual) / height)
    figures = {"days": days, "stacks": stacks, "height": height, "arrivals": arrivals}
    figures |= {"longest": longest, "widest": widest, "worst": worst}
    budget = 20 + 6 * level + days * arrivals // 4
    past = [container(rng.randint(100, 200)) for _ in range(4 * len(errors))]
    history = [f"{c['shipper']},{c['forecast']},{c['leaves']}\n" for c in past]
    start = {"spent": CRANE, "day": 1, "stacks": [[] for _ in range(stacks)], "emptied": False}
    return {
        "README.md": {**figures, "budget": budget},
        "setup/yard.json": figures,
        "setup/history.csv": "".join(["shipper,forecast,collected\n", *history]),
        "tools/_world.json": {
            **figures,
            "containers": containers,
            "budget": budget,
            "start": start,
        },
    }
