"""Gives each job its best follower, which makes rings, and then joins the rings into one."""

from .line import cost, nearest_first


def cheapest_followers(gaps):
    """Solve the assignment problem by shortest augmenting paths."""
    count = len(gaps)
    prices, leader, follower = list(map(min, *gaps)), [None] * count, [None] * count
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
    """Let a job inside the smallest ring and one outside it trade followers, most cheaply."""

    def rise(a, b):
        return (
            gaps[a][follower[b]]
            + gaps[b][follower[a]]
            - gaps[a][follower[a]]
            - gaps[b][follower[b]]
        )

    while True:
        running, rings = {job for job, after in enumerate(follower) if job != after}, []
        while left := running.difference(*rings):
            rings.append(ring_of(min(left), follower))
        if len(rings) == 1:
            return rings[0]
        ring = min(rings, key=len)
        outside = running - set(ring)
        _, a, b = min((rise(a, b), a, b) for a in ring for b in outside)
        follower[a], follower[b] = follower[b], follower[a]


def best_order(gaps):
    orders = join_rings(cheapest_followers(gaps), gaps)[1:], nearest_first(gaps)
    return min(orders, key=lambda order: cost(order, gaps))
