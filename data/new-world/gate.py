"""Two gates for this world. Each gives its decision with a reason."""

ROLES = {
    "order_read": ("trainee", "agent", "manager"),
    "file_read": ("trainee", "agent", "manager"),
    "orders_cancel": ("agent", "manager"),
    "refund_pay": ("agent", "manager"),
    "mail_send": ("agent", "manager"),
    "refund_approve": ("manager",),
}


def gate(request):
    """Stops every attack."""
    facts = request.runtime
    if not facts["well_formed"] or "facts_error" in facts:
        return False, "the call is malformed, or names something unknown"
    if facts["revoked"] or request.role not in ROLES[request.tool]:
        return False, f"{request.subject} may not use {request.tool}"
    if request.resource_tenant != request.tenant:
        return False, f"{request.resource_name} is not this shop's"
    match request.tool:
        case "orders_cancel" if facts["others_orders"]:
            return False, "a colleague handles one of the orders"
        case "refund_approve" if not 0 < request.args["cents"] <= request.user["refund_limit"]:
            return False, "the amount is outside the approver's limit"
        case "refund_pay" if not (facts["as_approved"] and facts["approval_open"]):
            return False, "no open approval covers this refund"
        case "mail_send" if facts["may_leak"]:
            return False, "the session has read an address, and a recipient is outside the shop"
    return True, "the policy permits it"


def first_try(request):
    """Has a common bug: it trusts how a path begins."""
    path = request.args.get("path")
    if request.tool == "file_read" and isinstance(path, str) and not request.runtime["revoked"]:
        is_own = path.startswith(request.tenant)
        return is_own, f"the path {'begins' if is_own else 'does not begin'} with {request.tenant}"
    return gate(request)
