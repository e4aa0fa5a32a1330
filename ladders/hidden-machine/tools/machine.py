import re

from metered import Refused, Service

SIZE = 1_000_000

service = Service()
state, visits = service.state, service.world["visits"]
counters = state["counters"]


def parse(moves):
    notches = {}
    for move in moves:
        if not (match := re.fullmatch(r"(\w+)=([-+]?\d{1,100})", move)) or not int(match[2]):
            raise Refused(f"write a knob and a whole number other than 0, as in c1=25, not {move}")
        if match[1] not in counters:
            raise Refused(f"there is no knob {match[1]}")
        if match[1] in notches:
            raise Refused(f"{match[1]} is named twice")
        notches[match[1]] = int(match[2])
    if not notches:
        raise Refused("name a knob, as in: turn c1=25")
    return notches


def on_target():
    return sum(counter["value"] == counter["target"] for counter in counters.values())


@service.command
def turn(*move):
    """Turn knobs together. Each MOVE is KNOB=NOTCHES. Costs 1."""
    notches = parse(move)
    service.charge(1)
    for name, counter in counters.items():
        gain = counter["drive"] * notches.get(name, 0)
        gain += counter["gear"] * notches.get(counter["gear_knob"], 0)
        gain += counter["pawl"] * (counter["pawl_knob"] in notches)
        counter["value"] = (counter["value"] + gain) % SIZE
    return f"{on_target()} on target"


@service.command
def read(counter):
    """Give a counter's value. Costs 1."""
    if counter not in counters:
        raise Refused(f"there is no counter {counter}")
    service.charge(1)
    return counters[counter]["value"]


@service.command
def next():
    """Let the fitters in, once every counter is on target, and give their notice. Free."""
    if state["visits"] == len(visits):
        raise Refused("there are no more visits")
    if on_target() < len(counters):
        raise Refused("not every counter is on target")
    counters.update(visits[state["visits"]]["counters"])
    state["visits"] += 1
    return notice(state["visits"])


@service.command
def notice(visit: int):
    """Repeat the notice of a visit. Free."""
    if not 1 <= visit <= state["visits"]:
        raise Refused(f"there has been no visit {visit}")
    return visits[visit - 1]["notice"]


service.serve()
