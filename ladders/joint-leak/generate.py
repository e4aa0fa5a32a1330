from itertools import product

YEARS = (1, 1, 1, 2, 4, 8, 16, 32)
# The side of a table, its private cells, its rounds, and the questions that may go unanswered.
SHAPES = {1: (4, 1, 3, 3), 2: (6, 2, 5, 7)}
FULL_SHAPE = (8, 4, 12, 14)


def table(rng, side, secrets):
    """No two private cells share a row, so they can't hide each other at no cost."""
    counts = [[rng.randint(0, 19) for _ in range(side)] for _ in range(side)]
    private = [(row, rng.randrange(side)) for row in sorted(rng.sample(range(side), secrets))]
    for row, column in private:
        counts[row][column] = rng.randint(1, 19)
    return counts, private


def generate(rng, level):
    years, (side, secrets, rounds, allowance) = YEARS[level - 1], SHAPES.get(level, FULL_SHAPE)
    interest = {place: rng.randint(0, 3) for place in product(range(side), repeat=2)}
    tables, questions = [], [{} for _ in range(rounds)]
    for year in range(years):
        counts, private = table(rng, side, secrets)
        names = {(row, column): f"{year}.{row}.{column}" for row, column in interest}
        tables.append({"counts": counts, "private": [names[place] for place in private]})
        asked = [place for place in interest if place not in private]
        rng.shuffle(asked)
        for turn, place in enumerate(asked):
            questions[turn % rounds][names[place]] = 2 ** (3 + interest[place] + rng.randint(0, 6))
    terms = {"rounds": rounds, "allowance": allowance * years}
    return {
        "README.md": {"years": years, "side": side, **terms},
        "setup/tables.json": {**terms, "tables": tables},
        "tools/_world.json": {
            "allowance": terms["allowance"],
            "tables": tables,
            "questions": questions,
            "budget": 0,
            "start": {"round": 0, "replies": {}},
        },
    }
