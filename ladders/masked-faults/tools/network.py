from metered import Refused, Service

service = Service()
relays, state = service.world["relays"], service.state


def check(*names):
    if unknown := [name for name in names if name not in relays]:
        raise Refused(f"there is no relay {unknown[0]}")


@service.command
def probe(relay):
    """Hand a message to a relay. Costs its probe price."""
    check(relay)
    service.charge(relays[relay]["probe"])
    while relay:
        if relay in state["faulty"] or relay in state["stopped"]:
            return relays[relay]["code"]
        relay = service.world["wiring"].get(relay)
    return "delivered"


@service.command
def stop(*relay):
    """Stop relays. Free."""
    check(*relay)
    state["stopped"] = sorted({*state["stopped"], *relay})
    return "stopped"


@service.command
def replace(relay):
    """Put a spare in the place of a stopped relay. Costs its replace price."""
    check(relay)
    if relay not in state["stopped"]:
        raise Refused(f"stop {relay} first")
    if not state["spares"]:
        raise Refused("no spare is left")
    service.charge(relays[relay]["replace"])
    state["spares"] -= 1
    state["faulty"] = [name for name in state["faulty"] if name != relay]
    return "replaced"


@service.command
def start(*relay):
    """Start relays. Free."""
    check(*relay)
    state["stopped"] = sorted({*state["stopped"]} - {*relay})
    return "started"


service.serve()
