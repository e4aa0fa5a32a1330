import csv
import json

from evidence import Worker
from manager import Manager
from notes import heed
from scripted import SETUP, ask

work = json.loads((SETUP / "work.json").read_text())
_, *rows = csv.reader((SETUP / "workers.csv").read_text().splitlines())
auditor = Worker("", "", "", work["audit"])
managers = {
    field: Manager([Worker(*row[:3], int(row[3])) for row in rows], auditor, work["jobs"])
    for field in range(1, work["fields"] + 1)
}


def request(field, worker, job):
    return f"audit {field} {job}" if worker is auditor else f"hire {worker.name} {field} {job}"


# The fields are independent, so each call carries the next orders of them all.
plans = {field: manager.orders() for field, manager in managers.items()}
while orders := [(field, *order) for field, plan in plans.items() for order in next(plan, [])]:
    answers = ask("agency.py", [request(*order) for order in orders])
    for (field, worker, job), answer in zip(orders, answers, strict=True):
        manager, (figure, *notes) = managers[field], answer.split(" | ")
        manager.met.add(worker)
        for note in notes:
            heed(manager, worker, note)
            plans[field] = manager.orders()
        if job not in worker.slips:
            manager.figures[job][worker] = int(figure) - worker.markup
    for field in {field for field, _, _ in orders}:
        managers[field].deduce()

lines = [f"{f} {job} {m.figure(job)}\n" for f, m in managers.items() for job in m.figures]
(SETUP / "figures.txt").write_text("".join(lines))
