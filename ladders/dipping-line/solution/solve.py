"""Gives each job its best follower, which makes rings, and then joins the rings into one."""

import csv
import math

from line import ZINC, gap, idle_minutes, nearest_first, timetable
from scripted import SETUP


def cheapest_followers(gaps):
    """Solve the assignment problem by shortest augmenting paths."""
    count = len(gaps)
    prices, leader, follower = [0] * count, [None] * count, [None] * count
    for start in range(count):
        distance = {job: gaps[start][job] - prices[job] for job in range(count)}
        came_from, settled = [start] * count, {}
        while True:
            job = min(distance, key=distance.get)
            settled[job] = reached = distance.pop(job)
            if (rival := leader[job]) is None:
                break
            row, base = gaps[rival], reached - gaps[rival][job] + prices[job]
            for other, known in distance.items():
                if (further := base + row[other] - prices[other]) < known:
                    distance[other], came_from[other] = further, rival
        for other, known in settled.items():
            prices[other] += known - reached
        while job is not None:
            leader[job] = before = came_from[job]
            follower[before], job = job, follower[before]
    return follower


def ring_of(start, follower):
    ring = [start]
    while follower[ring[-1]] != start:
        ring.append(follower[ring[-1]])
    return ring


def join_rings(follower, gaps):
    """Let a job inside the first ring and one outside it trade followers, as cheaply as can be."""

    def rise(a, b):
        return (
            gaps[a][follower[b]]
            + gaps[b][follower[a]]
            - gaps[a][follower[a]]
            - gaps[b][follower[b]]
        )

    while len(ring := ring_of(0, follower)) < len(follower):
        outside = sorted(set(range(len(follower))) - set(ring))
        _, a, b = min((rise(a, b), a, b) for a in ring for b in outside)
        follower[a], follower[b] = follower[b], follower[a]
    return ring


def best_order(jobs, zinc):
    tables = [timetable(job, zinc) for job in jobs]
    # Number 0 stands for the empty line, with which the day begins and ends.
    gaps = [[0, *(sum(job[:zinc]) for job in jobs)]]
    gaps += [[0, *(gap(first, second) for second in tables)] for first in tables]
    for number, row in enumerate(gaps):
        row[number] = math.inf
    joined = [number - 1 for number in join_rings(cheapest_followers(gaps), gaps)[1:]]
    orders = joined, nearest_first(jobs, zinc)
    return min(orders, key=lambda order: idle_minutes([jobs[job] for job in order], zinc))


(_, *baths), *rows = csv.reader((SETUP / "jobs.csv").read_text().splitlines())
order = best_order([list(map(int, row[1:])) for row in rows], baths.index(ZINC))
(SETUP / "order.txt").write_text("".join(rows[job][0] + "\n" for job in order))
