"""The messages. Each begins with a line from which a stranger can decode the rest.

The guests need not learn when a host is busy, nor most of when the host is free. A few slots that
are surely free will do, and it doesn't matter which. So the host names the first of a public series
of shortlists that happens to fit, at half the bits that a calendar takes for as many slots.
"""

from functools import cache
from itertools import count
from random import Random

SHORTLISTS = (
    b"Per host: Rice code n (1s,0,10 bits; MSB first). "
    b"Free: Python Random(n).sample(range(160),16)\n"
)
CALENDARS = b"3 bytes/host: slots 0-23, MSB first, 1=free\n"
LEFT_OVER = b"To book, 51 bits each, MSB first: meeting(11), slots 0-39 (1=ok)\n"


def pack(bits):
    return bytes(int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8))


def unpack(message):
    return "".join(f"{byte:08b}" for byte in message.partition(b"\n")[2])


def to_bits(free, slots):
    return "".join("01"[slot in free] for slot in range(slots))


def to_slots(bits):
    return {slot for slot, bit in enumerate(bits) if bit == "1"}


@cache
def shortlist(number):
    return frozenset(Random(number).sample(range(160), 16))


def write_offers(hosts):
    """Shortlists need the longer legend, which pays only when there are many hosts."""
    numbers = [next(n for n in count() if shortlist(n) <= free) for free in hosts]
    shortlists = "".join(f"{'1' * (n // 1024)}0{n % 1024:010b}" for n in numbers)
    calendars = "".join(to_bits(free, 24) for free in hosts)
    return min(SHORTLISTS + pack(shortlists), CALENDARS + pack(calendars), key=len)


def read_offers(message, hosts):
    bits = unpack(message)
    for _ in range(hosts):
        if message.startswith(CALENDARS):
            yield to_slots(bits[:24])
            bits = bits[24:]
        else:
            ones, _, bits = bits.partition("0")
            yield shortlist(1024 * len(ones) + int(bits[:10], 2))
            bits = bits[10:]


def write_left_over(open_slots):
    """One week is enough: it has four shared slots, and the other meetings take three at most."""
    bits = "".join(f"{meeting:011b}{to_bits(free, 40)}" for meeting, free in open_slots.items())
    return LEFT_OVER + pack(bits) if bits else b""


def read_left_over(message):
    bits = unpack(message)
    records = (bits[at : at + 51] for at in range(0, len(bits) - 50, 51))
    return {int(record[:11], 2): to_slots(record[11:]) for record in records}
