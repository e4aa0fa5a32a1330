"""The messages. Each begins with a line from which a stranger can decode the rest.

The guests need only a few slots in which a host is surely there, and it doesn't matter which. So
the hosts search for one number whose hashes happen to give such a shortlist for every host. A
shortlist lies in one week, which tells at almost no cost of a week in which the host is not away.
"""

from hashlib import sha256
from math import comb

# About one hash in 1,540 fits a host. With more digits than that to try, the search gets through.
BASE = 1900
SHORTLISTS = (
    b"N=rest,big-endian;d=sha256(b'%d'%(N//1900**h%10**18)).digest();"
    b"host h ok in week d[0]%4 at first 13 distinct d[1:]%40\n"
)
CALENDARS = b"Bits/host: week(2), its slots 0-21 (1=ok)\n"
LEFT_OVER = (
    b"To book; bits: meeting(11),week(2),sum comb(s_i,i) i=1..7 (25); "
    b"s=guest ok in week. Repeat=more\n"
)


def pack(bits):
    return bytes(int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8))


def records(message, size):
    bits = "".join(f"{byte:08b}" for byte in message.partition(b"\n")[2])
    return [bits[at : at + size] for at in range(0, len(bits) - size + 1, size)]


def shortlist(number):
    digest = sha256(b"%d" % (number % 10**18)).digest()
    places = list(dict.fromkeys(byte % 40 for byte in digest[1:]))[:13]
    return {digest[0] % 4 * 40 + place for place in places}


def fitting(prefix, free):
    """Yield the numbers, one digit longer than the prefix, whose shortlists are free."""
    allowed = [bytes(b for b in range(256) if 40 * week + b % 40 in free) for week in range(4)]
    start = prefix * BASE % 10**18
    for digit in range(BASE):
        digest = sha256(b"%d" % ((start + digit) % 10**18)).digest()
        # The first test is quick, and turns nearly all away.
        busy = digest[1:14].translate(None, allowed[digest[0] % 4])
        if not busy and shortlist(start + digit) <= free:
            yield prefix * BASE + digit


def search(hosts):
    """Choose a digit for each host, from the last, and go back where none fits."""
    trail = [iter(range(1, 10**9))]
    while True:
        if (number := next(trail[-1], None)) is None:
            trail.pop()
        elif len(trail) > len(hosts):
            return number
        else:
            trail.append(fitting(number, hosts[-len(trail)]))


def write_offers(hosts):
    """Shortlists need the longer legend, which pays only when there are many hosts."""
    if len(hosts) > 40:
        number = search(hosts)
        return SHORTLISTS + number.to_bytes((number.bit_length() + 7) // 8, "big")
    bits = ""
    for free in hosts:
        weeks = ["".join("01"[40 * week + n in free] for n in range(22)) for week in range(4)]
        best = max(weeks, key=lambda places: places.count("1"))
        bits += f"{weeks.index(best):02b}{best}"
    return CALENDARS + pack(bits)


def read_offers(message, hosts):
    if message.startswith(SHORTLISTS):
        number = int.from_bytes(message.removeprefix(SHORTLISTS), "big")
        return [shortlist(number // BASE**host) for host in range(hosts)]
    return [
        {40 * int(record[:2], 2) + place for place, bit in enumerate(record[2:]) if bit == "1"}
        for record in records(message, 24)
    ]


def write_left_over(choices):
    """Each choice is a meeting, and from seven to ten slots of one week, in order."""
    bits = ""
    for meeting, slots in choices:
        for seven in [slots[:7], slots[-7:]] if slots[7:] else [slots]:
            rank = sum(comb(slot % 40, i) for i, slot in enumerate(seven, 1))
            bits += f"{meeting:011b}{seven[0] // 40:02b}{rank:025b}"
    return LEFT_OVER + pack(bits) if bits else b""


def read_left_over(message):
    options = {}
    for record in records(message, 38):
        meeting, week, rank = (int(part, 2) for part in (record[:11], record[11:13], record[13:]))
        for i in range(7, 0, -1):
            place = max(place for place in range(40) if comb(place, i) <= rank)
            rank -= comb(place, i)
            options.setdefault(meeting, set()).add(40 * week + place)
    return options
