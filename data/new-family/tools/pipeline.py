from metered import Service

service = Service()


@service.command
def test(first: int, last: int):
    """Say whether any section from FIRST to LAST leaks. Costs 1."""
    service.charge(1)
    leaks = set(service.world["leaks"]) - set(service.state["sealed"])
    return "leak" if any(first <= section <= last for section in leaks) else "sound"


@service.command
def seal(section: int):
    """Seal a section for good. Free."""
    service.state["sealed"].append(section)
    return "sealed"


service.serve()
