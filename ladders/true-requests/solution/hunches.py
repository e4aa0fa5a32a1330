"""What is likely. It only chooses the calls: no request is approved on a hunch.

Each account has a distribution over its cut. The rules pass beliefs between accounts, and the
thief's leanings are learnt from the beliefs, so that the two improve each other.
"""

from collections import Counter
from itertools import accumulate
from operator import itemgetter, mul

from proof import denial

style_of = itemgetter("subject", "tone", "sent_from")
# Each style starts as if the thief had been seen to use it this often.
PRIOR = 2


class Hunches:
    def __init__(self, proof, sent):
        self.proof = proof
        self.styles = {account: list(map(style_of, rows)) for account, rows in sent.items()}
        self.odds = {account: [1.0] * proof.each for account in sent}
        self.taken_odds = proof.taken / (len(sent) - proof.taken) / (proof.last_cut + 1)
        # The chance of each cut or an earlier one, which is the chance that that turn is forged.
        self.forged, self.support = {}, {}
        self.update(rounds=8)

    def update(self, rounds=2):
        for _ in range(rounds):
            self.weigh_cuts()
            self.pass_beliefs()
            self.learn()
            self.expect_the_count()
        self.weigh_cuts()

    def chance(self, claim):
        account, turn, forged = claim
        return self.forged[account][turn] if forged else 1 - self.forged[account][turn]

    def between(self, account, low, high):
        """Give the chance that the account's cut is in a range."""
        return self.forged[account][high] - (self.forged[account][low - 1] if low else 0)

    def weigh_cuts(self):
        proof = self.proof
        odds = {account: list(turns) for account, turns in self.odds.items()}
        for (_, (account, turn, forged)), support in self.support.items():
            odds[account][turn] *= support if forged else 1 / support
        for account, turns in odds.items():
            weights = [*accumulate(reversed(turns), mul, initial=self.taken_odds)][::-1]
            weights[proof.last_cut + 1 :] = [0] * (proof.each - proof.last_cut - 1) + [1]
            possible = range(proof.low[account], proof.high[account] + 1)
            sums = list(accumulate(w * (cut in possible) for cut, w in enumerate(weights)))
            self.forged[account] = [part / sums[-1] for part in sums]

    def pass_beliefs(self):
        """A rule supports each claim as far as the other one is unlikely without the rule."""
        before, self.support = self.support, {}
        for number, rule in enumerate(self.proof.rules):
            if all(map(self.proof.is_open, rule)):
                for claim, other in (rule, rule[::-1]):
                    alone = self.chance(other) / before.get((number, other), 1)
                    alone /= alone + self.chance(denial(other))
                    fresh = 1 / max(alone, 0.01)
                    self.support[number, claim] = (fresh * before.get((number, claim), 1)) ** 0.5

    def learn(self):
        """Give each request the odds of its style, leaving out what it says about itself."""
        seen = Counter()
        for account, styles in self.styles.items():
            for style, forged in zip(styles, self.forged[account], strict=False):
                seen[style] += forged
        usual = seen.total() / len(seen) + PRIOR
        for account, styles in self.styles.items():
            turns = zip(styles, self.forged[account], strict=False)
            self.odds[account] = [(seen[style] - own + PRIOR) / usual for style, own in turns]

    def expect_the_count(self):
        """Scale the prior so that as many accounts seem taken as are known to be."""
        proof = self.proof
        found = sum(high < proof.each for high in proof.high.values())
        expected = sum(forged[proof.last_cut] for forged in self.forged.values())
        self.taken_odds *= (proof.taken - found + 0.1) / (max(expected - found, 0) + 0.1)
