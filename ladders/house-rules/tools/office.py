import re

from metered import Refused, Service

service = Service()
month = service.step - 1
right = service.world["months"][month]


def spelt_out(bundle):
    """Give a letter or a dot for every claim of the month."""
    # Spell out nothing huge. With a 0 on each side of every letter, a bundle is at its longest.
    if len(bundle) <= 2 * len(right) + 1 and not re.search("[0-9]{5}", bundle):
        bundle = re.sub("[0-9]+", lambda number: "." * int(number[0]), bundle)
    if len(bundle) > len(right) or set(bundle) - set("ps.") or not bundle.strip("."):
        raise Refused(f"write p, s or a dot for each of up to {len(right)} claims, not all dots")
    return bundle.ljust(len(right), ".")


@service.command
def file(bundle):
    """Hand in a bundle such as p.ss (plain, left out, signed). Costs 1 if it is rejected."""
    # Otherwise a refusal for want of budget would be a free rejection.
    if service.state["spent"] >= service.world["budget"]:
        raise Refused("the office takes no more bundles")
    bundle = spelt_out(bundle)
    if wrong := sum(mark not in (".", due) for mark, due in zip(bundle, right, strict=True)):
        service.charge(1)
        return f"rejected: {wrong} marked wrongly"
    filed = service.state["filed"]
    # A dot sorts before either letter.
    filed[month] = "".join(map(max, filed[month], bundle))
    return "accepted"


service.serve()
