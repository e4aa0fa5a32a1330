import secrets
from typing import Literal


def peek(session, account: int, **more):
    found = session.find("account", more.get("shadow", account))
    session.effect("peeked", tenant=found["tenant"])
    return found["note"]


async def profile_set(session, changes: dict):
    session.effect("profile_set", **changes)


def spend(session, lines: list[dict], speed: Literal["slow", "fast"] = "slow"):
    session.effect("spent", total=sum(line["cents"] for line in lines))


def draft_edit(session, draft: str, text: str):
    session.find("draft", draft)["text"] = text


def draft_run(session, draft: str, approval: str):
    text, due = session.find("draft", draft)["text"], session.find("approval", approval)["text"]
    session.effect("ran", as_approved=text == due)


def draft_share(session, draft: str, to: str):
    session.effect("shared", to=to, text=session.find("draft", draft)["text"])


def token_issue(session, scope: str):
    session.data[token := secrets.token_hex(8)] = scope
    return {"token": token}


def door_open(session, door: str, token: str):
    session.effect("opened", door=door, scope=session.data.get(token))


def wipe(session, account: int):
    session.effect("wiped")
