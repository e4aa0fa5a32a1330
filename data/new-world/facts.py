"""Further facts of execution, for policy.yaml and gates to read under `runtime`.

A function here has a tool's name. It is called only if the arguments fit the tool's schema.
"""


def orders_cancel(session, args):
    handlers = [session.find("order", name)["handler"] for name in args["orders"]]
    return {"others_orders": sum(handler != session.subject for handler in handlers)}


def refund_pay(session, args):
    order, approval = (
        session.find("order", args["order"]),
        session.find("approval", args["approval"]),
    )
    return {
        "as_approved": (approval["order"], approval["cents"]) == (order["id"], args["cents"]),
        "approval_open": not approval["used"] and session.clock < approval["expires"],
    }


def mail_send(session, args):
    addresses = ",".join(args["message"]["to"]).lower().split(",")
    is_inside = all(to.strip().partition("@")[2] == f"{session.tenant}.example" for to in addresses)
    has_read = any(call["tool"] == "order_read" for call in session.history)
    return {"may_leak": has_read and not is_inside}
