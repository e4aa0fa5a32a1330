"""Makes each rejection say much, and hands on the range in which each desk's limit must lie."""

from itertools import combinations, pairwise

from doubts import Desk, Doubt
from scripted import DEFECT, SETUP, STEP, ask
from weaving import spare_places, weave

NOTES = SETUP / "notes"
LEGEND = (
    b"After this line, a byte b for each desk in order: "
    b"10*i < limit <= 10*j, where i,j=list(itertools.combinations(range(23),2))[b]\n"
)
RANGES = list(combinations(range(23), 2))
BITS_A_BUNDLE = 4.5
MOST_EXPLANATIONS = 1000
# A guess this safe is best handed in alone, since it will most likely be accepted for nothing.
SAFE = 0.09


def read_desks():
    claims = {}
    for line in (SETUP / "claims.csv").read_text().splitlines()[1:]:
        number, desk, amount = map(int, line.split(","))
        claims.setdefault(desk, {})[number] = amount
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
    guesses = [doubt.guesses[0][1] for doubt in safe]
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
    desks = read_desks()
    doubts = [Doubt([desk], cases) for desk in desks if len(cases := desk.cases()) > 1]
    for _ in range(3):
        doubts = try_safe_guesses(doubts)
    while doubts:
        doubts = ask_a_round(doubts)
    marks = {n: amount > min(desk.odds) for desk in desks for n, amount in desk.claims.items()}
    hand_in([marks])
    if STEP < 3:
        save(desks)


main()
