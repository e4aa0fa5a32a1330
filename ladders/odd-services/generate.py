"""Regions of mirrors that lost runs of a journal, and the habits of their products."""

CHANCE = 0.8


def generate(rng, level):
    count, entries, longest = 2**level, 16 * 2**level, min(6, level + 2)
    rules = {
        "entries": entries,
        "outages": level,
        "longest": longest,
        "margin": level * longest + 4,
        "chance": CHANCE,
        "largest_send": 2 * entries + 400,
    }
    products = make_products(rng, max(2, count // 16))
    mirrors, lost = {}, {}
    for region in range(1, max(1, count // 4) + 1):
        chosen = pick_products(rng, products, min(4, count))
        names = [f"m{len(mirrors) + place + 1}" for place in range(len(chosen))]
        for name, product in zip(names, chosen, strict=True):
            mirrors[name] = {"region": region, "product": product, "price": rng.randint(2, 9)}
            lost[name] = []
        for outage in make_outages(rng, rules):
            while not (hit := [name for name in names if rng.random() < CHANCE]):
                pass
            for name in hit:
                lost[name] += outage
    # Low levels have enough to read every page.
    requests_each = 32 if level <= 4 else 20
    budget = requests_each * sum(mirror["price"] for mirror in mirrors.values())
    return {
        "README.md": rules | {"count": count, "budget": budget},
        "setup/mirrors.json": rules | {"mirrors": mirrors},
        "tools/_world.json": rules
        | {
            "mirrors": mirrors,
            "products": products,
            "lost": lost,
            "budget": budget,
            "start": {"stored": {name: [] for name in mirrors}},
        },
    }


def make_products(rng, count):
    return {
        f"p{number}": {
            "newest_first": rng.random() < 0.5,
            "page_size": rng.randint(3, 9),
            "lag": rng.randint(0, 3),
            "drops_repeats": drops,
        }
        for number, drops in enumerate(rng.sample([True, False] * (count // 2), count), 1)
    }


def pick_products(rng, products, count):
    while True:
        chosen = rng.choices(list(products), k=count)
        if len({products[name]["drops_repeats"] for name in chosen}) == 2:
            return chosen


def make_outages(rng, rules):
    outages, taken = [], set()
    while len(outages) < rules["outages"]:
        length = rng.randint(1, rules["longest"])
        first = rng.randint(rules["margin"] + 1, rules["entries"] - rules["margin"] - length + 1)
        if taken.isdisjoint(range(first - 1, first + length + 1)):
            outages.append(range(first, first + length))
            taken.update(outages[-1])
    return outages
