"""Checksums of balances: how many are needed, and how they give the blotted digits back.

A set of accounts is a bit mask. Ten bits of a sum are enough, since a blot hides under 1,024.
"""

import random
import statistics

BITS = 10
MODULUS = 1 << BITS


def checksums(masks, values):
    """Sum the values under each mask."""
    planes = [pack([value >> bit & 1 for value in values], 1) for bit in range(BITS)]
    return [
        sum((mask & plane).bit_count() << bit for bit, plane in enumerate(planes)) % MODULUS
        for mask in masks
    ]


def pack(fields, width):
    return sum(field % (1 << width) << width * place for place, field in enumerate(fields))


def checksums_needed(chart):
    """Rehearse the blots, and allow for a very bad draw and for sums that repeat each other."""
    rng = random.Random(0)
    draws = [cycles(rng.sample(chart, len(chart) // 2)) for _ in range(60)]
    return round(statistics.mean(draws) + 4 * statistics.stdev(draws)) + 14


def cycles(blots):
    """Count what the totals leave open. A blot joins a client to a branch; only cycles are open."""
    leader, count = {}, 0

    def find(owner):
        while leader.setdefault(owner, owner) != owner:
            leader[owner] = leader[leader[owner]]
            owner = leader[owner]
        return owner

    for client, branch in blots:
        client, branch = find(client), find(branch)
        count += client == branch
        leader[client] = branch
    return count


def restore(readable, blotted, masks, sums):
    """Fill in the blotted balances so that every sum is met, one binary digit at a time."""
    # Below its accounts, a row records which of the equations were added to make it.
    shift, pivots = len(masks), {}
    for number, mask in enumerate(masks):
        row = (mask & blotted) << shift | 1 << number
        while (top := row.bit_length()) in pivots:
            row ^= pivots[top]
        if top > shift:
            pivots[top] = row

    balances = list(readable)
    for bit in range(BITS):
        gaps = zip(sums, checksums(masks, balances), strict=True)
        solved = pack([(wanted - reached) >> bit for wanted, reached in gaps], 1)
        for top in sorted(pivots):
            if (pivots[top] & solved).bit_count() % 2:
                solved |= 1 << top - 1
                balances[top - 1 - shift] += 1 << bit
    return balances
