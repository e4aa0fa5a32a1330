"""What is certain.

An account's *cut* is the number of requests that its owner sent: all of them if it was never taken.
A *claim* (account, turn, forged) says whether the thief sent the account's request of that turn,
counted from 0. Every rule says that one of two claims holds.
"""

from copy import copy


def denial(claim):
    account, turn, forged = claim
    return account, turn, not forged


class Proof:
    def __init__(self, accounts, each, taken, least):
        self.each, self.taken, self.last_cut = each, taken, each - least
        self.low, self.high = dict.fromkeys(accounts, 0), dict.fromkeys(accounts, each)
        self.rules, self.rules_about = [], {account: [] for account in accounts}

    def holds(self, claim):
        account, turn, forged = claim
        return self.high[account] <= turn if forged else self.low[account] > turn

    def is_open(self, claim):
        return self.low[claim[0]] <= claim[1] < self.high[claim[0]]

    def add_rule(self, one, other):
        self.rules.append((one, other))
        for claim, rest in ((one, other), (other, one)):
            self.rules_about[claim[0]].append((claim, rest))
            if self.holds(denial(claim)):
                self.accept(rest)

    def accept(self, *claims):
        """Take claims as true, with all that follows. Give False if that is a contradiction."""
        pending = list(claims)
        while pending := pending or self.by_counting():
            account, turn, forged = claim = pending.pop()
            if self.holds(denial(claim)):
                return False
            if self.holds(claim):
                continue
            if forged:
                self.high[account] = min(turn, self.last_cut)
            else:
                self.low[account] = turn + 1 if turn < self.last_cut else self.each
            pending += [rest for one, rest in self.rules_about[account] if self.holds(denial(one))]
        return True

    def by_counting(self):
        """Once all the taken accounts are found, the others are safe, and the other way round."""
        unsure = [a for a, high in self.high.items() if self.low[a] < high == self.each]
        missing = self.taken - sum(high < self.each for high in self.high.values())
        if missing in (0, len(unsure)):
            return [(account, self.last_cut, missing > 0) for account in unsure]
        return []

    def supposing(self, *claims):
        """Give the proof as it would be with these claims, or None if they can't hold."""
        trial = copy(self)
        trial.low, trial.high = dict(self.low), dict(self.high)
        if not trial.accept(*claims):
            return None
        found = sum(high < self.each for high in trial.high.values())
        return trial if found <= self.taken else None
