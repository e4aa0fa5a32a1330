"""How far each worker had come at the crash: the counts of finished jobs that fit the evidence.

An amount of rows is a Counter. Under (worker, count) it has the rows that are there if the worker
had finished that many jobs, and under None those that are there in any case.
"""

from collections import Counter


class Progress:
    def __init__(self, jobs, logs, lost_lines):
        self.place, lengths = {}, Counter()
        for name, job in jobs.items():
            self.place[name] = job["worker"], lengths[job["worker"]]
            lengths[job["worker"]] += 1
        self.counts = [
            set(range(len(log), min(len(log) + lost_lines, lengths[worker]) + 1))
            for worker, log in enumerate(logs)
        ]
        self.links = [(name, need) for name, job in jobs.items() for need in job["needs"]]
        self.totals = []
        self.deduce()

    def _settle(self, name, finished):
        worker, place = self.place[name]
        self.counts[worker] = {n for n in self.counts[worker] if (n > place) == finished}

    def finished(self, name):
        """Give True, False, or None while it is in doubt."""
        worker, place = self.place[name]
        counts = self.counts[worker]
        return True if min(counts) > place else None if max(counts) > place else False

    def split(self, amount):
        """Give an amount's certain rows, and what each worker in doubt adds at each count."""
        certain, shares = amount[None], {}
        for worker in sorted({key[0] for key in amount if key}):
            share = {count: amount.get((worker, count), 0) for count in self.counts[worker]}
            certain += (least := min(share.values()))
            if max(share.values()) > least:
                shares[worker] = {count: rows - least for count, rows in share.items()}
        return certain, shares

    def deduce(self):
        """Strike out counts that contradict a dependency or a total, until none does."""
        before = None
        while before != (before := sum(map(len, self.counts))):
            for name, need in self.links:
                if self.finished(name):
                    self._settle(need, True)
                elif self.finished(need) is False:
                    self._settle(name, False)
            self.links = [link for link in self.links if {*map(self.finished, link)} == {None}]
            self.totals = [total for total in self.totals if self._fit(*total)]

    def _fit(self, amount, total):
        """Keep the counts with which the total can be met. Say whether it may tell more later."""
        certain, shares = self.split(amount)
        total -= certain
        for worker, share in shares.items():
            rest = sums(other for w, other in shares.items() if w != worker)
            self.counts[worker] = {
                count for count, rows in share.items() if rows <= total and rest >> total - rows & 1
            }
        return bool(shares)


def sums(shares):
    """Give the totals that these shares can make, as the bits of a number."""
    reachable = 1
    for share in shares:
        before, reachable = reachable, 0
        for rows in set(share.values()):
            reachable |= before << rows
    return reachable


def add(amounts, less=()):
    total = Counter()
    for amount in amounts:
        total.update(amount)
    total.subtract(less)
    return total
