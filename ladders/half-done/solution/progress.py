"""How far each worker may have come: the numbers of finished jobs that fit the evidence."""

import random
from collections import Counter

REHEARSALS = 60


class Progress:
    def __init__(self, batch, logs):
        self.jobs = batch["jobs"]
        self.logged = {name: end for log in logs for name, end in log.items()}
        self.queues = [[] for _ in logs]
        self.place = {}
        for name, job in self.jobs.items():
            self.place[name] = job["worker"], len(self.queues[job["worker"]])
            self.queues[job["worker"]].append(name)
        self.counts = [
            set(range(len(log), min(len(log) + batch["lost_lines"], len(queue)) + 1))
            for log, queue in zip(logs, self.queues, strict=True)
        ]
        self.totals = []
        self._use_the_clock(batch["earliest"], batch["latest"])
        self.deduce()

    def _ends(self, pick):
        """Replay the batch from the logs, with the durations that `pick` takes."""
        ends, free_at = dict(self.logged), [0] * len(self.queues)
        for name, job in self.jobs.items():
            if name not in ends:
                start = max([free_at[job["worker"]], *(ends[need] for need in job["needs"])])
                ends[name] = start + pick(*job["seconds"])
            free_at[job["worker"]] = ends[name]
        return ends

    def _use_the_clock(self, earliest, latest):
        """Settle what the durations settle, and estimate the odds of the rest."""
        soonest, slowest = self._ends(min), self._ends(max)
        earliest = max([earliest, *self.logged.values()])
        for queue, counts in zip(self.queues, self.counts, strict=True):
            if max(counts) < len(queue):
                latest = min(latest, slowest[queue[max(counts)]] - 1)
        for name in self.jobs:
            if slowest[name] <= earliest:
                self._settle(name, True)
            elif soonest[name] > latest:
                self._settle(name, False)
        rng, self.odds = random.Random(0), [Counter() for _ in self.queues]
        for _ in range(REHEARSALS):
            ends = self._ends(rng.randint)
            crash = min(latest, earliest + rng.expovariate(len(self.queues) / 60))
            for queue, odds in zip(self.queues, self.odds, strict=True):
                odds[sum(ends[name] <= crash for name in queue)] += 1

    def _settle(self, name, finished):
        worker, place = self.place[name]
        self.counts[worker] = {n for n in self.counts[worker] if (n > place) == finished}

    def finished(self, name):
        """Give True, False, or None while it is in doubt."""
        worker, place = self.place[name]
        counts = self.counts[worker]
        return True if min(counts) > place else None if max(counts) > place else False

    def shares(self, loads):
        """For each worker, what it adds to the total of these loads at each possible count."""
        shares = {}
        for name, rows in loads.items():
            worker, place = self.place[name]
            share = shares.setdefault(worker, dict.fromkeys(self.counts[worker], 0))
            for count in share:
                share[count] += rows * (count > place)
        return shares

    def deduce(self):
        """Strike out counts that contradict a dependency or a total, until none does."""
        links = [(name, need) for name, job in self.jobs.items() for need in job["needs"]]
        before = None
        while before != (before := sum(map(len, self.counts))):
            links = [(name, need) for name, need in links if not self.finished(need)]
            for name, need in links:
                if self.finished(name):
                    self._settle(need, True)
                elif self.finished(need) is False:
                    self._settle(name, False)
            self.totals = [total for total in self.totals if self._fit(*total)]

    def _fit(self, loads, total):
        """Keep the counts with which the total can be met. Say whether it may tell more later."""
        shares = self.shares(loads)
        for worker, share in shares.items():
            rest = sums(other for w, other in shares.items() if w != worker)
            self.counts[worker] = {
                count for count, rows in share.items() if rows <= total and rest >> total - rows & 1
            }
        return any(self.finished(name) is None for name in loads)


def sums(shares):
    """Give the totals that these shares can make, as the bits of a number."""
    reachable = 1
    for share in shares:
        before, reachable = reachable, 0
        for rows in set(share.values()):
            reachable |= before << rows
    return reachable
