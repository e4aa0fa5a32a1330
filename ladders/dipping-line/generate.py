from itertools import permutations

from solution.plant.line import FORBIDDEN, ZINC, cost, gap_table, nearest_first
from solution.plant.notices import CHANGES, RULES, standing
from solution.plant.rings import best_order

BEFORE = ["degrease", "rinse", "pickle", "flux", "dry"]
AFTER = ["quench", "passivate", "wash", "seal"]
CUSTOMERS = ["Baxter", "Colby", "Dunn", "Garth", "Keane", "Lowe", "Marsh", "Pryce", "Rook", "Tate"]
METALS = ["cast", "forged", "rolled", "welded"]
NOTICES = [1, 2, 4, 7, 11, 17, 26, 40]


def write_notices(rng, count, customers, baths, most):
    lines, changes = [], {}
    for number in range(1, count + 1):
        rules, kind = standing(lines), rng.choice(list(RULES))
        # Only customers are banned or sent out, as a metal has too many jobs.
        groups = customers if kind in ("never", "out") else customers + METALS
        group, other = rng.sample(groups, 2)
        details = {"group": group, "other": other, "bath": rng.choice(baths)}
        details["minutes"] = rng.randint(1 + most // 8, 1 + most // 3)
        if len(rules) > 2 and rng.random() < 0.5:
            kind, changed = rng.choice(list(CHANGES)), rng.choice(list(rules))
            rule = rules[changed]
            # A rule has one change at a time, so that none is left in doubt by a cancellation.
            if kind == "cancelled" and changes:
                changed = rng.choice(list(changes))
            if changed in changes:
                kind, changed = "cancelled", changes.pop(changed)
            else:
                if kind == "cancelled" or (kind == "figure" and "minutes" not in rule):
                    kind = "withdrawn"
                changes[changed] = number
            unnamed = [name for name in customers if name not in rule.values()]
            details |= {"number": changed, "old": rule["group"], "group": rng.choice(unnamed)}
        lines.append(f"{number}. " + (RULES | CHANGES)[kind].format(**details))
    return lines


def draw_jobs(rng, count, customers, baths, most):
    # How much of a job's time comes from its size, which every bath feels alike.
    likeness, jobs = rng.uniform(0, 0.3), {}
    for number in rng.sample(range(1000, 10_000), count):
        size = rng.random()
        shares = [likeness * size + (1 - likeness) * rng.random() for _ in baths]
        groups = rng.choice(customers), rng.choice(METALS)
        jobs[f"J{number}"] = groups, [1 + int(most * share) for share in shares]
    return jobs


def can_be_guessed(gaps, budget):
    passes = [cost(order, gaps) <= budget for order in permutations(range(1, len(gaps)))]
    return sum(passes) >= len(passes) / 100


def generate(rng, level):
    count, most = 5 * 2 ** (level - 1), 9 if level == 1 else 30 * level
    before, after = (rng.randint(min(level, 2), min(level, 3)) for _ in range(2))
    baths = [*some(rng, BEFORE, before), ZINC, *some(rng, AFTER, after)]
    customers = rng.sample(CUSTOMERS, level + 2)
    notices = write_notices(rng, NOTICES[level - 1], customers, baths, most)
    rules = list(standing(notices).values())
    while True:
        jobs = draw_jobs(rng, count, customers, baths, most)
        gaps = gap_table(baths, jobs.values(), rules)
        budget = cost(nearest_first(gaps), gaps)
        if budget < FORBIDDEN // 2 and not (level == 1 and can_be_guessed(gaps, budget)):
            break
    # At low levels `nearest_first` passes. The room above the reference shrinks to three tenths.
    par = cost(best_order(gaps), gaps)
    budget = min(budget, int(par * (1 + 2.4 / level)))
    # Copying the jobs as they are listed must not pass. The reference breaks ties by that order.
    while not par <= budget < cost(range(1, count + 1), gaps):
        jobs = dict(rng.sample(list(jobs.items()), count))
        gaps = gap_table(baths, jobs.values(), rules)
        par = cost(best_order(gaps), gaps)
    rows = [["job", "customer", "metal", *baths]]
    rows += [[name, *groups, *map(str, times)] for name, (groups, times) in jobs.items()]
    return {
        "README.md": {"jobs": count, "notices": len(notices), "budget": budget},
        "setup/jobs.csv": "".join(",".join(row) + "\n" for row in rows),
        "setup/notices.txt": "".join(line + "\n" for line in notices),
        "tests/facts.json": {"jobs": jobs, "baths": baths, "rules": rules, "budget": budget},
    }


def some(rng, names, count):
    return sorted(rng.sample(names, count), key=names.index)
