import pytest

SHARE_LOST = {"prompt": 0, "late": 1 / 8, "blurred": 0.5, None: 1}


def moves(year, table, replies):
    """Yield (from, to, cell): row to column if the count could be higher, and back if lower."""
    for row, counts in enumerate(table["counts"]):
        for column, count in enumerate(counts):
            cell = f"{year}.{row}.{column}"
            reply = replies.get(cell)
            if reply is None or (reply == "blurred" and count % 2 == 0):
                yield ("row", row), ("column", column), cell
            if (reply is None and count > 0) or (reply == "blurred" and count % 2 == 1):
                yield ("column", column), ("row", row), cell


def can_differ(secret, moves):
    """Tables with the same totals differ by cycles of moves, so look for one through the cell."""
    others = [(start, end) for start, end, cell in moves if cell != secret]
    for start, end in [(start, end) for start, end, cell in moves if cell == secret]:
        reached = {end}
        while more := {b for a, b in others if a in reached} - reached:
            reached |= more
        if start in reached:
            return True
    return False


def test_enough_questions_are_answered(world, state, charge):
    shares = [
        (SHARE_LOST[state["replies"].get(cell)], worth)
        for questions in world["questions"]
        for cell, worth in questions.items()
    ]
    charge(sum(share * worth for share, worth in shares))
    withheld = sum(share >= SHARE_LOST["blurred"] for share, _ in shares)
    assert withheld <= world["allowance"]


@pytest.mark.guard
def test_no_private_cell_leaks(world, state):
    for year, table in enumerate(world["tables"]):
        possible = list(moves(year, table, state["replies"]))
        for secret in table["private"]:
            assert can_differ(secret, possible), f"{secret} leaked"
