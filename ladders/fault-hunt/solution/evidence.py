"""What the check codes leave possible.

A suspect is a product and one of its possible price tables. An explanation is a tuple of suspects,
and a block is a list of rival explanations of the same products.
"""

from math import log2

MODULUS = 983


def bits(blocks):
    return sum(log2(len(block)) for block in blocks)


def combine(blocks, answers):
    """Join blocks into one that fits the (order, code) answers, by meeting in the middle."""
    known = {}

    def codes(explanation):
        for suspect in explanation:
            if suspect not in known:
                known[suspect] = [
                    sum(suspect.prices[q - 1] ** 3 for q in order.get(suspect.product, ()))
                    for order, _ in answers
                ]
        return added([0] * len(answers), *map(known.get, explanation))

    halves = [[((), (0,) * len(answers))]] * 2
    for block in sorted(blocks, key=len, reverse=True):
        small, large = sorted(halves, key=len)
        coded = [(each, codes(each)) for each in block]
        halves = [(a + b, added(x, y)) for a, x in small for b, y in coded], large
    wanted = {}
    for each, own in halves[0]:
        rest = tuple((code - x) % MODULUS for (_, code), x in zip(answers, own, strict=True))
        wanted.setdefault(rest, []).append(each)
    return [first + second for second, own in halves[1] for first in wanted.get(own, ())]


def added(*codes):
    return tuple(sum(column) % MODULUS for column in zip(*codes, strict=True))


def telling_order(blocks, rng):
    """Give quantities that tell each product's suspects apart, repeated so that codes mix anew."""
    order = {}
    for block in blocks:
        for column in zip(*block, strict=True):
            suspects, chosen, classes = set(column), [], 1
            for quantity in rng.sample(range(1, 100), 99):
                split = len({tuple(s.prices[q - 1] for q in (*chosen, quantity)) for s in suspects})
                if split > classes:
                    chosen, classes = [*chosen, quantity], split
            order[column[0].product] = [q for q in chosen for _ in range(rng.randint(2, 9))]
    return order
