import csv
import json

from planner.days import QUAY, Planner
from scripted import SETUP, ask

yard = json.loads((SETUP / "yard.json").read_text())
history = [
    {key: value if key == "shipper" else int(value) for key, value in row.items()}
    for row in csv.DictReader((SETUP / "history.csv").read_text().splitlines())
]
planner, orders = Planner(yard, history), []
for _ in range(yard["days"]):
    plan = planner.place(json.loads(ask("yard.py", [*orders, "today"])[-1]))
    orders = [f"quay {name}" for name in plan.pop(QUAY)]
    orders += [*(f"put {name} {stack}" for stack in plan for name in plan[stack]), "next"]
ask("yard.py", orders)
