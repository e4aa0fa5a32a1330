"""Lanes of relays, some of which are wired across to another lane."""

LANES_AND_DEPTH = [(3, 4), (3, 6), (4, 8), (4, 16), (8, 16), (16, 16), (32, 16), (64, 16)]
CODES = [f"E{number}" for number in range(1, 5)]
USUAL = 0.9
PROBE_PRICES = [1, 2, 3, 5, 8, 12]
DEAREST_REPAIR = 9
UNNOTED_SHARE = 0.8


def generate(rng, level):
    relays = make_relays(rng, *LANES_AND_DEPTH[level - 1])
    fewest, most = max(3, len(relays) // 50), max(4, len(relays) // 25)
    spares = most + most // 8
    rules = {"fewest": fewest, "most": most, "spares": spares, "usual": USUAL}
    # Enough to use every spare and to probe every relay, twice where bad luck can't average out.
    probes = sum(relay["probe"] for relay in relays.values()) * (2 if level <= 4 else 1)
    budget = probes + DEAREST_REPAIR * spares
    wiring = {
        name: relay["next"][0 if rng.random() < USUAL else -1]
        for name, relay in relays.items()
        if relay["next"]
    }
    faulty = rng.sample(list(relays), rng.randint(fewest, most))
    return {
        "README.md": rules | {"count": len(relays), "budget": budget},
        "setup/relays.json": rules | {"relays": relays},
        "tools/_world.json": {
            "relays": relays,
            "wiring": wiring,
            "budget": budget,
            "start": {"faulty": faulty, "stopped": [], "spares": spares},
        },
    }


def make_relays(rng, lanes, depth):
    """Build from the last stage back, so that no relay has the code of one that it may feed."""
    relays, behind = {}, []
    for stage in reversed(range(depth)):
        names = [f"r{stage * lanes + lane + 1}" for lane in range(lanes)]
        rng.shuffle(behind)
        for lane, name in enumerate(names):
            onward = behind[lane : lane + 1]
            if onward and rng.random() < UNNOTED_SHARE:
                onward.append(rng.choice([other for other in behind if other not in onward]))
            taken = {relays[other]["code"] for other in onward}
            relays[name] = {
                "next": onward,
                "code": rng.choice([code for code in CODES if code not in taken]),
                "probe": rng.choice(PROBE_PRICES),
                "replace": rng.randint(3, DEAREST_REPAIR),
            }
        behind = names
    return dict(sorted(relays.items(), key=lambda item: int(item[0][1:])))
