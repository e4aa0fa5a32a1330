# Fields, and jobs in each. Their product doubles.
SIZES = ((3, 4), (4, 6), (6, 8), (8, 12), (12, 16), (16, 24), (24, 32), (48, 32))
EXCEPTIONS = ("borrowed handbook", "markup", "slip")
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


def draw_terms(rng, workers, jobs, notes):
    """Give each worker's terms in one field, with the notes that tell of them."""
    terms = {}
    for name, worker in workers.items():
        terms[name] = {
            "reach": sorted(rng.choices(range(jobs + 1), k=3))[list(FEES).index(worker["grade"])],
            "handbook": 1 + FIRMS.index(worker["firm"]),
            "fee": worker["fee"],
            "cut_by": None,
            "markup": 0,
            "slips": [],
            "notes": [],
        }
    # `workers` is in order of grade. Juniors gossip the most, and mostly about their betters.
    names = list(workers)
    for _ in range(notes):
        speaker = rng.choices(names, [6, 6, 6, 2, 2, 2, 1, 1, 1])[0]
        other, third = rng.sample([name for name in names[3:] if name != speaker], 2)
        terms[speaker]["notes"].append(gossip(rng, terms, speaker, other, third))
    for kind in rng.sample(EXCEPTIONS, min(notes // 2, 3)):
        speaker = rng.choice(names)
        terms[speaker]["notes"].append(exception(rng, kind, terms[speaker], jobs))
    if notes > 2 and rng.random() < 0.4:
        speaker, other = rng.choice(names[:3]), rng.choice(names[3:])
        fee = rng.randint(4, workers[other]["fee"] - 1)
        terms[other] |= {"fee": fee, "cut_by": speaker}
        terms[speaker]["notes"].append(f"From now on {other} charges {fee} a job.")
    return terms


def gossip(rng, terms, speaker, other, third):
    """Say something true about the reach of `other`."""
    mine, reach, thirds = (terms[name]["reach"] for name in (speaker, other, third))
    slack = rng.randint(0, 2)
    kinds = [
        f"The reach of {other} is at most {reach + slack}.",
        f"The reach of {other} is at least {max(reach - slack, 0)}.",
        f"The reach of {other} is mine {signed(reach - mine)}.",
        f"The reach of {other} is that of {third} {signed(reach - thirds)}.",
        f"The reach of {other} is no more than that of {third} {signed(reach - thirds + slack)}.",
        f"The reach of {other} is no less than mine {signed(reach - mine - slack)}.",
        f"The reaches of {other} and {third} differ by {abs(reach - thirds) + slack} at most.",
    ]
    if (best := max(own["reach"] for own in terms.values())) == reach:
        kinds.append(f"No worker has a greater reach than {other}.")
    return rng.choice([*kinds, f"No worker has a reach above {best + slack}."])


def signed(number):
    return f"plus {number}" if number >= 0 else f"minus {-number}"


def exception(rng, kind, own, jobs):
    """Change the speaker's terms, and say so."""
    if kind == "borrowed handbook":
        own["handbook"] = rng.choice([n for n in (1, 2, 3) if n != own["handbook"]])
        return f"I use the handbook of {FIRMS[own['handbook'] - 1]}, as if I were of that firm."
    if kind == "markup":
        own["markup"] = rng.randint(11, 999)
        return f"Every figure that I give has {own['markup']} added to it: take that off."
    own["slips"] = [rng.randint(1, max(own["reach"], min(2, jobs)))]
    return f"Whatever my reach, I am wrong on job {own['slips'][0]}."


def lowest_fee(terms, job):
    fees = [own["fee"] for own in terms.values() if job <= own["reach"] and job not in own["slips"]]
    return min(fees, default=AUDIT)


def generate(rng, level):
    (fields, jobs), workers = SIZES[level - 1], staff(rng)
    rows = [f"{name},{w['firm']},{w['grade']},{w['fee']}\n" for name, w in workers.items()]
    while True:
        terms = [draw_terms(rng, workers, jobs, level + level // 2) for _ in range(fields)]
        # Nobody may be right throughout, or trusting that worker would pass.
        if all(any(field[name]["reach"] < jobs for field in terms) for name in workers):
            break
    unavoidable = sum(lowest_fee(field, job) for field in terms for job in range(1, jobs + 1))
    # Auditing everything is affordable up to level 4. Rounding hides what is unavoidable.
    budget = 600 + AUDIT * fields * jobs
    if level > 4:
        budget = round(unavoidable + 2500 + 120 * fields, -3)
    # A job's right figure, and then the wrong one of each handbook.
    figures = [[rng.sample(range(100_000, 999_000), 4) for _ in range(jobs)] for _ in terms]
    return {
        "README.md": {"fields": fields, "jobs": jobs, "audit": AUDIT, "budget": budget},
        "setup/workers.csv": "worker,firm,grade,fee\n" + "".join(rows),
        "setup/work.json": {"fields": fields, "jobs": jobs, "audit": AUDIT},
        "tests/facts.json": {"unavoidable": unavoidable},
        "tools/_world.json": {
            "budget": budget,
            "audit": AUDIT,
            "workers": workers,
            "terms": terms,
            "figures": figures,
            "start": {"met": {}},
        },
    }
