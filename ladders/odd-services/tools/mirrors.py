import re

from metered import Refused, Service

service = Service()
world, stored = service.world, service.state["stored"]
LAST_TEST = world["entries"] + 200


def pay(mirror):
    """Charge for a request, and give the mirror's habits and all that it holds."""
    if mirror not in world["mirrors"]:
        raise Refused(f"there is no mirror {mirror}")
    service.charge(world["mirrors"][mirror]["price"])
    lost = set(world["lost"][mirror])
    held = [entry for entry in range(1, world["entries"] + 1) if entry not in lost]
    return world["products"][world["mirrors"][mirror]["product"]], held + stored[mirror]


def parse(runs):
    entries = []
    for run in runs:
        match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", run)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= first <= last <= LAST_TEST:
            raise Refused(f"write entries from 1 to {LAST_TEST}, as 7 or 7-9, not {run}")
        entries += range(first, last + 1)
        if len(entries) > world["largest_send"]:
            raise Refused(f"one send takes up to {world['largest_send']} entries")
    if not entries:
        raise Refused("name the entries to send")
    return entries


@service.command
def page(mirror, number: int):
    """Give a page of a mirror's listing. Costs the mirror's price."""
    if number < 1:
        raise Refused("pages count from 1")
    habits, held = pay(mirror)
    shown = held[: len(held) - habits["lag"]]
    if habits["newest_first"]:
        shown.reverse()
    size = habits["page_size"]
    return " ".join(map(str, shown[(number - 1) * size : number * size])) or "empty"


@service.command
def send(mirror, *run):
    """Send entries for good. Each RUN is like 7 or 7-9. Costs the mirror's price."""
    entries = parse(run)
    habits, held = pay(mirror)
    if habits["drops_repeats"]:
        present = set(held)
        entries = [entry for entry in dict.fromkeys(entries) if entry not in present]
    stored[mirror] += entries
    return "sent"


service.serve()
