"""What an office's notices mean."""

import re


def read_notices(text, teams):
    """Give the week in which each person is away, or None, and the (earlier, later) meetings."""
    lines = [re.findall(r"\w+", line) for line in text.splitlines()]
    withdrawn = {words[2] for words in lines if words[1] == "Disregard"}
    away, pairs = [None] * len(teams), []
    for name, *words in lines:
        if name in withdrawn or words[0] == "Disregard":
            continue
        if words[0] == "Meeting":
            pair = int(words[1]), int(words[-1])
            pairs.append(pair if "earlier" in words else pair[::-1])
        else:
            away = [new_week(words, n, team, away) for n, team in enumerate(teams)]
    return away, pairs


def new_week(words, number, team, away):
    old = away[number]
    match words:
        case ["Everybody", "in", "team", named, "is", "away", "in", "week", week, *_]:
            return int(week) if team == named else old
        case ["In", "team", named, "those", "away", "in", "week", was, "go", "in", "week", week, _]:
            return int(week) if (team, old) == (named, int(was)) else old
        case ["In", "team", named, "those", "with", parity, "numbers", "are", "not", "away", *_]:
            return None if team == named and number % 2 == (parity == "odd") else old
        case ["Of", "numbers", first, "to", last, *_, "later", "week", "3", "becomes", "week", "0"]:
            return (old + 1) % 4 if old is not None and int(first) <= number <= int(last) else old
        case ["Numbers", one, "and", other, "swap", *_]:
            return away[{int(one): int(other), int(other): int(one)}.get(number, number)]
    raise ValueError(f"Unknown notice: {' '.join(words)}")
