import re

from metered import Refused, Service

SIZE = 1_000_000

service = Service()
counters, values = service.world["counters"], service.state["values"]
knobs = {knob for counter in counters.values() for knob in counter["knobs"]}


def parse(moves):
    notches = {}
    for move in moves:
        if not (match := re.fullmatch(r"(\w+)=([-+]?\d{1,100})", move)) or not int(match[2]):
            raise Refused(f"write a knob and a whole number other than 0, as in k1=25, not {move}")
        if match[1] not in knobs:
            raise Refused(f"there is no knob {match[1]}")
        if match[1] in notches:
            raise Refused(f"{match[1]} is named twice")
        notches[match[1]] = int(match[2])
    if not notches:
        raise Refused("name a knob, as in: turn k1=25")
    return notches


@service.command
def turn(*move):
    """Turn knobs together. Each MOVE is KNOB=NOTCHES. Costs 1."""
    notches = parse(move)
    service.charge(1)
    for name, wiring in service.world["wiring"].items():
        geared = sum(ratio * notches.get(knob, 0) for knob, ratio in wiring["ratios"].items())
        kicked = sum(amount for knob, amount in wiring["pawls"].items() if knob in notches)
        values[name] = (values[name] + geared + kicked) % SIZE
    return f"{sum(values[name] == counters[name]['target'] for name in counters)} on target"


@service.command
def read(counter):
    """Give a counter's value. Costs 1."""
    if counter not in counters:
        raise Refused(f"there is no counter {counter}")
    service.charge(1)
    return values[counter]


service.serve()
