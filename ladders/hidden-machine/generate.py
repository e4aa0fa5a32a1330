"""A machine as drawn, and the visits of fitters who change it without noting where."""

SIZE = 1_000_000
WORDS = {
    "drive": "reversed the drive of",
    "gear": "reversed the side gear of",
    "pawl": "added {} to the pawl of",
    "value": "added {} to the value of",
}


def generate(rng, level):
    count, visits = 2**level, level + 1
    drawing = draw(rng, count)
    fitters = Fitters(rng, drawing)
    # Up to level 4 there is enough to read every counter after every visit.
    budget = visits * (count // 2 + 12)
    return {
        "README.md": {"count": count, "visits": visits, "budget": budget},
        "setup/machine.json": drawing,
        "tools/_world.json": {
            "visits": [fitters.visit() for _ in range(visits)],
            "budget": budget,
            "start": {
                "visits": 0,
                "counters": {name: c | {"value": c["target"]} for name, c in drawing.items()},
            },
        },
    }


def draw(rng, count):
    names = [f"c{number + 1}" for number in range(count)]
    order = rng.sample(names, count)
    drawing = {}
    for name in names:
        earlier = order[: order.index(name)]
        drawing[name] = {
            "target": rng.randrange(SIZE),
            "drive": rng.choice([-1, 1]),
            "gear": rng.choice([-2, -1, 1, 2]) if earlier else 0,
            "gear_knob": rng.choice(earlier) if earlier else None,
            "pawl": rng.randint(1, 499),
            "pawl_knob": rng.choice([other for other in names if other != name]),
        }
    return drawing


class Fitters:
    """Keeps the machine as each visit leaves it, with every counter back on target."""

    def __init__(self, rng, drawing):
        self.rng, self.drawing = rng, drawing
        self.counters = {name: dict(counter) for name, counter in drawing.items()}
        self.choices = []
        self.parts = ["drive", *rng.sample(["gear", "pawl", "value"], 3)]

    def visit(self):
        rng, number = self.rng, len(self.choices) + 1
        for counter in self.counters.values():
            counter["value"] = counter["target"]
        sentences = [self.spin()] if number == 1 else []
        sentences += [self.noted_work() for _ in range(min(2, number // 3))]
        sentences.append(self.unnoted_work(self.parts[(number - 1) % 4]))
        rise = rng.randint(1000, 99_999)
        for counter in self.counters.values():
            counter["target"] = (counter["target"] + rise) % SIZE
        return {
            "notice": f"Visit {number}. {' '.join(sentences)} Every target goes up by {rise}.",
            "counters": {name: dict(counter) for name, counter in self.counters.items()},
        }

    def spin(self):
        name = self.rng.choice(list(self.counters))
        self.counters[name]["value"] = self.rng.randrange(SIZE)
        return f"We spun {name} to a value that we did not note."

    def noted_work(self):
        """Do work that is certain for whoever has kept track of the earlier visits."""
        words, names = self.some_by_history()
        if self.rng.random() < 0.3:
            part = self.rng.choice(["drive", "gear", "pawl"])
            for name in names:
                self.counters[name][part] = self.drawing[name][part]
            return f"We put back as drawn the {part.replace('gear', 'side gear')} of {words}."
        return f"We {self.work(self.rng.choice(self.parts), names)} {words}."

    def some_by_history(self):
        visit = self.rng.randrange(len(self.choices))
        chosen = self.choices[visit]
        others = [name for name in self.counters if name not in chosen]
        turned = [n for n, c in self.counters.items() if c["drive"] != self.drawing[n]["drive"]]
        return self.rng.choice(
            [
                (f"every counter that we chose in visit {visit + 1}", chosen),
                (f"every counter except those that we chose in visit {visit + 1}", others),
                ("every counter whose drive was by then not as drawn", turned),
            ]
        )

    def unnoted_work(self, part):
        words, names = "every counter", list(self.counters)
        if len(self.choices) % 4 == 3:
            words, names = self.some_by_history()
        share = self.rng.uniform(0.35, 0.65)
        able = [name for name in names if part != "gear" or self.counters[name]["gear"]]
        self.choices.append([name for name in able if self.rng.random() < share])
        work = self.work(part, self.choices[-1])
        return f"We looked at {words}, chose some of them, and {work} each that we chose."

    def work(self, part, names):
        amount = self.rng.randint(1, 499)
        for name in names:
            old = self.counters[name][part]
            self.counters[name][part] = -old if part in ("drive", "gear") else (old + amount) % SIZE
        return WORDS[part].format(amount)
