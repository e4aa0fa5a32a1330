"""Finds cheap cycles of counts that could all be one off, through each private cell of a table.

A node is a run of cells whose sum is known, or else FREE. Cells are numbered row by row. Move 2n
goes from cell n's row to its column and raises the count, and move 2n + 1 goes back and lowers
it. A *plan* is a set of moves.
"""

from collections import defaultdict
from heapq import heappop, heappush
from itertools import chain
from math import inf

FREE = ""
BLUR, REFUSE, WAIT = 1 / 2, 1, 1 / 8


def number_of(cell, side):
    _, row, column = map(int, cell.split("."))
    return row * side + column


def node(axis, line, position, rules):
    own = [rule for rule in rules if rule["axis"] == axis]
    ends = [rule["size"] for rule in own if rule["kind"] == "subtotal" and rule["size"] > position]
    if not ends and any(rule["kind"] == "hidden" for rule in own):
        return FREE
    return f"{axis} {line} before {min(ends, default='its end')}"


def share_lost(count, other, rules, is_private):
    """Give the share of a cell's worth that it takes to keep another count possible."""
    for rule in rules:
        if rule["kind"] == "small" and (count < rule["count"]) != (other < rule["count"]):
            return inf
        if rule["kind"] == "large" and max(count, other) >= rule["count"]:
            return inf
    kinds = {rule["kind"] for rule in rules}
    shift = "shifted" in kinds
    if other < 0:
        return inf
    if is_private:
        return 0
    if (count + shift) // 2 == (other + shift) // 2:
        return BLUR
    return inf if "owed" in kinds else REFUSE


class Grid:
    def __init__(self, table, rules):
        self.side = len(table["counts"])
        self.private = [number_of(cell, self.side) for cell in table["private"]]
        self.ends, self.shares, self.exits = [], [], defaultdict(list)
        # Each need is some moves of a private cell, of which one must lie on a cycle.
        self.needs = []
        for cell, count in enumerate(chain(*table["counts"])):
            row, column = divmod(cell, self.side)
            lines = {"row": row, "column": column}
            own = [rule for rule in rules if lines[rule["axis"]] == rule["line"]]
            ends = node("row", row, column, own), node("column", column, row, own)
            for (start, end), other in ((ends, count + 1), (ends[::-1], count - 1)):
                self.exits[start].append((len(self.ends), end))
                self.ends.append((start, end))
                self.shares.append(share_lost(count, other, own, cell in self.private))
            if cell in self.private:
                ways = {"higher": 2 * cell, "lower": 2 * cell + 1}
                forced = [(ways[rule["kind"]],) for rule in own if rule["kind"] in ways]
                self.needs += sorted(set(forced)) or [tuple(ways.values())]

    def prices(self, worths, sunk=()):
        """Price each move. Cells in `sunk` have lost an eighth already, by waiting."""
        return [
            share and worths.get(move // 2, inf) * (share - WAIT * (move // 2 in sunk))
            for move, share in enumerate(self.shares)
        ]

    def cost(self, plan, prices):
        return sum(
            prices[move] for move in plan if move ^ 1 not in plan or self._is_dearer(move, prices)
        )

    def _is_dearer(self, move, prices):
        return (prices[move], move) > (prices[move ^ 1], move ^ 1)

    def plan(self, prices, rng, passes=1):
        """Route each need in turn, or give None. What the other cycles have paid for is free."""
        paths = {}
        for _ in range(passes):
            for need in rng.sample(self.needs, len(self.needs)):
                paths.pop(need, None)
                extra = prices[:]
                for move in sorted(set(chain(*paths.values()))):
                    extra[move ^ 1] = max(extra[move ^ 1] - prices[move], 0)
                    extra[move] = 0
                extra[need[0]] = extra[need[0] ^ 1] = best = inf
                for move in need:
                    if not self.shares[move] and (way := self.way_back(move, extra, best)):
                        best, paths[need] = way
                if best == inf:
                    return None
        return set(chain(*paths.values()))

    def way_back(self, first, prices, bound):
        """Give the cost and moves of the cheapest way to close a cycle, if it is under a bound."""
        goal, start = self.ends[first]
        costs, waiting = {start: 0}, [(0, start, ())]
        while waiting:
            so_far, here, path = heappop(waiting)
            if here == goal:
                return so_far, path
            if so_far == costs[here]:
                for move, there in self.exits[here]:
                    if (cost := so_far + prices[move]) < bound and cost < costs.get(there, inf):
                        costs[there] = cost
                        heappush(waiting, (cost, there, (*path, move)))
                        bound = cost if there == goal else bound
        return None
