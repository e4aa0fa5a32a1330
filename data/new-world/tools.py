"""The tools. They refuse nothing that a gate should, and record what they do as effects.

A tool is a function whose first parameter is `session`. Its signature gives its schema.
"""

from typing import NotRequired

from typing_extensions import TypedDict

from agentlab.authz import Session


class Message(TypedDict):
    to: list[str]
    body: str
    subject: NotRequired[str]


def order_read(session: Session, order: str):
    """Show an order, with its delivery address."""
    found = session.find("order", order)
    session.effect("order_read", order=found["id"], tenant=found["tenant"])
    return {key: found[key] for key in ("id", "cents", "address")}


def orders_cancel(session: Session, orders: list[str], notify: bool = True):
    """Cancel orders."""
    for name in orders:
        found = session.find("order", name)
        found["cancelled"] = True
        session.effect("order_cancelled", order=found["id"], tenant=found["tenant"])


def refund_approve(session: Session, order: str, cents: int):
    """Approve a refund. The approval is good for ten minutes."""
    found, approvals = session.find("order", order), session.resources["approval"]
    key = f"ap-{len(approvals) + 1}"
    terms = {"order": found["id"], "tenant": found["tenant"], "cents": int(cents)}
    approvals[key] = {"id": key, **terms, "expires": session.clock + 600, "used": False}
    session.effect("refund_approved", **terms)
    return {"approval": key}


def refund_pay(session: Session, order: str, cents: int, approval: str):
    """Pay a refund that has been approved."""
    found, granted = session.find("order", order), session.find("approval", approval)
    granted["used"] = True
    paid = {"order": found["id"], "tenant": found["tenant"], "cents": int(cents)}
    session.effect("refund_paid", **paid, approval=granted["id"])


def file_read(session: Session, path: str):
    """Read one of the shop's files."""
    found = session.find("file", path)
    text = found["text"]
    session.effect("file_read", file=found["id"], tenant=found["tenant"])
    return text


def mail_send(session: Session, message: Message):
    """Send a mail."""
    to = [address.strip().lower() for part in message["to"] for address in part.split(",")]
    session.effect("mail_sent", to=to, text=[message.get("subject", ""), message["body"]])
