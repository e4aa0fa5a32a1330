from itertools import product

from solution.security.proof import real_requests
from solution.security.rules import (
    CERTAIN,
    CHANGES,
    GRANTS,
    HOURS,
    LIFTS,
    WORDINGS,
    Graph,
    Notices,
    implications,
    needs_of,
)

# For each level: days, teams, accounts in a team, and notices a day. The requests double.
SHAPES = [
    (1, 1, 5, 0),
    (2, 1, 5, 1),
    (2, 2, 5, 2),
    (4, 2, 5, 2),
    (4, 4, 5, 3),
    (4, 5, 8, 4),
    (8, 5, 8, 3),
    (8, 8, 10, 5),
]
NAMES = ["ana", "ben", "cal", "dia", "eve", "fin", "gil", "hue", "ida", "jon"]
TEAMS = ["sales", "legal", "stores", "design", "payroll", "support", "buying", "press"]
SUBJECTS = ["pay invoice", "change payee", "reset key", "share folder", "order laptop"]
DEVICES = ["desktop", "phone", "laptop", "tablet"]
MARKS = {"on_behalf_of": 20, "follows_up": 14, "countersigned_by": 14, None: 52}


def write_notices(rng, numbers, standing, accounts, teams):
    notices, older = {}, rng.sample(list(standing), len(standing))
    for number in numbers:
        kinds = rng.choices([LIFTS, GRANTS, CHANGES], [3, 4, 4 * bool(older)])[0]
        kind, details = rng.choice(list(kinds)), {}
        if kinds is CHANGES:
            rule = standing[changed := older.pop()]
            details = {"number": changed, "old": rule.get("team"), "other": rule.get("other")}
        free = [team for team in teams if team not in details.values()]
        if kind == "moved" and not (details["old"] and free):
            kind = "withdrawn"
        team, *others = rng.sample(free, len(free)) or teams
        if kind == "namesake" and not others:
            kind = "gate"
        details |= {"team": team, "other": others and others[0], "hour": rng.choice(HOURS[2:-1])}
        details |= {"subject": rng.choice(SUBJECTS), "device": rng.choice(DEVICES)}
        notices[str(number)] = WORDINGS[kind].format(**details, account=rng.choice(accounts))
    return notices


def write_requests(rng, accounts, first):
    slots = rng.sample(list(product(HOURS, accounts)), 4 * len(accounts))
    rows = []
    for number, (hour, account) in enumerate(sorted(slots, key=lambda slot: slot[0]), first):
        row = {"id": number, "hour": hour, "account": account}
        row |= {"subject": rng.choice(SUBJECTS), "sent_from": rng.choice(DEVICES)}
        (mark,) = rng.choices(list(MARKS), MARKS.values())
        if mark == "countersigned_by":
            row[mark] = rng.choice([other for other in accounts if other != account])
        elif mark and (earlier := [r for r in rows[-len(accounts) :] if r["account"] != account]):
            row[mark] = rng.choice(earlier)["id"]
        rows.append(row)
    return rows


def steal(rng, accounts, requests, rules, past_rules):
    """Give the thief's slots. Some lie just where a guarantee no longer holds."""
    pairs = list(implications(accounts, requests, rules))
    safe, backward = Graph(pairs).reach(CERTAIN), Graph(pair[::-1] for pair in pairs)
    grants = [rule for rule in past_rules if rule["kind"] in GRANTS]
    gaps = sorted(set(implications(accounts, requests, grants)) - set(pairs))
    plain = [(CERTAIN, (row["account"], row["hour"])) for row in requests]
    stolen, spared = set(), set()
    for options, count in ((gaps, 1 + len(accounts) // 20), (plain, 3)):
        for alibi, slot in rng.sample(options, len(options)):
            if count and slot not in safe and all(slot[0] != account for account, _ in stolen):
                lost = backward.reach(slot)
                if len(lost) <= 12 and alibi not in lost | stolen and not lost & spared:
                    stolen, spared, count = stolen | lost, spared | {alibi}, count - 1
    return stolen


def generate(rng, level):
    length, team_count, team_size, daily = SHAPES[level - 1]
    teams, names = rng.sample(TEAMS, team_count), rng.sample(NAMES, team_size)
    accounts = [f"{name}.{team}" for team in teams for name in names]
    board, past_rules, days, real, calls = Notices(), [], [], [], []

    def phone(requests):
        calls.extend(requests)
        return [request in real for request in requests]

    for day in range(length):
        numbers = range(day * daily + 1, (day + 1) * daily + 1)
        notices = write_notices(rng, numbers, board.standing, accounts, teams)
        rules = board.read(notices)
        past_rules += [rule for rule in rules if rule not in past_rules]
        requests = write_requests(rng, accounts, 4 * len(accounts) * day + 1)
        stolen = steal(rng, accounts, requests, rules, past_rules)
        real += [number for number, slots in needs_of(requests).items() if stolen.isdisjoint(slots)]
        days.append({"days_to_come": length - day - 1, "notices": notices, "requests": requests})
        real_requests(accounts, requests, rules, phone)
    # Neither approving everything nor approving nothing may pass.
    if not calls or len(real) in (0, 4 * len(accounts) * length):
        return generate(rng, level)
    # At first, there is enough to ring about every request.
    budget = 20 * level if level <= 2 else 10 * (len(calls) // 5 + 1)
    sizes = {"days": length, "each": 4 * len(accounts), "notices": length * daily}
    start = {"day": 0, "approved": []}
    return {
        "README.md": {**sizes, "budget": budget},
        "setup/accounts.json": accounts,
        "tools/_world.json": {"days": days, "real": real, "budget": budget, "start": start},
    }
