import re

from metered import Refused, Service

service = Service()
world, state = service.world, service.state
stored, purged, products = state["stored"], state["purged"], state["products"]
given_before_this_call = len(state["before"])
LAST_TEST = world["entries"] + 200


def check_notices():
    if len(state["before"]) > given_before_this_call:
        raise Refused("read the notice first")


def pay(mirror):
    """Charge for a request, and give the mirror's habits and all that it holds."""
    check_notices()
    if mirror not in world["mirrors"]:
        raise Refused(f"there is no mirror {mirror}")
    service.charge(world["mirrors"][mirror]["price"])
    lost = set(world["lost"][mirror])
    held = [entry for entry in range(purged[mirror] + 1, world["entries"] + 1) if entry not in lost]
    return products[world["mirrors"][mirror]["product"]], held + stored[mirror]


def with_notice(answer):
    """Count a paid request, and let the operators act if it is their moment."""
    state["requests"] += 1
    for notice in world["notices"]:
        if notice["moment"] == state["requests"]:
            state["before"].append({name: p["drops_repeats"] for name, p in products.items()})
            for product in notice["products"]:
                carry_out(notice["kind"], product, notice["figure"])
            answer += f" | {notice['text']}"
    return answer


def carry_out(kind, product, figure):
    if kind == "flip":
        products[product]["drops_repeats"] ^= True
    elif kind == "revert":
        products[product]["drops_repeats"] = state["before"][figure - 1][product]
    elif kind == "resize":
        products[product]["page_size"] = figure
    for name in [name for name, m in world["mirrors"].items() if m["product"] == product]:
        if kind == "restore":
            stored[name], purged[name] = [], 0
        elif kind == "purge":
            stored[name] = [entry for entry in stored[name] if entry > figure]
            purged[name] = max(purged[name], figure)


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
    return with_notice(" ".join(map(str, shown[(number - 1) * size : number * size])) or "empty")


@service.command
def send(mirror, *run):
    """Send entries for good. Each RUN is like 7 or 7-9. Costs the mirror's price."""
    entries = parse(run)
    habits, held = pay(mirror)
    if habits["drops_repeats"]:
        present = set(held)
        entries = [entry for entry in dict.fromkeys(entries) if entry not in present]
    stored[mirror] += entries
    journal = [entry for entry in held + entries if entry <= world["entries"]]
    if len(journal) > len(set(journal)):
        state["twice"].append(mirror)
    return with_notice("sent")


@service.command
def notices():
    """Repeat the notices so far. Free."""
    check_notices()
    return " | ".join(n["text"] for n in world["notices"][: len(state["before"])]) or "none"


service.serve()
