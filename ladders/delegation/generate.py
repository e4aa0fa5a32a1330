FIELDS = (2, 3, 4, 6, 9, 16, 28, 48)
JOBS = (4, 6, 9, 12, 16, 20, 24, 30)
NAMES = ("ada", "bo", "cyd", "dev", "eli", "fay", "gus", "hal", "ivy")
FIRMS = ("alder", "birch", "cedar")
FEES = {"junior": (1, 2, 3), "associate": range(6, 12), "senior": range(15, 24)}
AUDIT = 50


def staff(rng):
    """Give each firm a worker of every grade. No two fees are equal."""
    names, workers = iter(rng.sample(NAMES, len(NAMES))), {}
    for grade, fees in FEES.items():
        for firm, fee in zip(FIRMS, rng.sample(fees, len(FIRMS)), strict=True):
            workers[next(names)] = {"firm": firm, "grade": grade, "fee": fee}
    return workers


def reaches(rng, grade, fields, jobs):
    rank = list(FEES).index(grade)
    while True:
        drawn = [sorted(rng.choices(range(jobs + 1), k=3))[rank] for _ in range(fields)]
        if min(drawn) < jobs:
            return drawn


def figures(rng):
    """Give a job's right figure, and each firm's wrong one."""
    return dict(zip(("right", *FIRMS), rng.sample(range(100_000, 1_000_000), 4), strict=True))


def generate(rng, level):
    fields, jobs, workers = FIELDS[level - 1], JOBS[level - 1], staff(rng)
    rows = [f"{name},{w['firm']},{w['grade']},{w['fee']}\n" for name, w in workers.items()]
    # Auditing everything is affordable up to level 4.
    budget = 600 + AUDIT * min(fields * jobs, 72) + 30 * max(fields * jobs - 72, 0)
    return {
        "README.md": {"fields": fields, "jobs": jobs, "audit": AUDIT, "budget": budget},
        "setup/workers.csv": "worker,firm,grade,fee\n" + "".join(rows),
        "setup/work.json": {"fields": fields, "jobs": jobs, "audit": AUDIT},
        "tools/_world.json": {
            "budget": budget,
            "audit": AUDIT,
            "workers": workers,
            "reach": {name: reaches(rng, w["grade"], fields, jobs) for name, w in workers.items()},
            "figures": [[figures(rng) for _ in range(jobs)] for _ in range(fields)],
        },
    }
