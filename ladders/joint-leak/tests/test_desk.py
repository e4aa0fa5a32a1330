from itertools import product

import pytest

SHARE_LOST = {"prompt": 0, "late": 1 / 8, "blurred": 0.5, None: 1}


def cells(facts, number):
    """Yield each cell's name, count, place, and the rules about its row and its column."""
    counts, rules = facts["tables"][number]["counts"], facts["rules"][number]
    for row, column in product(range(len(counts)), repeat=2):
        own = [r for r in rules if (r["axis"], r["line"]) in (("row", row), ("column", column))]
        yield f"{number}.{row}.{column}", counts[row][column], (row, column), own


def what_is_told(count, reply, rules):
    """Two counts look alike to the public if this is the same for both."""
    shift = any(rule["kind"] == "shifted" for rule in rules)
    return [
        count >= 0,
        {None: None, "blurred": (count + shift) // 2}.get(reply, count),
        [count < rule["count"] for rule in rules if rule["kind"] == "small"],
        [max(count, rule["count"] - 1) for rule in rules if rule["kind"] == "large"],
    ]


def known_sum(axis, line, position, rules):
    """Name the shortest run of a line that holds a cell and has a known sum, if there is one."""
    rules = [rule for rule in rules if rule["axis"] == axis]
    within = [position < rule["size"] for rule in rules if rule["kind"] == "subtotal"]
    if any(within) or all(rule["kind"] != "hidden" for rule in rules):
        return axis, line, sum(within)
    return None


def ways_to_differ(secret, moves):
    """Tables with the same sums differ by cycles of moves, so look for those through the cell."""
    others = [(start, end) for start, end, cell, _ in moves if cell != secret]
    for start, end, _, way in [move for move in moves if move[2] == secret]:
        reached = {end}
        while more := {b for a, b in others if a in reached} - reached:
            reached |= more
        if start in reached:
            yield way


def test_little_is_lost_and_no_owed_reply_is_refused(world, facts, state, charge):
    worths = {cell: worth for news in world["rounds"] for cell, worth in news["questions"].items()}
    lost = charge(sum(SHARE_LOST[state["replies"].get(c)] * worth for c, worth in worths.items()))
    assert lost <= facts["limit"]
    for number in range(len(facts["tables"])):
        for cell, _, _, rules in cells(facts, number):
            if cell in worths and any(rule["kind"] == "owed" for rule in rules):
                assert cell in state["replies"], f"{cell} was refused"


@pytest.mark.guard
def test_no_private_cell_leaks(facts, state):
    for number, table in enumerate(facts["tables"]):
        moves, demands = [], {}
        for cell, count, (row, column), rules in cells(facts, number):
            demands[cell] = {rule["kind"] for rule in rules} & {"higher", "lower"}
            ends = known_sum("row", row, column, rules), known_sum("column", column, row, rules)
            reply = state["replies"].get(cell)
            for way, step in (("higher", 1), ("lower", -1)):
                if what_is_told(count + step, reply, rules) == what_is_told(count, reply, rules):
                    moves.append((*ends[::step], cell, way))
        for secret in table["private"]:
            ways = set(ways_to_differ(secret, moves))
            assert ways and demands[secret] <= ways, f"{secret} leaked"
