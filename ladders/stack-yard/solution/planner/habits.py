"""Finds the habit that best explains a shipper's past, and turns forecasts into chances by it."""

from collections import Counter, defaultdict
from math import log

# A day is counted from any of these, or from the calendar's day 0, and in cycles or straight on.
ORIGINS = [None, "arrived", "earliest", "latest"]
CYCLES = [None, *range(2, 11)]


def window(container):
    return range(container["earliest"], container["latest"] + 1)


def reading(clock, container, day):
    origin, cycle = clock
    count = day - container.get(origin, 0)
    return count % cycle if cycle else count


class Habit:
    """A shipper's liking for the days on which one clock has its commonest reading."""

    def __init__(self, clock, past):
        self.clock = clock
        ((self.liked, hits),) = Counter(
            reading(clock, c, c["collected"]) for c in past
        ).most_common(1)
        possible = [len(days) / len(window(c)) for c in past if (days := self.days(c))]
        self.strength = max(hits - sum(possible), 0) / (len(possible) - sum(possible) + 1)

    def days(self, container):
        return [d for d in window(container) if reading(self.clock, container, d) == self.liked]

    def chances(self, container):
        days = window(container)
        liked = self.days(container) or days
        rest = (1 - self.strength) / len(days)
        return {day: rest + (day in liked) * self.strength / len(liked) for day in days}


def best_habit(past):
    habits = [Habit((origin, cycle), past) for origin in ORIGINS for cycle in CYCLES]
    return max(habits, key=lambda habit: sum(log(habit.chances(c)[c["collected"]]) for c in past))


def learn(history):
    by_shipper = defaultdict(list)
    for container in history:
        by_shipper[container["shipper"]].append(container)
    return {shipper: best_habit(past) for shipper, past in by_shipper.items()}
