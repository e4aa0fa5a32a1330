"""Settle many yes-or-no questions from a few sums: 256 of them from 64.

A scheme has a row of weights, each -1, 0 or 1, for every sum. Two copies of a scheme are added in
some rows and subtracted in others. That leaves the parity of each pair of rows free to carry one
more answer.
"""


def scheme(rows):
    if rows == 0:
        return []
    if rows % 2:
        return [*([*row, 0] for row in scheme(rows - 1)), [0] * capacity(rows - 1) + [1]]
    half = scheme(rows // 2)
    added = [row + row + [int(i == j) for j in range(len(half))] for i, row in enumerate(half)]
    return added + [row + [-weight for weight in row] + [0] * len(half) for row in half]


def capacity(rows):
    if rows % 2:
        return capacity(rows - 1) + 1
    return rows and 2 * capacity(rows // 2) + rows // 2


def decode(sums):
    """Give the answers, as 0 or 1, for which the scheme of this many rows has these sums."""
    if not sums:
        return []
    if len(sums) % 2:
        return [*decode(sums[:-1]), sums[-1]]
    pairs = list(zip(sums[: len(sums) // 2], sums[len(sums) // 2 :], strict=True))
    first = decode([(plus + minus) // 2 for plus, minus in pairs])
    second = decode([(plus - minus) // 2 for plus, minus in pairs])
    return first + second + [(plus + minus) % 2 for plus, minus in pairs]
