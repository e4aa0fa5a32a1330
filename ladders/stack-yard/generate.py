import math

from solution.planner.days import QUAY, Planner
from solution.planner.habits import reading, window
from solution.planner.notices import CHANGES, NEW_HABIT, RULES, Board

# For each level. The product of days and arrivals doubles.
DAYS = [4, 6, 8, 12, 16, 24, 32, 48]
ARRIVALS = [3, 4, 6, 8, 12, 16, 24, 32]
NOTICES = [1, 2, 3, 5, 8, 12, 18, 28]
SHIPPERS = ["alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine"]
FIRST_YARD = {"stacks": 3, "height": 4, "longest": 9}
QUAY_LIFTS, FAITHFUL, HISTORY = 3, 0.95, 40


def draw_habits(rng, shippers):
    """A ship calls every so many days, storage is billed by periods, or forecasts lean one way."""
    habits = {}
    for index, shipper in enumerate(shippers):
        cycle, lean = rng.randint(5, 8), rng.randint(0, 2)
        leaning = rng.choice([(("earliest", None), lean), (("latest", None), -lean)])
        sailing, billing = ((None, cycle), rng.randrange(cycle)), (("arrived", cycle), lean)
        habits[shipper] = [leaning, sailing, billing, sailing][index % 4]
    return habits


def draw_container(rng, shipper, day, habit, longest):
    # Level 1 has exact forecasts, so that it can be done by hand.
    width = 1 if longest == FIRST_YARD["longest"] else rng.randint(longest // 3, longest // 2 + 1)
    first = day + rng.randint(1, longest) - width // 2
    container = {"shipper": shipper, "arrived": day, "earliest": max(first, day + 1)}
    container["latest"] = min(first + width - 1, day + longest)
    liked = [d for d in window(container) if reading(habit[0], container, d) == habit[1]]
    days = liked if liked and rng.random() < FAITHFUL else window(container)
    return {**container, "collected": rng.choice(days)}


def write_notice(rng, board, day, shippers, yard):
    shipper, other = rng.sample(shippers, 2)
    span = max(1, yard["stacks"] // 8)
    first = rng.randint(1, yard["stacks"] - span)
    details = {"first": first, "last": first + span, "count": yard["height"] - 1}
    details |= {"shipper": shipper, "other": other, "day": day + yard["longest"] // 2}
    if rng.random() >= len(board.standing) / 8:
        return rng.choice([*RULES.values(), NEW_HABIT]).format(**details)
    number, rule = rng.choice(list(board.standing.items()))
    unnamed = [name for name in shippers if name not in (rule.get("shipper"), rule.get("other"))]
    kind = rng.choice(list(CHANGES))
    if rule["from"] > day or (kind == "moved" and not ("shipper" in rule and unnamed)):
        kind = "withdrawn"
    details |= {"shipper": rng.choice(unnamed or shippers), "day": day + rng.randint(2, 5)}
    return CHANGES[kind].format(**details, number=number, old=rule.get("shipper"))


def reference_cost(yard, history, containers, notices):
    planner, cost = Planner(yard, history), 1
    stacks = {number: [] for number in range(1, yard["stacks"] + 1)}
    for day, news in enumerate(notices, 1):
        for pile in stacks.values():
            pile[:] = [name for name in pile if containers[name]["collected"] > day]
        waiting = {
            name: {key: container[key] for key in ("shipper", "earliest", "latest")}
            for name, container in containers.items()
            if container["arrived"] == day
        }
        plan = planner.place({"day": day, "notices": news, "waiting": waiting, "stacks": stacks})
        cost += QUAY_LIFTS * len(plan.pop(QUAY))
        for number, added in plan.items():
            for name in added:
                mornings = {containers[below]["collected"] for below in stacks[number]}
                cost += sum(morning < containers[name]["collected"] for morning in mornings)
                stacks[number].append(name)
    return cost


def generate(rng, level):
    days, arrivals, count = DAYS[level - 1], ARRIVALS[level - 1], NOTICES[level - 1]
    height, longest = 3 + level // 3, 2 + 2 * level
    yard = {"days": days, "arrivals": arrivals, "height": height, "longest": longest}
    yard |= {"stacks": math.ceil(0.75 * arrivals * (longest + 1) / height), "quay": QUAY_LIFTS}
    if level == 1:
        yard |= FIRST_YARD
        longest = yard["longest"]
    shippers = rng.sample(SHIPPERS, level + 1)
    habits = draw_habits(rng, shippers)
    history = [
        draw_container(rng, shipper, rng.randint(-150, -longest), habits[shipper], longest)
        for shipper in shippers * HISTORY
    ]
    history.sort(key=lambda container: container["arrived"])
    names = iter(rng.sample(range(100, 100 + 20 * days * arrivals), days * arrivals))
    notice_days = sorted(rng.sample(range(1, days), count))
    board, notices, rules, containers = Board(), [], [], {}
    for day in range(1, days + 1):
        notices.append({})
        if day in notice_days:
            notices[-1][notice_days.index(day) + 1] = write_notice(rng, board, day, shippers, yard)
        rules.append(board.read(notices[-1], day))
        for shipper in rng.choices(shippers, k=arrivals):
            habit = habits[board.acts_like.get(shipper, shipper)]
            containers[f"C{next(names)}"] = draw_container(rng, shipper, day, habit, longest)
    # The fixed part is room for bad luck, where the cost is small.
    budget = 2 * reference_cost(yard, history, containers, notices) + 2 * level * (level > 1)
    # Level 1 must need no lifts, or its limit would let a guess through.
    if level == 1 and budget > 2:
        return generate(rng, level)
    rows = [history[0], *(container.values() for container in history)]
    start = {"spent": 1, "day": 1, "stacks": [[] for _ in range(yard["stacks"])], "emptied": False}
    return {
        "README.md": {**yard, "notices": count, "budget": budget},
        "setup/yard.json": yard,
        "setup/history.csv": "".join(",".join(map(str, row)) + "\n" for row in rows),
        "tests/facts.json": {"rules": rules},
        "tools/_world.json": {
            **yard,
            "containers": containers,
            "notices": notices,
            "budget": budget,
            "start": {**start, "placed": {}},
        },
    }
