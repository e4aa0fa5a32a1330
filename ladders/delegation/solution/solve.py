import csv
import json

from evidence import Worker
from manager import Manager
from scripted import SETUP, ask

work = json.loads((SETUP / "work.json").read_text())
_, *rows = csv.reader((SETUP / "workers.csv").read_text().splitlines())
workers = [Worker(name, firm, grade, int(fee)) for name, firm, grade, fee in rows]
auditor = Worker("", "", "", work["audit"])
managers = {f: Manager(workers, auditor, work["jobs"]) for f in range(1, work["fields"] + 1)}


def request(field, worker, job):
    return f"audit {field} {job}" if worker is auditor else f"hire {worker.name} {field} {job}"


# The fields are independent, so each call carries the next orders of them all.
plans = {field: manager.orders() for field, manager in managers.items()}
while orders := [(field, *order) for field, plan in plans.items() for order in next(plan, [])]:
    figures = ask("agency.py", [request(*order) for order in orders])
    for (field, worker, job), figure in zip(orders, figures, strict=True):
        managers[field].figures[job][worker] = int(figure)
    for field in {field for field, _, _ in orders}:
        managers[field].deduce()

lines = [f"{f} {job} {m.figure(job)}\n" for f, m in managers.items() for job in m.figures]
(SETUP / "figures.txt").write_text("".join(lines))
