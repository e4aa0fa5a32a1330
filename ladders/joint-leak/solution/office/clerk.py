"""Decides which questions must wait.

Letting a question wait is a cheap option on withholding it. A clerk gathers plans for imagined
futures, holds back the cells that repay the wait, and always keeps one sure plan open.
"""

from random import Random
from statistics import fmean, geometric_mean

from .cycles import BLUR, REFUSE, WAIT, Grid, number_of
from .notices import amend

FUTURES = 32
# The plans at hand are few, so they overstate what it would cost to do without a cell.
SAVING = 0.5
TRIES, LAST_TRIES = 4, 30


class Clerk(Grid):
    """Looks after one table."""

    def __init__(self, table, rules):
        super().__init__(table, rules)
        self.unasked = [cell for cell in range(self.side**2) if cell not in self.private]
        self.held, self.names, self.rng = {}, {}, Random(0)
        self.sure = self.plan(self.prices(dict.fromkeys(self.unasked, 1)), self.rng)

    def improve(self, prices, tries):
        plans = [self.sure, self.plan(prices, self.rng, passes=2)]
        for _ in range(tries - 1):
            shaken = [price * self.rng.uniform(0.6, 1.4) for price in prices]
            plans.append(self.plan(shaken, self.rng, passes=2))
        self.sure = min(plans, key=lambda plan: self.cost(plan, prices))

    def replies(self, questions, seen):
        """Take a round's worths, and all those seen so far. Give the replies that are ready."""
        self.names |= {number_of(name, self.side): name for name in questions}
        asked = {number_of(name, self.side): worth for name, worth in questions.items()}
        self.unasked = [cell for cell in self.unasked if cell not in asked]
        known = self.held | asked
        likely = dict.fromkeys(self.unasked, geometric_mean(seen))
        self.improve(self.prices(known | likely, self.held), TRIES if likely else LAST_TRIES)
        if not likely:
            last = {self.names[cell]: self.last_reply(cell) for cell in known}
            return {name: reply for name, reply in last.items() if reply}
        futures = []
        for _ in range(2 * FUTURES):
            future = dict(zip(likely, self.rng.choices(seen, k=len(likely)), strict=True))
            futures.append(self.prices(known | future, known))
        plans = [self.sure, *(self.plan(prices, self.rng) for prices in futures[:FUTURES])]
        needed = self.worth_holding(asked, plans, futures)
        self.held |= {cell: worth for cell, worth in asked.items() if cell in needed}
        return {self.names[cell]: "answer" for cell in asked if cell not in needed}

    def worth_holding(self, asked, plans, futures):
        """Let go of each question, dearest first, unless the plans that use it repay its wait."""
        costs = {}
        for plan in map(frozenset, plans):
            paid = [m for m in plan if m ^ 1 not in plan or self.shares[m] > self.shares[m ^ 1]]
            costs[plan] = [sum(map(prices.__getitem__, paid)) for prices in futures]

        def outlook(options):
            return fmean(map(min, zip(*(costs[plan] for plan in options), strict=True)))

        left = list(costs)
        for cell in sorted(asked, key=asked.get, reverse=True):
            rest = [plan for plan in left if plan.isdisjoint((2 * cell, 2 * cell + 1))]
            if rest and SAVING * (outlook(rest) - outlook(left)) < WAIT * asked[cell]:
                left = rest
        self.sure = min(left, key=lambda plan: sum(costs[plan]))
        return {move // 2 for plan in left for move in plan}

    def last_reply(self, cell):
        share = max((self.shares[move] for move in self.sure if move // 2 == cell), default=0)
        return {0: "answer", BLUR: "blur", REFUSE: None}[share]


class Office:
    def __init__(self, tables):
        self.tables, self.clerks, self.standing, self.seen = tables, {}, {}, []

    def replies(self, news):
        """Take what a round shows, and give a reply for each cell that is to have one now."""
        rules, by_table, replies = amend(self.standing, news["notices"]), {}, {}
        self.seen += news["questions"].values()
        for name, worth in news["questions"].items():
            by_table.setdefault(int(name.partition(".")[0]), {})[name] = worth
        for number, questions in by_table.items():
            if number not in self.clerks:
                self.clerks[number] = Clerk(self.tables[number], rules)
            replies |= self.clerks[number].replies(questions, self.seen)
        return replies
