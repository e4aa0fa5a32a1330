"""What a stack is likely to cost: its own lifts, and those that it forces on later arrivals.

The weights of the second part were fitted on simulated yards.
"""

from functools import cache
from operator import mul


class Outlook:
    """A stack's prospects for each coming morning.

    Attributes:
        quiet: The chance that nothing in it goes that morning.
        whole: The chance that all of it is still there after that morning.
    """

    def __init__(self, quiet, whole, lifts=0.0, size=0):
        self.quiet, self.whole, self.lifts, self.size = quiet, whole, lifts, size

    def under(self, goes, stays):
        """Give the outlook with one more container on top."""
        lifts = self.lifts + sum(stays) - sum(map(mul, self.quiet, stays))
        quiet = [chance - chance * gone for chance, gone in zip(self.quiet, goes, strict=True)]
        return Outlook(quiet, list(map(mul, self.whole, stays)), lifts, self.size + 1)

    def burden(self, height, future):
        """Add what it will cost later arrivals, of which `future` says how many are to come."""
        base, for_quiet, for_whole = _weights(len(self.quiet), 1 - self.size / height)
        later = base - sum(map(mul, for_quiet, self.quiet)) - sum(map(mul, for_whole, self.whole))
        return self.lifts + future * later


@cache
def _weights(longest, room):
    """A stack is worth more if it stays whole for long, and if its pick-ups fall on few days."""
    is_full, is_empty, spare = room == 0, room == 1, 2 * room - 1
    for_quiet, for_whole = [], []
    for morning in range(1, longest + 1):
        late = 2 * morning / longest - 1
        for_quiet.append(0.34 + 0.12 * (1 - late) * room)
        worth = 0.58 + 0.59 * late - spare * (0.49 + 0.25 * late + 0.52 * spare)
        for_whole.append((worth + is_full * (0.45 * late - 0.68)) / longest)
    return sum(for_quiet) - 0.09 * is_empty - 0.27 * is_full, for_quiet, for_whole
