"""A package of tariffs, and the good build from which it differs.

The damaged source is drawn first and the good one from it, so no fault looks odder than its cure.
"""

from solution.edits import edited, prices

MODULES = (2, 3, 5, 10, 20, 40, 80, 160)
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
    products = sorted(rng.sample(catalogue, MODULES[level - 1]))
    damaged = {product: draw_module(rng, product) for product in products}
    good = damaged
    while all(prices(good[product]) == prices(damaged[product]) for product in products):
        good = {
            product: rng.choice(edited(source)) if rng.random() < 0.75 else source
            for product, source in damaged.items()
        }
    tables = {product: prices(source) for product, source in good.items()}
    invoices = [draw_invoice(rng, tables) for _ in range(len(products) // 10 * 2)]
    budget = 30 + len(products) * 2 // 3
    sizes = {"modules": len(products), "invoices": len(invoices), "budget": budget}
    return {f"setup/tariffs/{product}.py": source for product, source in damaged.items()} | {
        "README.md": sizes | {"example": products[0]},
        "setup/invoices.txt": "".join(invoices),
        # As text, a table takes one line and loads quickly.
        "tools/_world.json": {
            "prices": {product: " ".join(map(str, table)) for product, table in tables.items()},
            "budget": budget,
        },
    }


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


def draw_invoice(rng, tables):
    products = rng.sample(list(tables), 8)
    lines = [(product, rng.randint(1, 99)) for product in products for _ in range(2)]
    total = sum(tables[product][quantity - 1] for product, quantity in lines)
    return " ".join(f"{product}:{quantity}" for product, quantity in lines) + f" = {total}\n"
