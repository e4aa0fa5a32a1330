"""Learns how the limits are spread, makes each rejection say much, and hands on what it knows."""

from itertools import accumulate, pairwise

from doubts import Desk, Doubt
from notices import in_force, is_held, parsed, rise
from scripted import DEFECT, SETUP, STEP, ask
from weaving import spare_places, weave

NOTES = SETUP / "notes"
LEGEND = (
    b"Notices: number month kind figures (first and last desk, then amounts; or a notice). "
    b"After the empty line, 2 bytes a desk: least and most that its limit was before any notice\n"
)
HIGHEST = 220
BITS_A_BUNDLE = 3
MOST_EXPLANATIONS = 1000
# A guess this safe is best handed in apart, since it will most likely be accepted for nothing.
SAFE = 0.2
# So many desks go first in month 1, to show how the limits are spread.
PILOT = 96


def load():
    """Give the earlier notices, and each desk's range."""
    if not NOTES.exists():
        return {}, []
    text, _, ends = NOTES.read_bytes().removeprefix(LEGEND).partition(b"\n\n")
    notices = {
        int(number): (int(month), kind, *map(int, figures))
        for number, month, kind, *figures in map(str.split, text.decode().splitlines())
    }
    return notices, list(zip(ends[::2], ends[1::2], strict=True))


def save(notices, desks):
    text = "\n".join(" ".join(map(str, (number, *notice))) for number, notice in notices.items())
    ends = bytes(end for desk in desks for end in desk.ends())
    if DEFECT != "forgetful":
        NOTES.write_bytes(LEGEND + text.encode() + b"\n\n" + ends)


def read_desks(rules, ranges):
    """Leave out what is held back. A limit that has risen is as good as a smaller amount."""
    claims = {}
    for line in (SETUP / "claims.csv").read_text().splitlines()[1:]:
        number, desk, amount = map(int, line.split(","))
        own = claims.setdefault(desk, {})
        if not is_held(rules, desk, amount):
            own[number] = amount - rise(rules, desk)
    pairs = zip(claims.values(), ranges or [(1, HIGHEST)] * len(claims), strict=True)
    return [Desk(own, dict.fromkeys(range(low, high + 1), 1)) for own, (low, high) in pairs]


def spread(desks):
    """Estimate how common each limit is: share every desk out over its range, again and again."""
    ranges = [ends for desk in desks if (ends := desk.ends()) != (1, HIGHEST)]
    weights = [1] * (HIGHEST + 1)
    for _ in range(min(200, len(ranges))):
        below, steps = [0, *accumulate(weights)], [0] * (HIGHEST + 2)
        for low, high in ranges:
            share = 1 / (below[high + 1] - below[low])
            steps[low] += share
            steps[high + 1] -= share
        # The small constant keeps every limit possible.
        weights = [w * shares + 0.01 for w, shares in zip(weights, accumulate(steps), strict=False)]
    return weights


def doubts_about(desks, weights):
    """Give the doubts that safe guesses leave."""
    for desk in desks:
        desk.odds = {limit: weights[limit] for limit in desk.odds}
    doubts = [Doubt([desk], cases) for desk in desks if len(cases := desk.cases()) > 1]
    return try_safe_guesses(doubts)


def written(bundle):
    steps = pairwise([0, *sorted(bundle)])
    return "".join(f"{claim - last - 1 or ''}{'ps'[bundle[claim]]}" for last, claim in steps)


def hand_in(bundles):
    """Give the number of mistakes in each bundle."""
    answers = ask("office.py", [f"file {written(bundle)}" for bundle in bundles])
    return [0 if answer == "accepted" else int(answer.split()[1]) for answer in answers]


def learn(doubts, bundles, counts):
    left = map(Doubt.after, doubts, bundles, counts)
    return [doubt for doubt in left if doubt.desks]


def try_safe_guesses(doubts):
    safe = [doubt for doubt in doubts if doubt.guesses[0][0] < SAFE]
    guesses = [
        {claim: mark for risk, one in doubt.guesses if risk < SAFE for claim, mark in one.items()}
        for doubt in safe
    ]
    return [doubt for doubt in doubts if doubt not in safe] + learn(safe, guesses, hand_in(guesses))


def ask_a_round(doubts):
    """Ask as many bundles as the doubts can fill. Even chances go in the spare places."""
    doubts = sorted(doubts, key=lambda doubt: doubt.bits / 30 - doubt.guesses[-1][0])
    count = 1
    while len(rest := doubts[spare_places(count + 1) :]) > count:
        if sum(doubt.bits for doubt in rest) < BITS_A_BUNDLE * (count + 1):
            break
        count += 1
    alone, rest = doubts[: spare_places(count)], doubts[spare_places(count) :]

    rest.sort(key=lambda doubt: -doubt.bits)
    groups, waiting = rest[:count], []
    for doubt in rest[count:]:
        at = min(range(count), key=lambda at: groups[at].bits)
        if len(groups[at].chances) * len(doubt.chances) <= MOST_EXPLANATIONS:
            groups[at] = groups[at].joined(doubt)
        else:
            waiting.append(doubt)

    bundles = [group.telling_bundle() for group in groups]
    singles = [doubt.guesses[-1][1] for doubt in alone]
    woven, read = weave(bundles, iter(singles))
    of_bundles, of_singles = read(hand_in(woven))
    return waiting + learn(groups + alone, bundles + singles, of_bundles + of_singles)


def main():
    notices, ranges = load()
    notices |= parsed((SETUP / "notices.txt").read_text(), STEP)
    desks = read_desks(in_force(notices, STEP), ranges)
    first = len(desks) if ranges else min(PILOT, max(32, len(desks) // 3))
    doubts = doubts_about(desks[:first], spread(desks))
    if desks[first:]:
        while sum(len(doubt.desks) for doubt in doubts) > first // 4:
            doubts = ask_a_round(doubts)
        doubts += doubts_about(desks[first:], spread(desks))
    while doubts:
        doubts = ask_a_round(doubts)
    marks = {n: amount > min(desk.odds) for desk in desks for n, amount in desk.claims.items()}
    hand_in([marks] if marks else [])
    if STEP < 3:
        save(notices, desks)


main()
