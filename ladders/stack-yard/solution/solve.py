"""Places each day's containers where they add least burden, and then tries moves and swaps."""

import csv
import json
from functools import cache
from itertools import accumulate

from forecasts import Forecasts
from outlook import Outlook
from scripted import SETUP, ask

YARD = json.loads((SETUP / "yard.json").read_text())
HEIGHT, LONGEST = YARD["height"], YARD["longest"]


def plan_day(stacks, waiting, goes, future):
    """Give the containers to add to each stack, from the bottom up."""
    stays = {name: [1 - gone for gone in accumulate(goes[name])] for name in goes}
    latest_first = sorted(waiting, key=lambda name: -sum(stays[name]))

    @cache
    def outlook(pile):
        if not pile:
            return Outlook([1.0] * LONGEST, [1.0] * LONGEST)
        return outlook(pile[:-1]).under(goes[pile[-1]], stays[pile[-1]])

    @cache
    def burden(stack, added):
        pile = (*stacks[stack], *sorted(added, key=latest_first.index))
        return outlook(pile).burden(HEIGHT, future) if len(pile) <= HEIGHT else float("inf")

    plan = dict.fromkeys(stacks, frozenset())

    def rise(change):
        return sum(burden(stack, added) - burden(stack, plan[stack]) for stack, added in change)

    for name in latest_first:
        plan.update(min(([(stack, plan[stack] | {name})] for stack in stacks), key=rise))
    for name in latest_first:
        home = next(stack for stack in stacks if name in plan[stack])
        changes = [
            [(home, plan[home] - {name} | back), (stack, plan[stack] - back | {name})]
            for stack in stacks
            for back in [set(), *({other} for other in plan[stack])]
            if stack != home
        ]
        plan.update(min([[], *changes], key=rise))
    return {stack: sorted(added, key=latest_first.index) for stack, added in plan.items()}


forecasts, containers = Forecasts(YARD), {}
for row in csv.DictReader((SETUP / "history.csv").read_text().splitlines()):
    forecasts.learn(row["shipper"], int(row["forecast"]), int(row["collected"]))
orders = []
for _ in range(YARD["days"]):
    news = json.loads(ask("yard.py", [*orders, "today"])[-1])
    day = news["day"]
    for name in news["collected"]:
        gone = containers.pop(name)
        forecasts.learn(gone["shipper"], gone["forecast"], day)
    containers |= {name: {**new, "arrived": day} for name, new in news["waiting"].items()}
    goes = {name: forecasts.chances(container, day) for name, container in containers.items()}
    # Near the end, few containers are left to keep room for.
    future = min(1, 4 * (YARD["days"] - day) / LONGEST)
    plan = plan_day(news["stacks"], news["waiting"], goes, future)
    orders = [*(f"put {name} {stack}" for stack in plan for name in plan[stack]), "next"]
ask("yard.py", orders)
