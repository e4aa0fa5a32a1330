"""Settles a day's requests by logic alone. Chances only choose whom to call."""

from math import log2

from .rules import CERTAIN, Graph, implications, needs_of

# A rough chance that a slot with nothing against it is the owner's.
INNOCENT = 0.97


def real_requests(accounts, requests, rules, phone):
    """`phone` takes requests, and says of each whether it is real."""
    graph, needs = Graph(implications(accounts, requests, rules)), needs_of(requests)
    used = {slots[0] for slots in needs.values()}
    proves = {request: graph.reach(*slots) & used for request, slots in needs.items()}
    known, denied = graph.reach(CERTAIN), []
    while True:
        # In each of these sets, the thief holds at least one slot.
        suspects = sorted((proves[request] - known for request in denied), key=len)
        suspects = [s for n, s in enumerate(suspects) if not any(t <= s for t in suspects[:n])]
        unsettled = {
            request: left
            for request, slots in proves.items()
            if (left := slots - known) and not any(suspect <= left for suspect in suspects)
        }
        if not unsettled:
            return [request for request, slots in proves.items() if slots <= known]
        calls = halve(suspects, unsettled) + cover(set().union(*suspects), unsettled)
        for request, is_real in zip(calls, phone(calls), strict=True):
            if is_real:
                known |= proves[request]
            else:
                denied.append(request)


def halve(suspects, unsettled):
    """Split each set of suspects, by a call that would also clear much else."""
    calls, busy = [], set()
    for suspect in suspects:
        options = [r for r, slots in unsettled.items() if slots & suspect and not slots & busy]
        if options:
            calls.append(max(options, key=lambda request: merit(unsettled[request], suspect)))
            busy |= suspect
    return calls


def merit(slots, suspect):
    others = len(slots - suspect)
    real = len(suspect - slots) / len(suspect) * INNOCENT**others
    return -real * log2(real) - (1 - real) * log2(1 - real) + real * min(others, 4) / 4


def cover(doubted, unsettled):
    """Clear, in few calls, all that no call about a suspect might clear in passing."""
    waiting = set().union(*(slots for slots in unsettled.values() if slots & doubted))
    options = {r: rest for r, slots in unsettled.items() if (rest := slots - waiting)}
    left, calls = set().union(*options.values()), []
    while left:
        calls.append(max(options, key=lambda request: len(options[request] & left)))
        left -= options[calls[-1]]
    for call in list(calls):
        if options[call] <= set().union(*(options[other] for other in calls if other != call)):
            calls.remove(call)
    return calls
