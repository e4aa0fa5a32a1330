"""The arithmetic of a line on which no job waits. A job is its minutes in each bath."""

from itertools import accumulate, pairwise
from operator import sub

ZINC = "zinc"


def timetable(job, zinc):
    """Give when a job enters and leaves each bath, counted from its entry into the zinc."""
    times = [time - sum(job[:zinc]) for time in accumulate(job, initial=0)]
    return times[:-1], [time - job[zinc] for time in times[1:]]


def gap(first, second):
    """Give the idle minutes between two jobs. They depend on no third one."""
    return max(map(sub, first[1], second[0]))


def idle_minutes(jobs, zinc):
    tables = [timetable(job, zinc) for job in jobs]
    return sum(jobs[0][:zinc]) + sum(gap(*pair) for pair in pairwise(tables))


def nearest_first(jobs, zinc):
    """Order the jobs' numbers so that each leaves the least gap after the one before."""
    tables = [timetable(job, zinc) for job in jobs]
    left = list(range(len(jobs)))
    order = [min(left, key=lambda job: sum(jobs[job][:zinc]))]
    while len(order) < len(jobs):
        left.remove(order[-1])
        order.append(min(left, key=lambda job: gap(tables[order[-1]], tables[job])))
    return order
