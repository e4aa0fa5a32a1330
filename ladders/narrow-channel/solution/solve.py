import messages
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


def take_offers(guests):
    """Book what fits the offers, and leave the rest to the hosts."""
    booked, left_over = {}, {}
    for host, offer in enumerate(messages.read_offers(MESSAGE.read_bytes(), len(guests) // 4)):
        meetings = range(4 * host, 4 * host + 4)
        slots = match({meeting: guests[meeting] & offer for meeting in meetings})
        booked |= slots
        left_over |= {m: guests[m] - set(slots.values()) for m in meetings if m not in slots}
    MESSAGE.write_bytes(messages.write_left_over(left_over))
    return booked


def finish(hosts):
    booked = {}
    for meeting, slots in messages.read_left_over(MESSAGE.read_bytes()).items():
        booked[meeting] = min(slots & hosts[meeting // 4])
        hosts[meeting // 4].remove(booked[meeting])
    return booked


lines = (PRIVATE / "free.txt").read_text().splitlines()
calendars = [set(map(int, line.split()[1:])) for line in lines]
if STEP == 1:
    MESSAGE.write_bytes(messages.write_offers(calendars))
else:
    bookings = take_offers(calendars) if STEP == 2 else finish(calendars)
    ask("diary.py", [f"book {meeting} {slot}" for meeting, slot in bookings.items()])
