"""What the figures bought in one field prove, and what they make likely."""

from dataclasses import dataclass
from math import log2, prod

# The chance that the lowest, middle or highest of three draws clears a bar that one clears with p.
TAILS = {
    "junior": lambda p: p**3,
    "associate": lambda p: p * p * (3 - 2 * p),
    "senior": lambda p: 1 - (1 - p) ** 3,
}


@dataclass(eq=False)
class Worker:
    """A worker in one field. `firm` stands for the handbook that is used there."""

    name: str
    firm: str
    grade: str
    fee: int
    markup: int = 0
    slips: tuple = ()


def tail(worker, job, jobs):
    """Give the chance, before any evidence, that the worker's reach is at least `job`."""
    return TAILS[worker.grade](1 - job / (jobs + 1))


def entropy(weights):
    total = sum(weights)
    return -sum(weight / total * log2(weight / total) for weight in weights if weight)


class Evidence:
    """The figures, and bounds on each reach in order of fee. The auditor is a faultless worker."""

    def __init__(self, workers, auditor, jobs):
        self.jobs = jobs
        # Each (a, b, n) says that a's reach is at most b's plus n.
        self.links = []
        self.low = dict.fromkeys(sorted(workers, key=lambda w: w.fee), 0) | {auditor: jobs}
        self.high = dict.fromkeys(self.low, jobs)
        self.figures = {job: {} for job in range(1, jobs + 1)}

    def chance(self, worker, job):
        """Give the chance that the worker is right on the job. 0 and 1 are certainties."""
        low, high = self.low[worker], self.high[worker]
        if not low < job <= high:
            return float(job <= low)
        beyond = tail(worker, high + 1, self.jobs)
        return (tail(worker, job, self.jobs) - beyond) / (tail(worker, low, self.jobs) - beyond)

    def truths(self, job, figures=None):
        """Weigh each figure that may be the right one. None stands for one that nobody gave."""
        figures = figures or self.figures[job]
        weights = {}
        for truth in (*dict.fromkeys(figures.values()), None):
            wrong = {(w.firm, figure) for w, figure in figures.items() if figure != truth}
            # A firm has one wrong figure, which no other firm has.
            if all(len(set(side)) == len(wrong) for side in zip(*wrong, strict=True)):
                weights[truth] = prod(
                    self.chance(w, job) if figure == truth else 1 - self.chance(w, job)
                    for w, figure in figures.items()
                )
        return {truth: weight for truth, weight in weights.items() if weight}

    def deduce(self):
        """Tighten the bounds until nothing more follows."""
        before = None
        while before != (self.low, self.high):
            before = dict(self.low), dict(self.high)
            for one, other, gap in self.links:
                self.high[one] = min(self.high[one], self.high[other] + gap)
                self.low[other] = max(self.low[other], self.low[one] - gap)
            for job, figures in self.figures.items():
                unsure = [w for w in figures if self.low[w] < job <= self.high[w]]
                truths = list(self.truths(job)) if unsure else []
                for worker in unsure:
                    if truths == [figures[worker]]:
                        self.low[worker] = job
                    elif figures[worker] not in truths:
                        self.high[worker] = job - 1

    def doubt_after(self, job, worker, witness):
        """Give the expected doubt about the worker's figure once a witness has done the job too."""
        figures, truths = self.figures[job], self.truths(job)
        right, outcomes = self.chance(witness, job), {}
        for truth, weight in truths.items():
            wrong = (f for w, f in figures.items() if w.firm == witness.firm and f != truth)
            for figure, odds in ((truth, right), (next(wrong, None), 1 - right)):
                outcomes.setdefault(figure, [0, 0])[truth == figures[worker]] += weight * odds
        doubts = (sum(split) * doubt(split) for split in outcomes.values() if sum(split))
        return sum(doubts) / sum(truths.values())


def doubt(split):
    """Only certainty will do, so any doubt at all counts for a good deal."""
    return entropy(split) + 0.5 if all(split) else 0
