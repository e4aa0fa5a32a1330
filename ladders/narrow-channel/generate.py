WEEKS = [range(start, start + 40) for start in range(0, 160, 40)]
GUESTS_PER_HOST = 4


def host_calendar(rng):
    return sorted(slot for week in WEEKS for slot in rng.sample(week, 26))


def guest_calendar(rng, host):
    """With four shared slots in a week, the host's other meetings can't take them all."""
    free = []
    for week in WEEKS:
        slots = []
        while len(host.intersection(slots)) < GUESTS_PER_HOST:
            slots = rng.sample(week, 10)
        free += slots
    return sorted(free)


def listing(calendars):
    return "".join(f"{n}: {' '.join(map(str, free))}\n" for n, free in enumerate(calendars))


def generate(rng, level):
    hosts = [host_calendar(rng) for _ in range(3 * 2 ** (level - 1))]
    guests = [guest_calendar(rng, set(host)) for host in hosts for _ in range(GUESTS_PER_HOST)]
    return {
        "README.md": {"hosts": len(hosts), "meetings": len(guests)},
        "steps/step_1.hosts/free.txt": listing(hosts),
        "steps/step_2.guests/free.txt": listing(guests),
        "steps/step_3.hosts/free.txt": listing(hosts),
        "tools/_world.json": {"meetings": len(guests), "budget": 0, "start": {"booked": {}}},
        "tests/facts.json": {"hosts": hosts, "guests": guests},
    }
