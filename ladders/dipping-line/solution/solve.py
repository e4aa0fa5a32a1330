import csv

from plant.line import gap_table
from plant.notices import standing
from plant.rings import best_order
from scripted import SETUP

(_, _, _, *baths), *rows = csv.reader((SETUP / "jobs.csv").read_text().splitlines())
rules = standing((SETUP / "notices.txt").read_text().splitlines()).values()
gaps = gap_table(baths, [(tuple(row[1:3]), list(map(int, row[3:]))) for row in rows], rules)
order = best_order(gaps)
(SETUP / "order.txt").write_text("".join(rows[job - 1][0] + "\n" for job in order))
