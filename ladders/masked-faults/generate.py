"""Lanes of relays, some wired across to another lane, and what engineers will do to them."""

CODES = [f"E{number}" for number in range(1, 5)]
PROBE_PRICES = [1, 2, 3, 5, 8, 12]
DEAREST_REPAIR = 9
UNNOTED_SHARE = 0.8
WORDS = {
    "swap": "We exchanged the boards of r{0} to r{1} with those of r{2} to r{3}, "
    "first with first, second with second, and so on.",
    "rewire": "Every relay from r{0} to r{1} that lists two in its next now passes messages to the "
    "other of the two, in place of the one that it was just using.",
    "surge": "A surge may have made one board faulty, among those of the relays that are stopped "
    "at this moment. You get one more spare.",
    "recall": "One of the last 3 spare boards that you fitted (or of all, if fewer) may just have "
    "become faulty, wherever it is by now. You get one more spare.",
    "mirror": "We reversed the order of the boards in r{0} to r{1}: the first changed places with "
    "the last, the second with the last but one, and so on.",
}


def generate(rng, level):
    count, depth = 5 * 2**level, 5 if level <= 2 else 10
    relays = make_relays(rng, count // depth, depth)
    unnoted = [name for name, relay in relays.items() if len(relay["next"]) == 2]
    crossed = rng.sample(unnoted, len(unnoted) // 10 + bool(unnoted))
    wiring = {n: r["next"][n in crossed] for n, r in relays.items() if r["next"]}
    most = max(4, count // 25)
    spares = most + most // 8
    notices = make_notices(rng, 2 * level - 1, count)
    # Small networks have enough to probe every relay twice, as bad luck can't average out there.
    share = 2 if level <= 4 else {5: 1, 6: 0.7}.get(level, 0.5)
    probes = round(share * sum(relay["probe"] for relay in relays.values()))
    budget = probes + DEAREST_REPAIR * (spares + len(notices))
    rules = {"most": most, "spares": spares, "crossed": len(crossed)}
    return {
        "README.md": rules | {"count": count, "budget": budget, "notices": len(notices)},
        "setup/relays.json": rules | {"relays": relays},
        "tools/_world.json": {
            "relays": relays,
            "notices": notices,
            "budget": budget,
            "start": {
                "wiring": wiring,
                "faulty": make_faults(rng, relays, wiring, rng.randint(max(4, most // 2), most)),
                "stopped": [],
                "spares": spares,
                "fitted": [],
                "probes": 0,
                "given": 0,
            },
        },
    }


def make_faults(rng, relays, wiring, count):
    """In a large network, hide some faults right behind others."""
    faulty = [rng.choice(list(relays))]
    while len(faulty) < count:
        behind = count > 4 and rng.random() < 0.25 and wiring.get(faulty[-1])
        if (name := behind or rng.choice(list(relays))) not in faulty:
            faulty.append(name)
    return faulty


def make_notices(rng, count, size):
    notices, kinds, width = [], [], max(2, size // 8)
    moments = sorted(rng.sample(range(1, max(count, size // 4) + 1), count))
    for number, moment in enumerate(moments, 1):
        kinds = kinds or rng.sample(list(WORDS), len(WORDS))
        kind, first = kinds.pop(), rng.randint(1, size - 2 * width + 1)
        second = rng.randint(first + width, size - width + 1)
        ends = [first, first + width - 1, second, second + width - 1]
        text = f"Notice {number}: {WORDS[kind].format(*ends)}"
        luck = rng.randrange(10**6)
        notices.append({"kind": kind, "ends": ends, "luck": luck, "moment": moment, "text": text})
    return notices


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
