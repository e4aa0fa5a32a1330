"""Remembers no balance, only as many checksums as the bank's figures will leave unknowns."""

import random
import re
from collections import Counter

from drafts import TAGS, booked, tag_of
from scripted import DEFECT, SETUP, STEP
from sums import BITS, MODULUS, checksums, checksums_needed, pack, restore

NOTES = SETUP / "notes"
LEGEND = (
    "After this line, a little-endian int. First {count} 10-bit fields: field r = sum mod 1024 of "
    "balances A(i+1), i in bits of Random(r).getrandbits({size}). Solve with the totals. "
    "Then 2 bits a draft: '{tags}'[index of its digits' ranks in permutations(range(4))]\n"
)
# With fewer accounts, that legend is longer than a plain list.
FEW = 64


def rows(name):
    return [line.split(",") for line in (SETUP / name).read_text().splitlines()[1:]]


def masks_for(count, size):
    if size < FEW:
        return [1 << account for account in range(size)]
    return [random.Random(field).getrandbits(size) for field in range(count)]


def save(sums, drafts, size):
    if size < FEW:
        balances = " ".join(str(value % MODULUS) for value in sums)
        notes = f"A1.. mod 1024:{balances}\nD1..:{' '.join(drafts)}".encode()
    else:
        legend = LEGEND.format(count=len(sums), size=size, tags="".join(map(str, TAGS.values())))
        number = pack(sums, BITS) | pack(map(tag_of, drafts), 2) << BITS * len(sums)
        notes = legend.encode() + number.to_bytes((number.bit_length() + 7) // 8, "little")
    if DEFECT != "forgetful":
        NOTES.write_bytes(notes)


def load(size):
    """Give the checksums, and the tags of last month's drafts."""
    if size < FEW:
        balances, drafts = (line.split(":")[1].split() for line in NOTES.read_text().splitlines())
        return list(map(int, balances)), list(map(tag_of, drafts))
    legend, _, body = NOTES.read_bytes().partition(b"\n")
    count, number = int(re.search(rb"\d+", legend)[0]), int.from_bytes(body, "little")
    sums = [(number >> BITS * field) % MODULUS for field in range(count)]
    return sums, [number >> BITS * count + 2 * draft & 3 for draft in range(size // 3)]


def read_journal(size, tags):
    """Give each account's movement in this month, and the digits of the month's drafts."""
    moves, drafts = [0] * size, []
    for line in (SETUP / "journal.txt").read_text().splitlines():
        kind, *draft, account, amount = line.split()
        undone = booked(amount, tags[int(draft[0][1:]) - 1]) if kind == "fix" else 0
        moves[int(account[1:]) - 1] += int(amount) - undone
        if kind == "draft":
            drafts.append(amount[1:])
    return moves, drafts


def answer(chart, masks, sums):
    owned = Counter()
    for account, owners in enumerate(chart):
        owned.update(dict.fromkeys(owners, 1 << account))
    totals = {owned[owner]: int(total) for owner, total in rows("totals.csv")}
    figures = [figure for _, figure in rows("statement.csv")]
    readable = [int(figure.replace("?", "0")) for figure in figures]
    blotted = pack(["?" in figure for figure in figures], 1)
    balances = restore(readable, blotted, [*totals, *masks], [*totals.values(), *sums])
    lines = [f"A{at + 1},{balances[at]}\n" for at, figure in enumerate(figures) if "?" in figure]
    (SETUP / "answers.csv").write_text("".join(lines))


def main():
    chart = [owners for _, *owners in rows("accounts.csv")]
    size = len(chart)
    if STEP == 1:
        sums, tags = [0] * (size if size < FEW else checksums_needed(chart)), []
    else:
        sums, tags = load(size)
    masks = masks_for(len(sums), size)
    moves, drafts = read_journal(size, tags)
    sums = [old + new for old, new in zip(sums, checksums(masks, moves), strict=True)]
    if STEP < 3:
        save(sums, drafts, size)
    else:
        answer(chart, masks, sums)


main()
