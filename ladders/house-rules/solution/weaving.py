"""Gets the counts of n bundles from n rejections, and those of many single claims for nothing.

Hand in A with B, and then A with the opposite of B. The two counts give both A's and B's, and their
sum has a known parity, so the second bundle has room for one more claim. The same trick works on
the bundles that come out of it, again and again.
"""


def spare_places(bundles):
    pairs = bundles // 2
    return pairs and pairs + spare_places(pairs) + spare_places(bundles - pairs)


def weave(bundles, singles):
    """Give the bundles to hand in, and a function that turns their counts into those wanted.

    `singles` yields bundles of one claim. The function gives the counts of `bundles`, and those
    of the singles in the order in which they were taken.
    """
    if len(bundles) < 2:
        return bundles, lambda counts: (counts, [])
    pairs = len(bundles) // 2
    firsts, seconds, odd = bundles[:pairs], bundles[pairs : 2 * pairs], bundles[2 * pairs :]
    alike, opposed = [], []
    for first, second in zip(firsts, seconds, strict=True):
        alike.append(first | second)
        opposed.append(first | {claim: not mark for claim, mark in second.items()} | next(singles))
    alike, read_alike = weave(alike + odd, singles)
    opposed, read_opposed = weave(opposed, singles)

    def read(counts):
        sums, earlier = read_alike(counts[: len(alike)])
        others, later = read_opposed(counts[len(alike) :])
        of_firsts, of_seconds, of_singles = [], [], []
        for both, other, second in zip(sums[:pairs], others, seconds, strict=True):
            of_first, of_single = divmod(both + other - len(second), 2)
            of_firsts.append(of_first)
            of_seconds.append(both - of_first)
            of_singles.append(of_single)
        return of_firsts + of_seconds + sums[pairs:], of_singles + earlier + later

    return alike + opposed, read
