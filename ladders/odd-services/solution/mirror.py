"""What is known of one mirror. A held entry's place in the listing counts the losses before it."""

from itertools import combinations, pairwise
from typing import NamedTuple


class Stretch(NamedTuple):
    """The entries between two that are held, of which `lost` are missing."""

    entries: range
    lost: int

    def inside(self, outages):
        return [
            outage for outage in outages if outage[0] in self.entries and outage[-1] in self.entries
        ]

    def readings(self, outages):
        """List the sets of these outages that would account for the loss."""
        near = self.inside(outages)
        sets = (some for size in range(len(near) + 1) for some in combinations(near, size))
        return [some for some in sets if sum(map(len, some)) == self.lost]


class Mirror:
    def __init__(self, name, price, habits, rules):
        self.name, self.price, self.habits = name, price, habits
        self.last, self.margin = rules["entries"], rules["margin"]
        self.seen = {}
        self.restore()

    def restore(self):
        """Begin again from what it held at first. What was seen of that stays true."""
        self.tests, self.purged, self.mended = 0, 0, False
        # While its latest arrivals are being read back: those that were news, the newest first.
        self.news = None

    def _shift(self):
        """How many rows later an entry is listed than its rank among those held at first."""
        return self.tests - self.habits.lag if self.habits.newest_first else -self.purged

    def note(self, page, entries):
        """Keep the rank of each entry among those of the journal, counted as the listing runs."""
        first = (page - 1) * self.habits.size + 1 - self._shift()
        self.seen |= {e: rank for rank, e in enumerate(entries, first) if e <= self.last}

    def page_at(self, rank):
        return max(0, rank + self._shift() - 1) // self.habits.size + 1

    def far_page(self):
        """Give a page beyond every outage, which shows the whole loss."""
        return self.page_at(self.last - self.margin + 1)

    def _ranks(self):
        return self.seen | {self.last + 1 if self.habits.newest_first else 0: 0}

    def stretches(self):
        """List the stretches that have lost something."""
        gaps = (
            Stretch(range(low + 1, high), high - low - abs(high_rank - low_rank))
            for (low, low_rank), (high, high_rank) in pairwise(sorted(self._ranks().items()))
        )
        return [gap for gap in gaps if gap.lost]

    def page_near(self, stretch, entry, lost_below):
        """Give an unread page of the stretch, where this entry would be after such a loss."""
        held = len(stretch.entries) - stretch.lost
        steps = max(1, min(held, entry - stretch.entries.start + 1 - lost_below))
        rank = self._ranks()[stretch.entries.start - 1]
        return self.page_at(rank - steps if self.habits.newest_first else rank + steps)
