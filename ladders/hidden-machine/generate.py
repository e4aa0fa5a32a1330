"""Counters, the knobs on their panels, and the hidden mechanisms between them."""

SIZE = 1_000_000


def generate(rng, level):
    count, panel = 2**level, min(8, level + 1)
    pawls = min(2, level // 2)
    counters = {
        f"c{index + 1}": {
            "bay": index // min(16, count // 2) + 1,
            "knobs": [f"k{index * panel + place + 1}" for place in range(panel)],
            "start": rng.randrange(SIZE),
            "target": rng.randrange(SIZE),
        }
        for index in range(count)
    }
    budget = 5 * count + 40
    return {
        "README.md": {"count": count, "pawls": pawls, "budget": budget},
        "setup/machine.json": counters,
        "tools/_world.json": {
            "counters": counters,
            "wiring": wire(rng, counters, pawls),
            "budget": budget,
            "start": {"values": {name: counter["start"] for name, counter in counters.items()}},
        },
    }


def wire(rng, counters, pawls):
    """Give each counter's ratios and pawls by knob."""
    drives = {name: rng.choice(counter["knobs"]) for name, counter in counters.items()}
    later, wiring = set(drives.values()), {}
    for name in rng.sample(list(counters), len(counters)):
        later.remove(drives[name])
        others = [other for other in counters.values() if other["bay"] != counters[name]["bay"]]
        outside = [knob for other in others for knob in other["knobs"]]
        geared = rng.choice([knob for knob in outside if knob not in later])
        wiring[name] = {
            "ratios": {drives[name]: rng.choice([-1, 1]), geared: rng.choice([-2, -1, 1, 2])},
            "pawls": {knob: rng.randint(1, 499) for knob in rng.sample(outside, pawls)},
        }
    return wiring
