from itertools import product

from solution.office.clerk import Clerk, Office
from solution.office.notices import CHANGES, RULES, amend

# By level: a table's side, batches, tables in a batch, and notices for each. The cells double.
SHAPES = [
    (4, 1, 1, 0),
    (4, 2, 1, 1),
    (8, 1, 1, 3),
    (8, 2, 1, 3),
    (8, 4, 1, 3),
    (8, 4, 2, 4),
    (8, 8, 2, 3),
    (8, 8, 4, 5),
]
KINDS = [*RULES, "hidden", "subtotal"]


def write_notices(rng, numbers, standing, side):
    notices, older = {}, rng.sample(list(standing), len(standing))
    for number in numbers:
        details = {"axis": rng.choice(["row", "column"]), "line": rng.randrange(side)}
        details |= {"size": rng.randint(2, side - 2), "count": rng.randint(4, 8)}
        wording = RULES[rng.choice(KINDS)]
        if older and rng.random() < 0.4:
            rule = standing[changed := older.pop()]
            line = (rule["line"] + rng.randrange(1, side)) % side
            details = {"number": changed, "axis": rule["axis"], "line": line}
            wording = rng.choice(list(CHANGES.values()))
        notices[str(number)] = wording.format(**details)
    return notices


def safe_table(rng, number, side, rules):
    """Draw tables until one can be kept safe, at some cost."""
    while True:
        counts = [[rng.randint(0, 9) for _ in range(side)] for _ in range(side)]
        rows = sorted(rng.sample(range(side), 1 if side == 4 else 4))
        table = {"counts": counts, "private": [f"{number}.{r}.{rng.randrange(side)}" for r in rows]}
        clerk = Clerk(table, rules)
        if any(clerk.shares[move] for move in clerk.sure or ()):
            return table


def reference_loss(tables, rounds):
    office, loss, worths = Office(tables), 0, {}
    for news in rounds:
        worths |= news["questions"]
        for cell, reply in office.replies(news).items():
            late = cell not in news["questions"]
            loss += worths.pop(cell) * (1 / 2 if reply == "blur" else late / 8)
    return loss + sum(worths.values())


def generate(rng, level):
    side, batches, size, each = SHAPES[level - 1]
    length = 3 if side == 4 else 6
    tables, rules_by_table, rounds, standing = [], [], [], {}
    for batch in range(batches):
        notices = write_notices(
            rng, range(batch * each + 1, (batch + 1) * each + 1), standing, side
        )
        rules = amend(standing, notices)
        rounds += [{"notices": {} if n else notices, "questions": {}} for n in range(length)]
        for number in range(batch * size, (batch + 1) * size):
            tables.append({"batch": batch + 1, **safe_table(rng, number, side, rules)})
            rules_by_table.append(rules)
            cells = [f"{number}.{row}.{column}" for row, column in product(range(side), repeat=2)]
            asked = [cell for cell in cells if cell not in tables[-1]["private"]]
            for turn, cell in enumerate(rng.sample(asked, len(asked))):
                worth = 2 ** (3 + rng.randint(0, 3) + rng.randint(0, 6))
                rounds[batch * length + turn % length]["questions"][cell] = worth
    limit = 50 * (int(reference_loss(tables, rounds)) // 25 + 1)
    # Withholding at large must not pass.
    if limit > sum(sum(news["questions"].values()) for news in rounds) / 8:
        return generate(rng, level)
    sizes = {"tables": len(tables), "side": side, "batches": batches, "rounds": length}
    return {
        "README.md": {**sizes, "notices": batches * each, "limit": limit},
        "setup/tables.json": tables,
        "tests/facts.json": {"tables": tables, "rules": rules_by_table, "limit": limit},
        "tools/_world.json": {"rounds": rounds, "budget": 0, "start": {"round": 0, "replies": {}}},
    }
