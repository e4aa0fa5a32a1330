import json

from metered import Refused, Service

service = Service()
world, state = service.world, service.state
containers = world["containers"]


def waiting():
    due = (name for name, container in containers.items() if container["arrived"] == state["day"])
    return [name for name in due if name not in state["placed"]]


def lifts(stack, day):
    """Count those that stay above the lowest one that goes."""
    leaving = [containers[name]["collected"] for name in stack]
    return sum(other > day for other in leaving[leaving.index(day) :]) if day in leaving else 0


@service.command
def today():
    """Give the day, its notices, the containers that wait or went this morning, and the stacks."""
    day = state["day"]
    notices = world["notices"][day - 1] if day <= world["days"] else {}
    shown = {n: {k: containers[n][k] for k in ("shipper", "earliest", "latest")} for n in waiting()}
    gone = [name for name, container in containers.items() if container["collected"] == day]
    news = {"day": day, "notices": notices, "waiting": shown, "collected": gone}
    return json.dumps({**news, "stacks": dict(enumerate(state["stacks"], 1))})


@service.command
def quay(container):
    """Leave a container that waits on the quay, for good."""
    if container not in waiting():
        raise Refused(f"{container} is not waiting")
    state["placed"][container] = None
    state["spent"] += world["quay"]
    return "placed"


@service.command
def put(container, stack: int):
    """Put a container that waits on top of a stack, for good."""
    if container not in waiting():
        raise Refused(f"{container} is not waiting")
    if not 1 <= stack <= world["stacks"]:
        raise Refused(f"the stacks are numbered from 1 to {world['stacks']}")
    if len(state["stacks"][stack - 1]) == world["height"]:
        raise Refused(f"stack {stack} is full")
    state["placed"][container] = stack
    state["stacks"][stack - 1].append(container)
    return "placed"


@service.command
def next():
    """Go on to the next morning. After the last day, empty the yard."""
    if state["emptied"]:
        raise Refused("the yard is empty, and your work is done")
    if left := waiting():
        raise Refused(f"{left[0]} is still waiting")
    is_last = state["day"] == world["days"]
    for _ in range(world["longest"] if is_last else 1):
        day = state["day"] = state["day"] + 1
        # A morning can't be refused, so the budget is left to the tests.
        state["spent"] += sum(lifts(stack, day) for stack in state["stacks"])
        for stack in state["stacks"]:
            stack[:] = [name for name in stack if containers[name]["collected"] > day]
    state["emptied"] = is_last
    return f"{'the yard is empty' if is_last else f'day {day}'}, cost so far {state['spent']}"


service.serve()
