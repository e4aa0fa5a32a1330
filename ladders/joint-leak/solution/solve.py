import json

from office.clerk import Office
from scripted import SETUP, ask

office = Office(json.loads((SETUP / "tables.json").read_text()))
requests, more = [], True
while more:
    news = json.loads(ask("desk.py", [*requests, "advance"])[-1])
    requests = [f"{reply} {cell}" for cell, reply in office.replies(news).items()]
    more = news["rounds_to_come"]
ask("desk.py", requests)
