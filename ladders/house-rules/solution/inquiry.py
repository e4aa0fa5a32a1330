"""Learns several desks' limits at once, from bundles whose rejection could say many things.

A rejection need not settle anything. Every explanation of it is kept, and the next bundle tells
them apart while it starts on further desks.
"""

import math
from dataclasses import dataclass
from operator import add

BUNDLE = 16
ENOUGH_BITS = 11
MOST_EXPLANATIONS = 8000
SAMPLE = 400


@dataclass(eq=False)
class Claim:
    number: int
    amount: int
    pages: int
    filed: bool = False


@dataclass(eq=False)
class Desk:
    """A desk's claims, with the odds of each limit that is still possible."""

    claims: list
    odds: dict

    def cases(self):
        """Merge the limits that this month's claims can't tell apart. The lowest stands for all."""
        groups = {}
        for limit in self.odds:
            groups.setdefault(self.signed(limit), []).append(limit)
        return {group[0]: sum(map(self.odds.get, group)) for group in groups.values()}

    def signed(self, limit):
        return sum(claim.amount > limit for claim in self.claims)

    def settle(self, limit):
        case = self.signed(limit)
        self.odds = {other: odds for other, odds in self.odds.items() if self.signed(other) == case}


class Inquiry:
    """Works through some desks. `odds` weighs each tuple of limits for the `open` ones."""

    def __init__(self, desks, rng):
        self.waiting, self.rng = list(desks), rng
        self.open, self.odds = [], {(): 1.0}

    def next_bundle(self):
        """Give (place of the desk, claim, signed) triples, or none if all is settled."""
        self._open_more()
        sample = self.rng.choices(list(self.odds), list(self.odds.values()), k=SAMPLE)
        options = {}
        for place, desk in enumerate(self.open):
            possible = {limits[place] for limits in self.odds}
            for claim in desk.claims:
                if min(possible) < claim.amount <= max(possible):
                    if_plain = [claim.pages * (claim.amount > limits[place]) for limits in sample]
                    options[place, claim, False] = if_plain
                    options[place, claim, True] = [claim.pages - pages for pages in if_plain]
        # Among equals the likelier mark wins, since an accepted bundle is free.
        options = dict(sorted(options.items(), key=lambda option: sum(option[1])))
        bundle, answers = [], [0] * SAMPLE
        while options and len(bundle) < BUNDLE:
            best = max(options, key=lambda option: len(set(map(add, answers, options[option]))))
            varied = list(map(add, answers, options[best]))
            if bundle and len(set(varied)) < len(set(answers)):
                break
            bundle.append(best)
            answers = varied
            options = {option: pages for option, pages in options.items() if option[1] != best[1]}
        return bundle

    def learn(self, bundle, wrong_pages):
        columns, answers = list(zip(*self.odds, strict=True)), [0] * len(self.odds)
        for place, claim, signed in bundle:
            claim.filed = not wrong_pages
            wrong = [claim.pages * ((claim.amount > limit) != signed) for limit in columns[place]]
            answers = list(map(add, answers, wrong))
        pairs = zip(self.odds.items(), answers, strict=True)
        left = dict(explanation for explanation, answer in pairs if answer == wrong_pages)

        unsettled = []
        for place, desk in enumerate(self.open):
            limit, *others = {limits[place] for limits in left}
            if others:
                unsettled.append(place)
            else:
                desk.settle(limit)
        self.open = [self.open[place] for place in unsettled]
        self.odds = {tuple(limits[place] for place in unsettled): left[limits] for limits in left}

    def _open_more(self):
        while self.waiting and self._bits() < ENOUGH_BITS:
            cases = self.waiting[-1].cases()
            if len(self.odds) * len(cases) > MOST_EXPLANATIONS:
                break
            desk, total = self.waiting.pop(), sum(self.odds.values())
            if len(cases) > 1:
                self.open.append(desk)
                self.odds = {
                    (*limits, limit): odds * more / total
                    for limits, odds in self.odds.items()
                    for limit, more in cases.items()
                }

    def _bits(self):
        total = sum(self.odds.values())
        return sum(odds * math.log2(total / odds) for odds in self.odds.values()) / total
