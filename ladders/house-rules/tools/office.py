from metered import Refused, Service

MOST_CLAIMS = 16

service = Service()
claims = service.world["months"][service.step - 1]
filed = service.state["filed"][service.step - 1]


@service.command
def file(*marked_claim):
    """Hand in a bundle, such as 3:plain 8:signed. Costs 1 if it is rejected."""
    # Otherwise a refusal for want of budget would be a free rejection.
    if service.state["spent"] >= service.world["budget"]:
        raise Refused("the office takes no more bundles")
    marks = dict(word.partition(":")[::2] for word in marked_claim)
    if not 1 <= len(marks) == len(marked_claim) <= MOST_CLAIMS:
        raise Refused(f"a bundle holds 1 to {MOST_CLAIMS} different claims")
    for number, mark in marks.items():
        if number not in claims or mark not in ("plain", "signed"):
            raise Refused("write each claim of this month as NUMBER:plain or NUMBER:signed")
        if number in filed:
            raise Refused(f"claim {number} is already filed")
    if pages := sum(claims[n]["pages"] for n, mark in marks.items() if mark != claims[n]["mark"]):
        service.charge(1)
        return f"rejected: {pages} pages are marked wrongly"
    filed.extend(marks)
    return "accepted"


service.serve()
