from collections import Counter
from itertools import accumulate


def idle_minutes(jobs, zinc):
    """Run the line job by job, with none of the solver's arithmetic."""
    free_from = [0] * len(jobs[0])
    for job in jobs:
        offsets = list(accumulate(job, initial=0))
        start = max(free - offset for free, offset in zip(free_from, offsets, strict=False))
        free_from = [start + offset for offset in offsets[1:]]
    return free_from[zinc] - sum(job[zinc] for job in jobs)


def test_every_job_runs_within_the_budget(work, facts, charge):
    order = work.read("order.txt").removeprefix("\N{BYTE ORDER MARK}").split()
    given, wanted = Counter(order), Counter(list(facts["jobs"]))
    assert not (odd := sorted((given - wanted) + (wanted - given))), f"not there once: {odd[:5]}"
    cost = charge(idle_minutes([facts["jobs"][name] for name in order], facts["zinc"]))
    assert cost <= facts["budget"]
