from solution.line import ZINC, idle_minutes, nearest_first

BEFORE = ["degrease", "rinse", "pickle", "flux", "dry"]
AFTER = ["quench", "passivate", "wash", "seal"]


def generate(rng, level):
    count, most = 5 * 2 ** (level - 1), 9 if level == 1 else 30 * level
    spare = min(level, 3)
    before, after = (rng.randint(min(level, 2), spare) for _ in range(2))
    baths = [*some(rng, BEFORE, before), ZINC, *some(rng, AFTER, after)]
    # How much of a job's time comes from its size, which every bath feels alike.
    likeness = rng.uniform(0, 0.3)
    jobs = {}
    for number in rng.sample(range(1000, 10_000), count):
        size = rng.random()
        shares = (likeness * size + (1 - likeness) * rng.random() for _ in baths)
        jobs[f"J{number}"] = [1 + int(most * share) for share in shares]
    minutes, zinc = list(jobs.values()), baths.index(ZINC)
    plain = idle_minutes([minutes[job] for job in nearest_first(minutes, zinc)], zinc)
    budget = plain + plain // 4 + 2
    rows = [["job", *baths], *([name, *map(str, times)] for name, times in jobs.items())]
    return {
        "README.md": {"jobs": count, "budget": budget},
        "setup/jobs.csv": "".join(",".join(row) + "\n" for row in rows),
        "tests/facts.json": {"jobs": jobs, "zinc": zinc, "budget": budget},
    }


def some(rng, names, count):
    return sorted(rng.sample(names, count), key=names.index)
