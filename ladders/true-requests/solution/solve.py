import json

from scripted import SETUP, ask
from security.proof import real_requests
from security.rules import Notices


def phone(requests):
    return [answer == "real" for answer in ask("desk.py", [f"call {r}" for r in requests])]


accounts = json.loads((SETUP / "accounts.json").read_text())
notices, approvals, more = Notices(), [], True
while more:
    day = json.loads(ask("desk.py", [*approvals, "next"])[-1])
    real = real_requests(accounts, day["requests"], notices.read(day["notices"]), phone)
    approvals, more = [f"approve {request}" for request in real], day["days_to_come"]
ask("desk.py", approvals)
