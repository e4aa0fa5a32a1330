"""The bank's notices: how they are worded, and what they come to."""

import math
import re
from collections import namedtuple
from dataclasses import dataclass

WORDING = {
    "branches": "At most {} of the branches in region {} will be damaged.",
    "either": "Of regions {} and {}, at most one will have any damage.",
    "one of": "Of regions {}, {} and {}, at most one will have any damage.",
    "lines": "In each of branches {} to {}, at most {} of the lines will be damaged.",
    "reach": "In each of branches {} to {}, only the first {} accounts can be damaged.",
    "sum": "In each of branches {} to {}, any shortfalls will add up to at most {}.",
    "unit": "In branches {} to {}, every shortfall will be a multiple of {}.",
    "blots": "Branches {} to {} will have no blots.",
    "shortfalls": "Branches {} to {} will have no shortfalls.",
    "charge": "A single charge of {} is taken from every account of branches {} to {}.",
    "sign": "In the journal of month {}, each `post` of branches {} to {} has the wrong sign.",
    "confirm": "Notice {} is confirmed.",
    "withdraw": "Notice {} is withdrawn.",
}
Notice = namedtuple("Notice", "month kind figures provisional", defaults=[False])


@dataclass
class Terms:
    """The most that can happen to one branch."""

    lines: int
    reach: int
    sum: int
    unit: int = 1
    blots: bool = True
    shortfalls: bool = True


def written(notices):
    return "".join(
        f"Notice {number} (month {month}{', provisional' * provisional}): "
        f"{WORDING[kind].format(*figures)}\n"
        for number, (month, kind, figures, provisional) in enumerate(notices, 1)
    )


def parsed(text):
    kinds = {wording: kind for kind, wording in WORDING.items()}
    notices = []
    for month, provisional, sentence in re.findall(r"\(month (\d)(, provisional)?\): (.*)", text):
        figures = tuple(map(int, re.findall(r"\d+", sentence)))
        kind = kinds[re.sub(r"\d+", "{}", sentence)]
        notices.append(Notice(int(month), kind, figures, bool(provisional)))
    return notices


def firm(notices, month):
    """Give the notices that can be relied on in a month."""
    seen = [notice for notice in notices if notice.month <= month]
    confirmed = {notice.figures[0] for notice in seen if notice.kind == "confirm"}
    return [one for n, one in enumerate(seen, 1) if n in confirmed or not one.provisional]


def figures_of(notices, *kinds):
    return [notice.figures for notice in notices if notice.kind in kinds]


def terms_of(notices, branch, accounts):
    terms = Terms(lines=accounts, reach=accounts, sum=99 * accounts)
    for _, kind, figures, _ in notices:
        if hasattr(terms, kind) and figures[0] <= branch <= figures[1]:
            if kind == "unit":
                terms.unit = math.lcm(terms.unit, figures[2])
            elif kind in ("blots", "shortfalls"):
                setattr(terms, kind, False)
            else:
                setattr(terms, kind, min(getattr(terms, kind), figures[2]))
    return terms


def most_damaged(notices, region):
    return min(most for most, where in figures_of(notices, "branches") if where == region)


def pools(notices, regions):
    """Split the regions into groups, in each of which at most one region is damaged."""
    named = figures_of(notices, "either", "one of")
    alone = [(region,) for region in regions if not any(region in pool for pool in named)]
    return sorted(named + alone)


def sign(notices, month, branch):
    wrong = figures_of(notices, "sign")
    return -1 if any(when == month and a <= branch <= b for when, a, b in wrong) else 1


def charged(notices, branch):
    return sum(fee for fee, a, b in figures_of(notices, "charge") if a <= branch <= b)
