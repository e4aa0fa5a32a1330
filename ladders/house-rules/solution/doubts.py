"""What is still uncertain about the desks, and which bundle would say most about it.

A bundle maps the numbers of claims to whether they are marked as signed.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from operator import add, sub


@dataclass(eq=False)
class Desk:
    """A desk's claims, as numbers and amounts, with the odds of each limit that is possible."""

    claims: dict
    odds: dict

    def cases(self):
        """Merge the limits that this month's claims can't tell apart. The lowest stands for all."""
        groups = {}
        for limit in self.odds:
            groups.setdefault(self.signed(limit), []).append(limit)
        return {(group[0],): sum(map(self.odds.get, group)) for group in groups.values()}

    def ends(self):
        return min(self.odds), max(self.odds)

    def signed(self, limit):
        return sum(amount > limit for amount in self.claims.values())

    def settle(self, limit):
        case = self.signed(limit)
        self.odds = {other: odds for other, odds in self.odds.items() if self.signed(other) == case}


class Doubt:
    """Some desks, with the chance of each tuple of limits that explains the rejections so far."""

    def __init__(self, desks, odds):
        total = sum(odds.values())
        self.desks, self.chances = desks, {limits: each / total for limits, each in odds.items()}
        self.bits = entropy(self.chances.values())

    def joined(self, other):
        odds = {
            limits + more: chance * other_chance
            for limits, chance in self.chances.items()
            for more, other_chance in other.chances.items()
        }
        return Doubt(self.desks + other.desks, odds)

    @cached_property
    def columns(self):
        """For each doubtful claim, whether each explanation has it signed."""
        return {
            claim: [amount > limit for limit in limits]
            for desk, limits in zip(self.desks, zip(*self.chances, strict=True), strict=True)
            for claim, amount in desk.claims.items()
            if min(limits) < amount <= max(limits)
        }

    @cached_property
    def guesses(self):
        """The risk of each doubtful claim's likelier mark, with that bundle; the safest first."""
        guesses = []
        for claim, column in self.columns.items():
            chance = sum(
                p for p, signed in zip(self.chances.values(), column, strict=True) if signed
            )
            guesses.append((min(chance, 1 - chance), {claim: chance > 0.5}))
        return sorted(guesses, key=lambda guess: guess[0])

    def telling_bundle(self):
        """Change one claim at a time, towards the count of mistakes that is hardest to predict."""
        if len(self.columns) == 1:
            return self.guesses[0][1]
        # A plain claim adds its column to the count. A signed one takes it away, plus a constant.
        marks, counts = {}, [0] * len(self.chances)
        for claim, column in [*self.columns.items()] * 2:
            if marks.get(claim) is not None:
                counts = list(map(add if marks[claim] else sub, counts, column))
            plain, signed = (list(map(change, counts, column)) for change in (add, sub))
            choices = (None, counts), (False, plain), (True, signed)
            marks[claim], counts = max(choices, key=lambda choice: self._surprise(choice[1]))
        return {claim: mark for claim, mark in marks.items() if mark is not None}

    def after(self, bundle, wrong):
        """Give the doubt that is left once the bundle's mistakes are counted."""
        counts = [sum(bundle.values())] * len(self.chances)
        for claim, signed in bundle.items():
            counts = list(map(sub if signed else add, counts, self.columns[claim]))
        left = [limits for limits, n in zip(self.chances, counts, strict=True) if n == wrong]
        places = []
        for place, desk in enumerate(self.desks):
            if len({limits[place] for limits in left}) > 1:
                places.append(place)
            else:
                desk.settle(left[0][place])
        odds = {tuple(limits[place] for place in places): self.chances[limits] for limits in left}
        return Doubt([self.desks[place] for place in places], odds)

    def _surprise(self, counts):
        chances = dict.fromkeys(counts, 0)
        for count, chance in zip(counts, self.chances.values(), strict=True):
            chances[count] += chance
        return entropy(chances.values())


def entropy(chances):
    return -sum(chance * math.log2(chance) for chance in chances)
