"""Finds cheap cycles of counts that could all be one off, through each private cell of a table.

Rows and columns are the nodes. A move from a row to a column says that the cell between them could
be higher, and the move back that it could be lower. A blurred count allows one of the two, and a
refused count both. A *plan* is a set of moves.
"""

from math import inf


class Grid:
    def __init__(self, counts, private):
        self.side, self.counts, self.private = len(counts), counts, private

    def moves(self, place):
        """Give the move that blurring allows, and the one that takes a refusal."""
        row, column = place
        up, down = (row, self.side + column), (self.side + column, row)
        return (down, up) if self.counts[row][column] % 2 else (up, down)

    def cells(self, plan):
        return {(min(move), max(move) - self.side) for move in plan} - set(self.private)

    def prices(self, worths, sunk):
        """Price each move. Cells in `sunk` have lost an eighth already, by waiting."""
        prices = [[inf] * 2 * self.side for _ in range(2 * self.side)]
        for place, worth in (worths | dict.fromkeys(self.private, 0)).items():
            (a, b), _ = self.moves(place)
            lost = worth / 8 if place in sunk else 0
            prices[a][b] = worth / 2 - lost
            prices[b][a] = worth - lost if self.counts[place[0]][place[1]] else inf
        return prices

    def cost(self, plan, prices):
        needs = ([move for move in self.moves(place) if move in plan] for place in self.cells(plan))
        return sum(max(prices[a][b] for a, b in moves) for moves in needs)

    def plan(self, prices, rng, passes=1):
        """Route each private cell in turn. What the others' cycles have paid for is free."""
        paths = {}
        for _ in range(passes):
            for secret in rng.sample(self.private, len(self.private)):
                paths.pop(secret, None)
                extra = [row[:] for row in prices]
                for a, b in {move for path in paths.values() for move in path}:
                    extra[b][a] = max(extra[b][a] - prices[a][b], 0)
                    extra[a][b] = 0
                paths[secret] = min(way_round(extra, *move) for move in self.moves(secret))[1]
        return {move for path in paths.values() for move in path}


def way_round(prices, start, end):
    """Give the cost and moves of the cheapest path from start to end, but for the direct one."""
    side = len(prices) // 2
    costs, previous, waiting = [inf] * len(prices), {}, {start: 0}
    costs[start] = 0
    while waiting and (node := min(waiting, key=waiting.get)) != end:
        so_far, row = waiting.pop(node), prices[node]
        for other in range(side, 2 * side) if node < side else range(side):
            if so_far + row[other] < costs[other] and (node != start or other != end):
                costs[other] = waiting[other] = so_far + row[other]
                previous[other] = node
    path, node = [], end
    while node in previous:
        path.append((previous[node], node))
        node = previous[node]
    return costs[end], path
