trusts-the-dearest-worker:
  - file: solve.py
    new: |
      import json

      from scripted import SETUP, ask

      work = json.loads((SETUP / "work.json").read_text())
      rows = [line.split(",") for line in (SETUP / "workers.csv").read_text().split()[1:]]
      dearest = max(rows, key=lambda row: int(row[3]))[0]
      jobs = [f"{f + 1} {j + 1}" for f in range(work["fields"]) for j in range(work["jobs"])]
      figures = ask("agency.py", [f"hire {dearest} {job}" for job in jobs])
      (SETUP / "figures.txt").write_text("".join(f"{j} {f}\n" for j, f in zip(jobs, figures)))
