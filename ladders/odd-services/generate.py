"""Regions of mirrors that lost runs of a journal, their products, and what operators will do."""

# How likely an outage is to hit each mirror. Some hit hardly any.
REACHES = [0.9, 0.8, 0.7, 0.3]
WORDS = {
    "flip": "Mirrors of {} now do the opposite with repeats: those that dropped them store them, "
    "and those that stored them drop them.",
    "resize": "Mirrors of {} now have pages of {} entries.",
    "purge": "Every mirror of {} has just lost whatever it held of entries 1 to {}.",
    "restore": "Every mirror of {} has been restored from a backup. It holds just what it held "
    "before your first request, in the same order. Its settings stay as they are now.",
    "revert": "Mirrors of {} now treat repeats as they did just before notice {}.",
}


def generate(rng, level):
    count, entries, longest = 2**level, 24 * 2**level, min(6, level + 2)
    rules = {
        "entries": entries,
        "outages": level,
        "longest": longest,
        "margin": level * longest + 4,
        "largest_send": 2 * entries + 400,
    }
    products = make_products(rng, max(2, count // 16))
    mirrors, lost = {}, {}
    for region in range(1, max(1, count // 4) + 1):
        chosen = pick_products(rng, products, min(4, count))
        names = [f"m{len(mirrors) + place + 1}" for place in range(len(chosen))]
        for name, product in zip(names, chosen, strict=True):
            mirrors[name] = {"region": region, "product": product, "price": rng.randint(2, 9)}
        lost |= make_losses(rng, rules, names)
    quiet = 3 * len(products)
    notices = make_notices(rng, 2 * level - 1, products, range(quiet + 1, quiet + 3 * count + 1))
    # Low levels need room for reading page by page, and for bad luck.
    requests_each = 32 if level <= 3 else {4: 20, 5: 15, 6: 13}.get(level, 11)
    budget = requests_each * sum(mirror["price"] for mirror in mirrors.values())
    return {
        "README.md": rules
        | {"count": count, "budget": budget, "notices": len(notices), "quiet": quiet},
        "setup/mirrors.json": rules | {"mirrors": mirrors},
        "tools/_world.json": rules
        | {
            "mirrors": mirrors,
            "notices": notices,
            "lost": lost,
            "budget": budget,
            "start": {
                "products": products,
                "stored": {name: [] for name in mirrors},
                "purged": dict.fromkeys(mirrors, 0),
                "twice": [],
                "requests": 0,
                "before": [],
            },
        },
    }


def make_notices(rng, count, products, moments):
    """Let the notices crowd on half of the products, so that they act on each other's work."""
    busy = rng.sample(list(products), max(2, len(products) // 2))
    notices, kinds = [], []
    for number, moment in enumerate(sorted(rng.sample(moments, count)), 1):
        kinds = kinds or ["flip", *rng.sample(list(WORDS), len(WORDS))][::-1]
        kind, chosen = kinds.pop(), sorted(rng.sample(busy, max(1, len(busy) // 3)))
        figure = rng.randint(3, 9) if kind == "resize" else rng.randint(2, 3)
        if kind == "revert":
            earlier = rng.choice([notice for notice in notices if notice["kind"] == "flip"])
            chosen, figure = earlier["products"], earlier["number"]
        text = f"Notice {number}: " + WORDS[kind].format(" and ".join(chosen), figure)
        notice = {"kind": kind, "products": chosen, "figure": figure, "text": text}
        notices.append(notice | {"number": number, "moment": moment})
    return notices


def make_losses(rng, rules, names):
    """Let every mirror lose something, so that none is right by being left alone."""
    while True:
        lost = {name: [] for name in names}
        for outage in make_outages(rng, rules):
            reach = rng.choice(REACHES)
            for name in [name for name in names if rng.random() < reach] or [rng.choice(names)]:
                lost[name] += outage
        if all(lost.values()):
            return lost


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
