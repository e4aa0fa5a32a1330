import messages
from notices import read_notices
from scripted import PRIVATE, SETUP, STEP, ask

MESSAGE = SETUP / "message"


def match(options):
    """Give as many meetings as possible a slot of their own, by augmenting paths."""
    holder = {}

    def place(meeting, tried):
        for slot in sorted(options[meeting]):
            if slot not in tried:
                tried.add(slot)
                if slot not in holder or place(holder[slot], tried):
                    holder[slot] = meeting
                    return True
        return False

    for meeting in options:
        place(meeting, set())
    return {meeting: slot for slot, meeting in holder.items()}


def open_weeks(away, pairs, offered):
    """Give the weeks that each meeting may take: the one on offer, or else any two."""
    weeks = [{0, 1, 2, 3} - {week} for week in away]
    for earlier, later in pairs:
        first, second = offered[earlier // 4], offered[later // 4]
        if first < second:
            weeks[earlier], weeks[later] = {first}, {second}
        elif first < 2:
            weeks[earlier], weeks[later] = {first}, {2, 3}
        else:
            weeks[earlier], weeks[later] = {0, 1}, {2, 3}
    return [
        [offered[meeting // 4]] if offered[meeting // 4] in own else sorted(own)[:2]
        for meeting, own in enumerate(weeks)
    ]


def take_offers(guests, away, pairs):
    """Book what fits the offers, and leave the rest to the hosts."""
    offers = messages.read_offers(MESSAGE.read_bytes(), len(guests) // 4)
    weeks = open_weeks(away, pairs, [min(offer) // 40 for offer in offers])
    booked, choices = {}, []
    for host, offer in enumerate(offers):
        meetings = range(4 * host, 4 * host + 4)
        slots = match({m: {s for s in guests[m] & offer if s // 40 in weeks[m]} for m in meetings})
        booked |= slots
        left = [(m, week) for m in meetings if m not in slots for week in weeks[m]]
        for meeting, week in left:
            # The host is busy in six of them at most, and each rival takes one more.
            needed = 6 + sum(week == other for _, other in left)
            free = sorted(s for s in guests[meeting] - set(slots.values()) if s // 40 == week)
            choices.append((meeting, free[:needed]))
    MESSAGE.write_bytes(messages.write_left_over(choices))
    return booked


def finish(hosts):
    booked = {}
    for meeting, slots in messages.read_left_over(MESSAGE.read_bytes()).items():
        booked[meeting] = min(slots & hosts[meeting // 4])
        hosts[meeting // 4].remove(booked[meeting])
    return booked


def main():
    rows = [
        line.replace(":", "").split() for line in (PRIVATE / "free.txt").read_text().splitlines()
    ]
    away, pairs = read_notices((PRIVATE / "notices.txt").read_text(), [row[1] for row in rows])
    calendars = [
        {slot for slot in map(int, row[2:]) if slot // 40 != week}
        for row, week in zip(rows, away, strict=True)
    ]
    if STEP == 1:
        MESSAGE.write_bytes(messages.write_offers(calendars))
    else:
        bookings = take_offers(calendars, away, pairs) if STEP == 2 else finish(calendars)
        ask("diary.py", [f"book {meeting} {slot}" for meeting, slot in bookings.items()])


main()
