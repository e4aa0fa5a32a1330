"""A package of tariffs, and the good build from which it differs.

The damaged source is drawn first and the good one from it, so no fault looks odder than its cure.
"""

import math
from itertools import cycle

from solution.edits import edits, prices
from solution.notices import FINDINGS, REQUESTS, as_requested, covered, in_force, possible

FINDING_COUNTS = (1, 3, 6, 10, 14, 17, 19, 21)
# The notices are spread over this many answers.
ANSWERS = (1, 1, 2, 3, 5, 8, 14, 26)
# Edits left for each module, on average. With fewer, a guess could pass.
FEWEST_LEFT = (24, 12, 6, 3, 2, 1.2, 1.2, 1.2)
MATERIALS = "ash brass cedar clay copper cork felt glass iron jute linen oak pine slate tin wool"
GOODS = "basket bench bowl box clock frame hook jar lamp mat panel rail shelf stool tile tray"
# Each gives the body of a function of `total` and `quantity`.
RULES = {
    "bulk_discount": "if quantity {above} {count}:\n    return total - total // {share}\n"
    "return total",
    "small_order_fee": "if quantity {below} {count}:\n    return total + {fee}\nreturn total",
    "pallet_charge": "pallets = quantity // {share}\nreturn total + pallets * {fee}",
    "insurance": "return total + min(total // {share}, {fee})",
    "handling": "return total + max(quantity * {share}, {fee})",
    "duty": "return total + total // {share}",
    "loose_items": "loose = quantity % {share}\nreturn total + loose * {count}",
    "second_van": "if quantity {above} {count}:\n    total += quantity * {share}\nreturn total",
}


def generate(rng, level):
    catalogue = [f"{material}_{good}" for material in MATERIALS.split() for good in GOODS.split()]
    products = sorted(rng.sample(catalogue, 2**level))
    damaged = {product: draw_module(rng, product) for product in products}
    every = {name: edits(source) for name, source in damaged.items()}
    while True:
        notices = draw_notices(rng, damaged, level)
        rules = in_force(notices, damaged)
        left = {name: possible(every[name], name, rules) for name in products}
        count = sum(map(len, left.values()))
        if count < FEWEST_LEFT[level - 1] * len(products):
            continue
        good = {name: draw_good(rng, damaged[name], left[name]) for name in products}
        built = {name: table(source) for name, source in good.items()}
        wanted = {name: table(as_requested(source, name, rules)) for name, source in good.items()}
        if built != wanted and any(built[name] != table(damaged[name]) for name in products):
            break

    answers, post = ANSWERS[level - 1], {}
    for number, notice in enumerate(notices, 1):
        post.setdefault(math.ceil(number * answers / len(notices)), []).append(notice)
    # Up to level 2 there is room to ask for single prices. Later, about twice the usual need.
    budget = max(60, round(len(products) * math.log2(1 + count / len(products)) / 5))
    sizes = {"modules": len(products), "notices": len(notices), "answers": answers, "left": count}
    return {f"setup/tariffs/{product}.py": source for product, source in damaged.items()} | {
        "README.md": sizes | {"budget": budget, "example": products[0]},
        "tools/_world.json": {"prices": built, "notices": post, "budget": budget},
        "tests/facts.json": {"prices": wanted},
    }


def table(source):
    """As text, a table takes one line and loads quickly."""
    return " ".join(map(str, prices(source)))


def draw_good(rng, damaged, possible_edits):
    """Each behaviour that the findings allow is equally likely, however rarely it shows."""
    sources = [edit.source for edit in possible_edits] + [damaged]
    return rng.choice(list({prices(source): source for source in sources}.values()))


def draw_notices(rng, sources, level):
    sorts = ["Finding"] * FINDING_COUNTS[level - 1] + ["Request"] * (1 + level // 2)
    rng.shuffle(sorts)
    for _ in range(max(0, 2 * level - 6)):
        sorts.insert(rng.randint(len(sorts) // 2, len(sorts)), "Correction")
    notices, findings = [], cycle(rng.sample(list(FINDINGS), len(FINDINGS)))
    for number, sort in enumerate(sorts, 1):
        scope = draw_scope(rng, sources) if level > 1 else "all modules"
        if sort == "Finding":
            text = f"In {scope}: no module needs an edit that {next(findings)}"
        elif sort == "Request":
            text = f"In {scope}: {rng.choice(list(REQUESTS)).format(rng.randint(6, 40))}"
        else:
            earlier = rng.choice([n for n in range(1, number) if sorts[n - 1] != sort])
            text = f"N{earlier} {rng.choice(['does not cover', 'also covers'])} {scope}"
        notices.append(f"N{number} {sort}: {text}.")
    return notices


def draw_scope(rng, sources):
    scopes = [f"modules that {verb} `{rule}`" for verb in ("define", "lack") for rule in RULES]
    scopes += [f"modules with {count} functions (counting `price`)" for count in (4, 5)]
    scopes += [
        f"modules whose names begin with a letter from {a} to {b}"
        for a, b in ("af", "cl", "gw", "io")
    ]
    return next(scope for scope in rng.sample(scopes, len(scopes)) if covered(scope, sources))


def draw_module(rng, product):
    rules = rng.sample(list(RULES), rng.randint(3, 4))
    parts = [f'"""The tariff for each {product.replace("_", " ")}."""']
    for rule in rules:
        body = RULES[rule].format(
            above=rng.choice([">", ">="]),
            below=rng.choice(["<", "<="]),
            count=rng.randint(15, 85),
            share=rng.randint(10, 39),
            fee=rng.randint(200, 999),
        )
        parts.append(function(f"{rule}(total, quantity)", body.splitlines()))
    steps = [f"total = {rule}(total, quantity)" for rule in rules]
    body = [f"total = quantity * {rng.randint(100, 499)}", *steps, "return total"]
    return "\n\n\n".join([*parts, function("price(quantity)", body)]) + "\n"


def function(signature, body):
    return "\n    ".join([f"def {signature}:", *body])
