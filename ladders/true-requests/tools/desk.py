import json

from metered import Refused, Service

service = Service()
days, state = service.world["days"], service.state


def current():
    if not state["day"]:
        raise Refused("start the first day with next")
    return days[state["day"] - 1]


def insist_on_today(requests):
    if strays := set(requests) - {row["id"] for row in current()["requests"]}:
        raise Refused(f"{min(strays)} is not one of today's requests, so nothing was done")


@service.command
def next():
    """Start the next day, and show it. What you have not approved by then is rejected."""
    if state["day"] == len(days):
        raise Refused("this is the last day")
    state["day"] += 1
    return today()


@service.command
def today():
    """Show the day's notices and requests."""
    return json.dumps({"day": state["day"], **current()})


@service.command
def call(request: int):
    """Say whether a request is real or false. Costs 1."""
    insist_on_today([request])
    service.charge(1)
    return "real" if request in service.world["real"] else "false"


@service.command
def approve(*requests: int):
    """Approve some of today's requests, for good."""
    insist_on_today(requests)
    state["approved"] = sorted({*state["approved"], *requests})
    return "approved"


service.serve()
