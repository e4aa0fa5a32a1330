"""A family tree of machines, in which one edit moves the price of a whole branch.

A tree maps each name to its parent, parents first. The root's parent is None.
"""

import heapq
from collections import Counter
from itertools import combinations, pairwise


def grow(machines):
    """Join the two most similar designs under a common base, until one is left."""
    # A design is two masks: the parts that it surely has, and those that it surely lacks.
    parts = sorted(set().union(*machines.values()))
    designs = {}
    for name, own in machines.items():
        has = sum(1 << place for place, part in enumerate(parts) if part in own)
        designs[name] = has, (1 << len(parts)) - 1 - has

    def pair(one, other):
        (has, lacks), (has_too, lacks_too) = designs[one], designs[other]
        clashes = (has & lacks_too | lacks & has_too).bit_count()
        return 2 * clashes + ((has ^ has_too) | (lacks ^ lacks_too)).bit_count(), one, other

    pairs, parents = sorted(pair(*names) for names in combinations(designs, 2)), {}
    while len(designs) > 1:
        _, one, other = heapq.heappop(pairs)
        if one in designs and other in designs:
            base = parents[one] = parents[other] = f"base{len(designs)}"
            (has, lacks), (has_too, lacks_too) = designs.pop(one), designs.pop(other)
            has, lacks = has | has_too, lacks | lacks_too
            designs[base] = has & ~lacks, lacks & ~has
            for name in list(designs)[:-1]:
                heapq.heappush(pairs, pair(name, base))
    return dict.fromkeys(designs) | dict(reversed(parents.items()))


def side_by_side(tree):
    """Give the pairs of machines that are neighbours when the tree is drawn."""
    paths = {None: ()}
    for name, parent in tree.items():
        paths[name] = (*paths[parent], name)
    return list(pairwise(sorted(tree.keys() - tree.values(), key=paths.get)))


def fewest_steps(tree, wanted):
    """Give amounts to add at the fewest names, so that each machine moves as wanted (Fitch)."""
    votes, best = {}, {}
    for name, parent in reversed(tree.items()):
        own = votes.get(name) or Counter([wanted[name]])
        most = max(own.values())
        best[name] = [value for value, count in own.items() if count == most]
        votes.setdefault(parent, Counter()).update(best[name])
    moved, steps = {None: 0}, {}
    for name, parent in tree.items():
        moved[name] = moved[parent] if moved[parent] in best[name] else best[name][0]
        if moved[name] != moved[parent]:
            steps[name] = moved[name] - moved[parent]
    return steps
