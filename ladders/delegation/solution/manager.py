"""Finds each worker's reach in a field, from the cheapest worker up.

Going up, a trial that the worker gets right is work that had to be paid for anyway. And a junior
who is known to be out of depth is a cheap judge of a colleague: a figure that differs is right.
"""

from functools import cache

from evidence import Evidence, doubt, tail

# About what it costs to judge a trial for which no such junior is at hand.
DEAR_CHECK = 4
CHEAP = 3


class Manager(Evidence):
    def __init__(self, workers, auditor, jobs):
        super().__init__(workers, auditor, jobs)
        self.met = {auditor}

    def orders(self):
        """Yield lists of (worker, job) to buy. The caller files the figures before going on."""
        self.low = dict(sorted(self.low.items(), key=lambda item: item[0].fee))
        *workers, _ = self.low
        # Their notes are worth the juniors' fees. They all try one job, and so check each other.
        if juniors := [w for w in workers if w.fee <= CHEAP and w not in self.met]:
            yield [(worker, 1 + self.jobs // 6) for worker in juniors]
        for worker in workers:
            best_trial = self.search(worker)
            while job := best_trial(self.low[worker], self.high[worker])[1]:
                yield from self.judge(worker, job)
        undone = [job for job in self.figures if self.figure(job) is None]
        orders = [(next(w for w in self.able(job) if job <= self.low[w]), job) for job in undone]
        # A stranger's first figure may bring a note that changes the plan.
        if strangers := {w: (w, job) for w, job in orders if w not in self.met}:
            yield list(strangers.values())
        yield [(worker, job) for worker, job in orders if worker not in self.figures[job]]

    def able(self, job):
        return [worker for worker in self.low if job not in worker.slips]

    def figure(self, job):
        return next((f for w, f in self.figures[job].items() if job <= self.low[w]), None)

    def search(self, worker):
        """Give a function from bounds on the reach to the least waste, and the job to try next.

        The waste is weighted by the prior chance of those bounds. The job is None if it is best to
        leave the rest to dearer workers.
        """
        covered = max(low for w, low in self.low.items() if w.fee <= worker.fee)
        above = [tail(worker, job, self.jobs) for job in range(self.jobs + 2)]
        saving = {job: self.saving(worker, job) for job in self.figures}
        check = {}
        for job in self.figures:
            judge = self.judge_of(worker, job)
            check[job] = judge.fee if judge else DEAR_CHECK

        @cache
        def best_trial(low, high):
            jobs, mass = range(max(low, covered) + 1, high + 1), above[low] - above[high + 1]
            best = sum(saving[job] * (above[job] - above[high + 1]) for job in jobs), None
            for job in (job for job in jobs if job not in worker.slips):
                waste = check[job] * mass + worker.fee * (above[low] - above[job])
                if waste < best[0]:
                    waste += best_trial(job, high)[0] + best_trial(low, job - 1)[0]
                    best = (waste, job) if waste < best[0] else best
            return best

        return best_trial

    def saving(self, worker, job):
        """Give what the job is expected to cost more if it goes to somebody dearer."""
        expected, nobody_yet = 0, 1
        for other in self.low:
            if other.fee > worker.fee:
                expected += nobody_yet * self.chance(other, job) * other.fee
                nobody_yet *= 1 - self.chance(other, job)
        return expected - worker.fee

    def judge_of(self, worker, job):
        """Give the cheapest colleague who is sure to get the job wrong, if there is one."""
        colleagues = (w for w in self.able(job) if w.firm == worker.firm and w.fee < worker.fee)
        return next((w for w in colleagues if self.high[w] < job), None)

    def judge(self, worker, job):
        """Buy the worker's figure, and then second opinions until it is proved right or wrong."""
        pair = filter(None, (worker, self.judge_of(worker, job)))
        if orders := [(w, job) for w in pair if w not in self.figures[job]]:
            yield orders
        while self.low[worker] < job <= self.high[worker]:
            others = [w for w in self.able(job) if w not in self.figures[job]]
            yield [(max(others, key=lambda w: self.merit(job, worker, w)), job)]

    def merit(self, job, worker, witness):
        """Give the doubt that a second opinion would remove, for each unit of its fee."""
        truths = self.truths(job)
        right = truths.pop(self.figures[job][worker])
        gain = doubt([right, sum(truths.values())]) - self.doubt_after(job, worker, witness)
        return gain / witness.fee
