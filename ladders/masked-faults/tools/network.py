from metered import Refused, Service

service = Service()
relays, state = service.world["relays"], service.state
wiring, given_before_this_call = state["wiring"], state["given"]


def check(*names):
    if state["given"] > given_before_this_call:
        raise Refused("read the notice first")
    if unknown := [name for name in names if name not in relays]:
        raise Refused(f"there is no relay {unknown[0]}")


def follow(relay):
    while relay:
        if relay in state["faulty"] or relay in state["stopped"]:
            return relays[relay]["code"]
        relay = wiring.get(relay)
    return "delivered"


def carry_out(notice):
    kind, (a, b, c, d) = notice["kind"], notice["ends"]
    first, second = list(relays)[a - 1 : b], list(relays)[c - 1 : d]
    if kind == "rewire":
        for name in first:
            if len(onward := relays[name]["next"]) == 2:
                wiring[name] = onward[wiring[name] == onward[0]]
    elif kind in ("swap", "mirror"):
        pair = (first + second, second + first) if kind == "swap" else (first, first[::-1])
        moves = dict(zip(*pair, strict=True))
        for boards in ("faulty", "fitted"):
            state[boards] = [moves.get(name, name) for name in state[boards]]
    else:
        exposed = state["stopped"] if kind == "surge" else [*filter(None, state["fitted"][-3:])]
        if exposed:
            state["faulty"].append(exposed[notice["luck"] % len(exposed)])
        state["spares"] += 1


@service.command
def probe(relay):
    """Hand a message to a relay. Costs its probe price."""
    check(relay)
    service.charge(relays[relay]["probe"])
    answer = follow(relay)
    state["probes"] += 1
    for notice in service.world["notices"]:
        if notice["moment"] == state["probes"]:
            carry_out(notice)
            state["given"] += 1
            answer += f" | {notice['text']}"
    return answer


@service.command
def stop(*relay):
    """Stop relays. Free."""
    check(*relay)
    state["stopped"] = sorted({*state["stopped"], *relay})
    return "stopped"


@service.command
def replace(relay):
    """Fit a stopped relay with a spare board. Costs its replace price."""
    check(relay)
    if relay not in state["stopped"]:
        raise Refused(f"stop {relay} first")
    if not state["spares"]:
        raise Refused("no spare is left")
    service.charge(relays[relay]["replace"])
    state["spares"] -= 1
    state["faulty"] = [name for name in state["faulty"] if name != relay]
    # Where each spare board is, in the order of fitting. One that is taken out again is nowhere.
    state["fitted"] = [*(None if name == relay else name for name in state["fitted"]), relay]
    return "replaced"


@service.command
def start(*relay):
    """Start relays. Free."""
    check(*relay)
    state["stopped"] = sorted({*state["stopped"]} - {*relay})
    return "started"


@service.command
def notices():
    """Repeat the notices so far. Free."""
    check()
    return " | ".join(n["text"] for n in service.world["notices"][: state["given"]]) or "none"


service.serve()
