"""Two bits for a draft: given the right amount, they tell which of three swaps was booked."""

from itertools import combinations, permutations

ORDERS = list(permutations(range(4)))


def swaps(digits):
    return [(*digits[:at], digits[at + 1], digits[at], *digits[at + 2 :]) for at in range(3)]


def colour(tags, rivals):
    """Tag each order of four digits, so that no two that one fix could refer to are alike."""
    if len(tags) == len(ORDERS):
        return tags
    order = ORDERS[len(tags)]
    for tag in range(4):
        clash = any(tags[other] == tag and (other, order) in rivals for other in tags)
        if not clash and (finished := colour(tags | {order: tag}, rivals)):
            return finished
    return None


TAGS = colour({}, {pair for order in ORDERS for pair in combinations(sorted(swaps(order)), 2)})


def tag_of(digits):
    return TAGS[tuple(sorted(digits).index(digit) for digit in digits)]


def booked(right, tag):
    """Give the signed amount that a draft had before its fix."""
    digits = next(digits for digits in swaps(right[1:]) if tag_of(digits) == tag)
    return int(right[0] + "".join(digits))
