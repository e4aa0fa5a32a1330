"""Decides which questions about one table must wait.

Letting a question wait is a cheap option on withholding it. So besides the cells of one sure plan,
the clerk holds back those that the best plan uses in enough imagined futures.
"""

from collections import Counter
from itertools import product
from math import inf
from random import Random

from cycles import Grid

FUTURES = 24
ENOUGH = 0.25
# A plan can still dodge a dear question that is yet to come, so its mean worth overstates it.
DISCOUNT = 0.4
TRIES, LAST_TRIES = 3, 30


class Forecast:
    """The public's interest in each place, narrowed by the worths seen in all years."""

    def __init__(self, side):
        self.interests = dict.fromkeys(product(range(side), repeat=2), range(4))

    def see(self, place, worth):
        power = worth.bit_length() - 4
        self.interests[place] = [a for a in self.interests[place] if 0 <= power - a <= 6]

    def mean(self, place):
        worths = [2 ** (3 + a + b) for a in self.interests[place] for b in range(7)]
        return sum(worths) / len(worths)

    def draw(self, place, rng):
        return 2 ** (3 + rng.choice(self.interests[place]) + rng.randrange(7))


class Clerk(Grid):
    def __init__(self, counts, private, allowance):
        super().__init__(counts, private)
        self.allowance, self.rng = allowance, Random(0)
        self.unasked = [p for p in product(range(self.side), repeat=2) if p not in private]
        self.held = {}
        # The shortest cycles are within the allowance, and so is any plan that replaces them.
        prices = self.prices(dict.fromkeys(self.unasked, 2), {})
        level = [[1 if 0 < price < inf else price for price in row] for row in prices]
        self.sure = self.plan(level, self.rng)

    def improve(self, prices, tries):
        plans = [self.plan(prices, self.rng, passes=2)]
        for _ in range(tries - 1):
            shaken = [[price * self.rng.uniform(0.6, 1.4) for price in row] for row in prices]
            plans.append(self.plan(shaken, self.rng, passes=2))
        allowed = [plan for plan in plans if len(self.cells(plan)) <= self.allowance]
        self.sure = min([self.sure, *allowed], key=lambda plan: self.cost(plan, prices))

    def answer_now(self, asked, forecast):
        """Take a round's worths by place, and give the places that need not wait."""
        self.unasked = [place for place in self.unasked if place not in asked]
        known = self.held | asked
        likely = {place: DISCOUNT * forecast.mean(place) for place in self.unasked}
        self.improve(self.prices(known | likely, self.held), TRIES if likely else LAST_TRIES)
        uses = Counter()
        for _ in range(FUTURES if likely else 0):
            future = {place: forecast.draw(place, self.rng) for place in self.unasked}
            uses.update(self.cells(self.plan(self.prices(known | future, self.held), self.rng)))
        needed = self.cells(self.sure) | {p for p in uses if uses[p] >= ENOUGH * FUTURES}
        self.held |= {place: worth for place, worth in asked.items() if place in needed}
        return [place for place in asked if place not in needed]

    def last_replies(self):
        """Give the reply to each question that waited and is not refused."""
        replies = {}
        for place in self.held:
            by_blurring, by_refusing = self.moves(place)
            if by_refusing not in self.sure:
                replies[place] = "blur" if by_blurring in self.sure else "answer"
        return replies
