from metered import Refused, Service

service = Service()


@service.command
def book(meeting: int, slot: int):
    """Put a meeting in a slot, in place of any earlier booking of it. Free."""
    meetings = service.world["meetings"]
    if not (0 <= meeting < meetings and 0 <= slot < 160):
        raise Refused(f"meetings run from 0 to {meetings - 1}, and slots from 0 to 159")
    service.state["booked"][str(meeting)] = slot
    return "noted"


service.serve()
