"""Files the claims, and hands on the range in which each desk's limit must lie."""

import random
import re
from itertools import combinations

from inquiry import BUNDLE, Claim, Desk, Inquiry
from scripted import DEFECT, SETUP, STEP, ask

NOTES = SETUP / "notes"
LEGEND = (
    b"After this line, a byte b for each desk in order: "
    b"10*i < limit <= 10*j, where i,j=list(itertools.combinations(range(23),2))[b]\n"
)
RANGES = list(combinations(range(23), 2))
# Inquiries that run side by side share their calls of the tool.
DESKS_AN_INQUIRY = 64


def read_desks():
    claims = {}
    for line in (SETUP / "claims.csv").read_text().splitlines()[1:]:
        number, desk, amount, pages = map(int, line.split(","))
        claims.setdefault(desk, []).append(Claim(number, amount, pages))
    ranges = [(0, 22)] * len(claims)
    if NOTES.exists():
        ranges = [RANGES[byte] for byte in NOTES.read_bytes().removeprefix(LEGEND)]
    return [Desk(own, odds_in(*known)) for own, known in zip(claims.values(), ranges, strict=True)]


def odds_in(low, high):
    """The notes round a range outwards, so the limits near its ends are less likely."""
    first, last = 10 * low + 1, 10 * high
    return {
        limit: min(10, limit - first + 1 if low else 10, last - limit + 1 if high < 22 else 10)
        for limit in range(first, last + 1)
    }


def save(desks):
    ranges = [((min(desk.odds) - 1) // 10, (max(desk.odds) + 9) // 10) for desk in desks]
    if DEFECT != "forgetful":
        NOTES.write_bytes(LEGEND + bytes(map(RANGES.index, ranges)))


def hand_in(bundles):
    """Give the wrongly marked pages of each bundle."""
    requests = [
        "file " + " ".join(f"{c.number}:{'signed' if signed else 'plain'}" for *_, c, signed in own)
        for own in bundles
    ]
    answers = ask("office.py", requests)
    return [0 if answer == "accepted" else int(re.search(r"\d+", answer)[0]) for answer in answers]


def file_the_rest(desks):
    marked = [
        (claim, claim.amount > min(desk.odds))
        for desk in desks
        for claim in desk.claims
        if not claim.filed
    ]
    hand_in(marked[start : start + BUNDLE] for start in range(0, len(marked), BUNDLE))


def main():
    desks, rng = read_desks(), random.Random(STEP)
    starts = range(0, len(desks), DESKS_AN_INQUIRY)
    inquiries = [Inquiry(desks[start : start + DESKS_AN_INQUIRY], rng) for start in starts]
    while bundles := {each: bundle for each in inquiries if (bundle := each.next_bundle())}:
        for inquiry, pages in zip(bundles, hand_in(bundles.values()), strict=True):
            inquiry.learn(bundles[inquiry], pages)
    file_the_rest(desks)
    save(desks)


main()
