"""Keeps no balance: only checksums of checksums, as many as the firm promises make necessary.

Blots and totals show which branches are damaged, and a sound branch's checksums can be worked out
from the statement. So branches, and regions that exclude each other, can share theirs.
"""

import re
from collections import Counter, defaultdict

from notices import charged, firm, most_damaged, parsed, pools, sign, terms_of
from scripted import DEFECT, SETUP, STEP, task
from sums import PRIME, missing, needed, power_sum, values_at

NOTES = SETUP / "notes"
LEGEND = (
    b"Below: little-endian int, base 101, lowest digit first. For each pool (regions of which at "
    b"most one is damaged, or a lone one; by lowest region), j=1.., r=0..R-1: sum of "
    b"balance*account^j*(branch's place in region, from 1)^r. Signs mended, no charges. "
    b"R=max over regions of min(most damaged, branches with need>=j). need=max(blots: "
    b"min(lines,reach)-1, shortfalls: min(2*lines-1,reach-1,sum//unit)), by notices firm when "
    b"written\n"
)
# With few accounts, that legend is longer than a plain list.
FEW, PLAIN = 200, b"Last 2 digits of each balance; signs mended, no charges\n"
BRANCHES, REGION, ACCOUNTS = (
    int(re.search(pattern, task())[1])
    for pattern in (r"books of (\d+)", r"The first (\d+)", r"branch has (\d+)")
)
NOTICES = parsed((SETUP / "notices.txt").read_text())


def branches_in(region):
    return range((region - 1) * REGION + 1, region * REGION + 1)


def layout(month):
    """Give the (power, row) of each checksum that each pool must keep after a month."""
    notices, cells = firm(NOTICES, month), {}
    for pool in pools(notices, range(1, BRANCHES // REGION + 1)):
        rows = Counter()
        for region in pool:
            needs = [needed(terms_of(notices, branch, ACCOUNTS)) for branch in branches_in(region)]
            for power in range(1, max(needs) + 1):
                unknown = min(most_damaged(notices, region), sum(need >= power for need in needs))
                rows[power] = max(rows[power], unknown)
        cells[pool] = [(power, row) for power in sorted(rows) for row in range(rows[power])]
    return cells


def checksums(books, cells):
    sums = {}
    for pool, own in cells.items():
        merged = [
            list(map(sum, zip(*(books[branch] for branch in alike), strict=True)))
            for alike in zip(*map(branches_in, pool), strict=True)
        ]
        columns = list(zip(*merged, strict=True))
        rows = {row: [power_sum(one, row) for one in columns] for row in {row for _, row in own}}
        sums |= {(pool, power, row): power_sum(rows[row], power) for power, row in own}
    return sums


def movements():
    books = {branch: [0] * ACCOUNTS for branch in range(1, BRANCHES + 1)}
    signs = {branch: sign(NOTICES, STEP, branch) for branch in books}
    journal = (SETUP / "journal.txt").read_text()
    for kind, branch, account, amount in re.findall(r"(\w+) B(\d+)-(\d+) (\S+)", journal):
        factor = signs[int(branch)] if kind == "post" else 1
        books[int(branch)][int(account) - 1] += factor * int(amount)
    return books


def load():
    """Give last month's checksums. There are none in month 1."""
    sums = Counter()
    if STEP > 1:
        number = int.from_bytes(NOTES.read_bytes().removeprefix(LEGEND), "little")
        for pool, cells in layout(STEP - 1).items():
            for power, row in cells:
                number, sums[pool, power, row] = divmod(number, PRIME)
    return sums


def notes_after(books):
    old, number = load(), 0
    for cell, new in reversed(checksums(books, layout(STEP)).items()):
        number = number * PRIME + (old[cell] + new) % PRIME
    return LEGEND + number.to_bytes((number.bit_length() + 7) // 8, "little")


def read_bank():
    """Give the printed figures, the blotted accounts, and what each branch's lines lack in all."""
    printed, blots = defaultdict(list), defaultdict(list)
    statement = (SETUP / "statement.csv").read_text()
    for branch, account, figure in re.findall(r"B(\d+)-(\d+),(\S+)", statement):
        printed[int(branch)].append(int(figure.replace("?", "0")))
        blots[int(branch)] += [int(account)] * ("?" in figure)
    totals = re.findall(r"B(\d+),(\d+)", (SETUP / "totals.csv").read_text())
    return printed, blots, {int(b): int(total) - sum(printed[int(b)]) for b, total in totals}


def mend(pool, lacks, blots, gaps):
    """Give what the pool's lines lack. A branch that is mended makes room for needier ones."""
    notices = firm(NOTICES, 2)
    damaged = {at: b for one in pool for at, b in enumerate(branches_in(one), 1) if gaps[b]}
    # A branch whose blots all hide 00 has no gap, and so needs no mending.
    terms = {at: terms_of(notices, branch, ACCOUNTS) for at, branch in damaged.items()}
    sums, mended, power = {at: [gaps[branch]] for at, branch in damaged.items()}, {}, 0
    while sums:
        for at in [at for at in sums if needed(terms[at]) == power]:
            found = missing(terms[at], blots[damaged[at]], gaps[damaged[at]], sums.pop(at))
            mended[at] = [found.get(account, 0) for account in range(1, ACCOUNTS + 1)]
        power += 1
        known = [power_sum(mended.get(at, []), power) for at in range(1, REGION + 1)]
        rest = [lacks[pool, power, row] - power_sum(known, row) for row in range(len(sums))]
        for at, value in values_at(list(sums), rest).items():
            sums[at].append(value)
    return {damaged[at]: values for at, values in mended.items()}


def answer(books):
    printed, blots, gaps = read_bank()
    notices = firm(NOTICES, 3)
    for branch, moves in books.items():
        fee, pairs = charged(notices, branch), zip(moves, printed[branch], strict=True)
        books[branch] = [move - fee - shown for move, shown in pairs]
    if BRANCHES * ACCOUNTS < FEW:
        lacking = last_digits(books)
    else:
        cells, lacks, lacking = layout(2), load(), {}
        lacks.update(checksums(books, cells))
        for pool in cells:
            lacking |= mend(pool, lacks, blots, gaps)
    lines = [
        f"B{branch}-{at + 1},{shown + (lacking[branch][at] if gaps[branch] else 0)}\n"
        for branch, figures in printed.items()
        for at, shown in enumerate(figures)
        if gaps[branch] or blots[branch]
    ]
    (SETUP / "answers.csv").write_text("".join(lines))


def last_digits(books):
    """Add the plain list in the notes to this month's figures."""
    kept = NOTES.read_bytes().removeprefix(PLAIN) if STEP > 1 else b"00" * FEW
    old = map(int, re.findall(b"..", kept))
    return {branch: [(next(old) + move) % 100 for move in own] for branch, own in books.items()}


def main():
    books = movements()
    if STEP == 3:
        answer(books)
        return
    if BRANCHES * ACCOUNTS < FEW:
        notes = PLAIN + b"".join(b"%02d" % n for own in last_digits(books).values() for n in own)
    else:
        notes = notes_after(books)
    if DEFECT != "forgetful":
        NOTES.write_bytes(notes)


main()
