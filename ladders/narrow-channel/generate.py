from solution.notices import read_notices

WEEKS = [range(start, start + 40) for start in range(0, 160, 40)]
GUESTS_PER_HOST = 4
TEAMS = "audit brand claims design export fleet grants hiring legal media press risk sales tax"


def host_calendar(rng):
    return sorted(slot for week in WEEKS for slot in rng.sample(week, 26))


def guest_calendar(rng, host):
    """With four shared slots in a week, the host's other meetings can't take them all."""
    free = []
    for week in WEEKS:
        slots = []
        while len(set(host).intersection(slots)) < GUESTS_PER_HOST:
            slots = rng.sample(week, 10)
        free += slots
    return sorted(free)


def awkward_calendar(rng, host):
    """Share only four slots a week, and those near the start or the end of it."""
    free = []
    for week in WEEKS:
        week = week[:: rng.choice([1, -1])]
        free += [slot for slot in week if slot in host][:GUESTS_PER_HOST]
        free += rng.sample([slot for slot in week if slot not in host][4:], 6)
    return sorted(free)


def guests_of(rng, host):
    if rng.random() < 1 / 64:
        return [awkward_calendar(rng, host)] * GUESTS_PER_HOST
    kinds = rng.choices([guest_calendar, awkward_calendar], [15, 1], k=GUESTS_PER_HOST)
    return [kind(rng, host) for kind in kinds]


def draw_notices(rng, teams, travelling, changes):
    """Send some teams away, and then change the plans."""
    notices = [f"Everybody in team {t} is away in week {rng.randrange(4)}." for t in travelling]
    for _ in range(changes):
        team, (was, week) = rng.choice(travelling), rng.sample(range(4), 2)
        one, other = sorted(rng.sample(range(len(teams)), 2))
        parity = rng.choice(["odd", "even"])
        kinds = {
            f"In team {team}, those away in week {was} go in week {week} instead.": 4,
            f"In team {team}, those with {parity} numbers are not away after all.": 1,
            f"Of numbers {one} to {other} inclusive, those who are away go one week later "
            "(week 3 becomes week 0).": 4,
            f"Numbers {one} and {other} swap plans: each is away when, and only when, "
            "the other would have been.": 2,
        }
        notices += rng.choices(list(kinds), list(kinds.values()))
    for number in rng.sample(range(len(travelling), len(notices)), changes // 4):
        notices.append(f"Disregard N{number + 1}: work out the plans as if it had never been sent.")
    return notices


def numbered(notices):
    return "".join(f"N{number}: {notice}\n" for number, notice in enumerate(notices, 1))


def draw_office(rng, size, changes, is_hosts):
    """Give the teams, the notices, and who is away. Of the guests, one small team travels."""
    while True:
        names = rng.sample(TEAMS.split(), min(size, 2 + changes // 2) if is_hosts else 14)
        teams = rng.choices(names, [1] + [1 if is_hosts else 2] * (len(names) - 1), k=size)
        notices = draw_notices(rng, teams, names if is_hosts else names[:1], changes)
        away, _ = read_notices(numbered(notices), teams)
        share = 1 - away.count(None) / size
        if share > 0.5 if is_hosts else 0 < share <= 0.1:
            return teams, notices, away


def listing(calendars, teams):
    rows = enumerate(zip(teams, calendars, strict=True))
    return "".join(f"{n} {team}: {' '.join(map(str, free))}\n" for n, (team, free) in rows)


def present(calendars, away):
    return [
        [s for s in free if s // 40 != week] for free, week in zip(calendars, away, strict=True)
    ]


def generate(rng, level):
    hosts = [host_calendar(rng) for _ in range(3 * 2 ** (level - 1))]
    guests = [guest for host in hosts for guest in guests_of(rng, host)]
    host_teams, host_notices, hosts_away = draw_office(rng, len(hosts), 2 * level - 2, True)
    teams, notices, away = draw_office(rng, len(guests), 2 * level - 2, False)
    tied = rng.sample([n for n, week in enumerate(away) if week is None], 2 * (level - 1))
    pairs = list(zip(tied[::2], tied[1::2], strict=True))
    for earlier, later in pairs:
        one, word, other = rng.choice([(earlier, "an earlier", later), (later, "a later", earlier)])
        notices.append(f"Meeting {one} must be in {word} week than meeting {other}.")
    files = {
        "README.md": {"hosts": len(hosts), "meetings": len(guests), "pairs": len(pairs)},
        "steps/step_2.guests/free.txt": listing(guests, teams),
        "steps/step_2.guests/notices.txt": numbered(notices),
        "tools/_world.json": {"meetings": len(guests), "budget": 0, "start": {"booked": {}}},
        "tests/facts.json": {
            "hosts": present(hosts, hosts_away),
            "guests": present(guests, away),
            "pairs": pairs,
        },
    }
    for step in (1, 3):
        files[f"steps/step_{step}.hosts/free.txt"] = listing(hosts, host_teams)
        files[f"steps/step_{step}.hosts/notices.txt"] = numbered(host_notices)
    return files
