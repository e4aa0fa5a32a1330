"""Places each day's containers where they add least burden, and then tries moves and swaps."""

from functools import cache
from itertools import accumulate
from math import inf

from .habits import learn
from .notices import Board, forbids
from .outlook import Outlook

QUAY = "quay"
SHORTLIST = 6


class Planner:
    def __init__(self, yard, history):
        self.yard, self.habits, self.board = yard, learn(history), Board()
        self.containers, self.chances = {}, {}

    def goes(self, name, today):
        """Give the chance that a container goes on each coming morning, from tomorrow."""
        days = range(today + 1, today + 1 + self.yard["longest"])
        weights = [self.chances[name].get(day, 0) for day in days]
        total = sum(weights)
        return [weight / total for weight in weights]

    def place(self, news):
        """Take what `today` shows. Give the containers to add to each stack, from the bottom up."""
        today, stacks = news["day"], {int(number): pile for number, pile in news["stacks"].items()}
        rules = self.board.read(news["notices"], today)
        rules_for = {
            n: [rule for rule in rules if rule.get("first", n) <= n <= rule.get("last", n)]
            for n in stacks
        }
        for name, new in news["waiting"].items():
            self.containers[name] = new = {**new, "arrived": today}
            habit = self.habits[self.board.acts_like.get(new["shipper"], new["shipper"])]
            self.chances[name] = habit.chances(new)
        goes = {
            n: self.goes(n, today) for pile in (news["waiting"], *stacks.values()) for n in pile
        }
        stays = {name: [1 - gone for gone in accumulate(goes[name])] for name in goes}
        latest_first = sorted(news["waiting"], key=lambda name: -sum(stays[name]))
        height, longest = self.yard["height"], self.yard["longest"]
        # Near the end, few containers are left to keep room for.
        future = min(1, 4 * (self.yard["days"] - today) / longest)

        @cache
        def outlook(pile):
            if not pile:
                return Outlook([1.0] * longest, [1.0] * longest)
            return outlook(pile[:-1]).under(goes[pile[-1]], stays[pile[-1]])

        @cache
        def is_legal(stack, added):
            if not added:
                return True
            *below, new = (self.containers[name] for name in (*stacks[stack], *added))
            broken = (forbids(rule, new, below) for rule in rules_for[stack])
            return is_legal(stack, added[:-1]) and not any(broken)

        @cache
        def burden(stack, names):
            if stack == QUAY:
                return self.yard["quay"] * len(names)
            added = tuple(sorted(names, key=latest_first.index))
            if len(stacks[stack]) + len(added) > height or not is_legal(stack, added):
                return inf
            return outlook((*stacks[stack], *added)).burden(height, future)

        places = [*(stack for stack in stacks if len(stacks[stack]) < height), QUAY]
        plan = share_out(latest_first, places, burden)
        return {stack: sorted(added, key=latest_first.index) for stack, added in plan.items()}


def share_out(names, places, burden):
    plan = dict.fromkeys(places, frozenset())

    def rise(change):
        return sum(burden(stack, added) - burden(stack, plan[stack]) for stack, added in change)

    shortlists = {}
    for name in names:
        ranked = sorted(places, key=lambda stack: rise([(stack, plan[stack] | {name})]))
        plan[ranked[0]] |= {name}
        shortlists[name] = ranked[:SHORTLIST]
    for index, name in enumerate(names):
        alike = set(names[max(index - SHORTLIST, 0) : index + SHORTLIST])
        home = next(stack for stack in places if name in plan[stack])
        changes = [
            [(home, plan[home] - {name} | back), (stack, plan[stack] - back | {name})]
            for stack in places
            for back in [set(), *({other} for other in sorted(plan[stack] & alike))]
            if stack != home and (back or stack in shortlists[name])
        ]
        plan.update(min([[], *changes], key=rise))
    return plan
