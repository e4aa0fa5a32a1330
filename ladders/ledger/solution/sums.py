"""Power sums modulo 101, and how a few of them give back what is missing from a branch."""

from itertools import pairwise
from operator import mul

PRIME = 101
POWERS = [[pow(place, power, PRIME) for place in range(1, PRIME)] for power in range(PRIME)]


def power_sum(values, power):
    return sum(map(mul, values, POWERS[power])) % PRIME


def needed(terms):
    """Count the power sums that mend the worst damage. The branch's total is one more, for free."""
    blots = min(terms.lines, terms.reach) - 1
    shortfalls = min(2 * terms.lines - 1, terms.reach - 1, terms.sum // terms.unit)
    return max(blots * terms.blots, shortfalls * terms.shortfalls)


def values_at(places, sums):
    """Give the values at known places, from as many of their power sums."""
    rows = [list(sums[: len(places)])]
    for place in places[:-1]:
        rows.append([(b - place * a) % PRIME for a, b in pairwise(rows[-1])])
    # Each row is free of one more place. Going back up, each tells one more value.
    values = {}
    for place, row in zip(places[::-1], rows[::-1], strict=False):
        values = {at: value * pow(at - place, -1, PRIME) % PRIME for at, value in values.items()}
        values[place] = (row[0] - sum(values.values())) % PRIME
    return values


def newton(sums, count):
    """Give the polynomial whose roots are `count` places, repeats and all, with these sums."""
    found = [1]
    for degree in range(1, count + 1):
        found.append(-sum(map(mul, found, sums[degree::-1])) * pow(degree, -1, PRIME) % PRIME)
    return found


def berlekamp_massey(sums):
    """Give the polynomial whose roots are the places of any values, from two sums for each."""
    found, spare, length = [1] + [0] * len(sums), [1] + [0] * len(sums), 0
    for at in range(len(sums)):
        spare = [0, *spare[:-1]]
        miss, before = sum(map(mul, found, sums[at::-1])) % PRIME, found
        found = [(a - miss * b) % PRIME for a, b in zip(found, spare, strict=True)]
        if miss and 2 * length <= at:
            spare, length = [a * pow(miss, -1, PRIME) % PRIME for a in before], at + 1 - length
    return found[: length + 1]


def missing(terms, blots, gap, sums):
    """Give what each damaged line lacks, from the gap in the total and the gaps in the sums."""
    if blots:
        return values_at(blots, sums)
    places = list(range(1, terms.reach + 1))
    if len(sums) < len(places):
        if (units := gap // terms.unit) < len(sums):
            locator = newton([one * pow(terms.unit, -1, PRIME) for one in sums], units)[::-1]
        else:
            locator = berlekamp_massey(sums)[::-1]
        places = [x for x in places if sum(c * x**n for n, c in enumerate(locator)) % PRIME == 0]
    return values_at(places, sums)
